//! The sections that edit the scene. Touching a keyed setting makes it a constant.

use std::ops::RangeInclusive;

use egui::{CollapsingHeader, DragValue, Slider, SliderClamping, Ui};
use glam::{Vec3, Vec4};

use crate::model::MorphKind;
use crate::player::session::{Session, short_name};
use crate::printable;
use crate::scene::description::{Colour, Count, File, JuliaDesc, Keyed, Number, ShatterDesc, Vector};
use crate::snapshot::{CrowdRaster, JuliaLook, ShatterLook};

/// The new value, if the user moved it.
fn slider(ui: &mut Ui, label: &str, mut value: f32, range: RangeInclusive<f32>) -> Option<f32> {
    ui.add(Slider::new(&mut value, range).clamping(SliderClamping::Edits).text(label)).changed().then_some(value)
}

fn keyed_slider<const LOW: i32, const HIGH: i32>(
    ui: &mut Ui,
    label: &str,
    keyed: &mut Keyed<Number<LOW, HIGH>>,
    frame: f64,
    range: RangeInclusive<f32>,
) {
    slider(ui, label, keyed.at(frame), range).into_iter().for_each(|value| *keyed = Number(value).into());
}

/// Whether the user changed any.
fn numbers(ui: &mut Ui, label: &str, values: &mut [f32], speed: f32) -> bool {
    let row = |ui: &mut Ui| {
        let changed = values
            .iter_mut()
            .map(|value| ui.add(DragValue::new(value).speed(speed).range(-1e5..=1e5)).changed())
            .fold(false, |any, one| any | one);
        ui.label(label);
        changed
    };
    ui.horizontal(row).inner
}

fn colour(ui: &mut Ui, label: &str, colour: Vec3) -> Option<Keyed<Colour>> {
    let mut bytes = (colour * 255.0).round().to_array().map(|channel| channel as u8);
    let changed = ui.horizontal(|ui| (ui.color_edit_button_srgb(&mut bytes).changed(), ui.label(label)).0).inner;
    changed.then(|| Colour(Vec4::from((Vec3::from(bytes.map(f32::from)) / 255.0, 1.0))).into())
}

/// Returns whether the file stays.
fn file_row(ui: &mut Ui, file: &File) -> bool {
    !ui.horizontal(|ui| (ui.small_button("×").on_hover_text("Remove").clicked(), ui.label(short_name(&file.target))).0)
        .inner
}

pub fn models(ui: &mut Ui, session: &mut Session) {
    let (frame, mut removed) = (session.snapshot.frame, None);
    for (index, (desc, (model, weights))) in
        session.wanted.models.iter_mut().zip(session.scene.morph_weights()).enumerate()
    {
        CollapsingHeader::new(short_name(&desc.file.target)).id_salt(index).show(ui, |ui| {
            ui.small(format!(
                "{}: {} vertices, {} bones",
                printable(&model.name),
                model.vertices.len(),
                model.bones.len()
            ));
            ui.horizontal(|ui| {
                let mut visible = desc.visible.at(frame);
                ui.checkbox(&mut visible, "Visible").changed().then(|| desc.visible = visible.into());
                ui.button("Reset physics").clicked().then(|| desc.physics_resets.push(Count(frame as u32)));
                ui.button("Remove").clicked().then(|| removed = Some(index));
            });
            let mut position = desc.position.at(frame);
            numbers(ui, "Position", position.as_mut(), 0.1).then(|| desc.position = Vector(position).into());
            desc.motions.retain(|file| file_row(ui, file));
            CollapsingHeader::new("Morphs").show(ui, |ui| {
                ui.add_enabled(!desc.morphs.is_empty(), egui::Button::new("Give back to the motion"))
                    .clicked()
                    .then(|| desc.morphs.clear());
                for (morph, &weight) in model
                    .morphs
                    .iter()
                    .zip(weights)
                    .filter(|(morph, _)| morph.kind != MorphKind::Inert && !morph.name.trim().is_empty())
                {
                    if let Some(weight) = slider(ui, &printable(&morph.name), weight, 0.0..=1.0) {
                        desc.morphs.insert(morph.name.trim().to_owned().into(), Number(weight).into());
                    }
                }
            });
        });
    }
    if let Some(index) = removed {
        session.wanted.remove_model(index, &mut session.library);
    }
    for cast in session.wanted.crowds.iter().flat_map(|crowd| &crowd.cast) {
        let names: Vec<_> =
            [&cast.file].into_iter().chain(&cast.motions).map(|file| short_name(&file.target)).collect();
        ui.label(format!("Crowd: {}", names.join(", ")));
    }
    session.wanted.camera.motions.retain(|file| file_row(ui, file));
    session.wanted.music.take_if(|music| !file_row(ui, &music.file));
    ui.checkbox(&mut session.wanted.physics, "Physics");
}

pub fn view(ui: &mut Ui, session: &mut Session, has_wireframe: bool) {
    ui.horizontal_wrapped(|ui| {
        ui.selectable_label(session.is_camera_free(), "Free camera").clicked().then(|| session.switch_camera());
        ui.selectable_label(session.wanted.camera.follow.is_some(), "Follow a dancer")
            .clicked()
            .then(|| session.follow_next());
    });
    ui.horizontal_wrapped(|ui| {
        // A crowd has no overlays.
        let has_models = !session.wanted.models.is_empty();
        ui.add_enabled(has_models, egui::Checkbox::new(&mut session.wanted.show_bones, "Bones"));
        ui.add_enabled(has_models, egui::Checkbox::new(&mut session.wanted.show_bodies, "Bodies"));
        ui.add_enabled(has_wireframe, egui::Checkbox::new(&mut session.wanted.wireframe, "Wireframe"));
    });
}

pub fn light(ui: &mut Ui, session: &mut Session) {
    let (shown, scene) = (&session.snapshot, &mut session.wanted);
    colour(ui, "Background", shown.background.truncate()).into_iter().for_each(|colour| scene.background = colour);
    scene.light.colour = colour(ui, "Light", shown.light.colour).or(scene.light.colour.take());
    let (mut direction, mut self_shadow) = (shown.light.direction, shown.self_shadow.enabled);
    numbers(ui, "Direction", direction.as_mut(), 0.01).then(|| scene.light.direction = Some(Vector(direction).into()));
    ui.checkbox(&mut self_shadow, "Self shadow").changed().then(|| scene.light.self_shadow = Some(self_shadow));
    ui.checkbox(&mut scene.light.ground_shadow, "Ground shadow");
}

pub fn crowd(ui: &mut Ui, session: &mut Session) {
    let mut count = session.wanted.crowds.first().map_or(0, |crowd| crowd.count.0);
    let size = ui.add(
        Slider::new(&mut count, 0..=100_000)
            .clamping(SliderClamping::Edits)
            .logarithmic(true)
            .smallest_positive(1.0)
            .text("Dancers"),
    );
    size.changed().then(|| session.set_crowd(count));
    for crowd in session.wanted.crowds.iter_mut().take(1) {
        ui.checkbox(&mut crowd.lod, "Detail levels");
        ui.horizontal(|ui| {
            [CrowdRaster::Auto, CrowdRaster::Compute, CrowdRaster::Hardware]
                .map(|path| ui.selectable_value(&mut crowd.raster, path, format!("{path:?}")))
        });
    }
}

pub fn effects(ui: &mut Ui, session: &mut Session) {
    ui.horizontal(|ui| {
        ui.button("Shatter!").clicked().then(|| session.shatter());
        ui.button("Explode!").clicked().then(|| session.explode());
    });
    let (frame, dancers, scene) = (session.snapshot.frame, session.dancers(), &mut session.wanted);
    CollapsingHeader::new("Shatter").show(ui, |ui| {
        let before = dancers.first().and_then(|&first| scene.models[first].shatter.clone()).unwrap_or_default();
        let mut shatter: ShatterDesc = before.clone();
        for (label, keyed) in
            [("Amount", &mut shatter.amount), ("Lift", &mut shatter.lift), ("Spike", &mut shatter.spike)]
        {
            keyed_slider(ui, label, keyed, frame, 0.0..=3.0);
        }
        ui.horizontal(|ui| {
            [ShatterLook::Material, ShatterLook::Classic]
                .map(|look| ui.selectable_value(&mut shatter.look, look, format!("{look:?}")))
        });
        dancers
            .iter()
            .filter(|_| shatter != before)
            .for_each(|&dancer| scene.models[dancer].shatter = Some(shatter.clone()));
    });
    CollapsingHeader::new("Julia backdrop").show(ui, |ui| {
        let mut look = scene.julia.as_ref().map(|julia| julia.look);
        ui.horizontal(|ui| {
            ui.selectable_value(&mut look, None, "Off");
            for other in [JuliaLook::Escape, JuliaLook::Classic, JuliaLook::Echo] {
                ui.selectable_value(&mut look, Some(other), format!("{other:?}"));
            }
        });
        scene.julia = look.map(|look| JuliaDesc { look, ..scene.julia.take().unwrap_or_else(JuliaDesc::backdrop) });
        let Some(julia) = &mut scene.julia else { return };
        let mut c = julia.c.at(frame);
        numbers(ui, "c", c.as_mut(), 0.002).then(|| julia.c = Vector(c).into());
        keyed_slider(ui, "Span", &mut julia.span, frame, 0.3..=5.0);
        keyed_slider(ui, "Hue", &mut julia.hue, frame, 0.0..=1.0);
        keyed_slider(ui, "Brightness", &mut julia.brightness, frame, 0.0..=2.0);
    });
    if let Some(explosion) = scene.explosions.last_mut() {
        let section = CollapsingHeader::new("Latest explosion").show(ui, |ui| {
            for (label, value, most) in [
                ("Scale", &mut explosion.scale.0, 4.0),
                ("Life", &mut explosion.life.0, 6.0),
                ("Smoke", &mut explosion.smoke.0, 3.0),
            ] {
                *value = slider(ui, label, *value, 0.0..=most).unwrap_or(*value);
            }
            ui.add(
                Slider::new(&mut explosion.particles.0, 1..=20_000)
                    .clamping(SliderClamping::Edits)
                    .logarithmic(true)
                    .text("Particles"),
            );
            ui.button("Remove").clicked()
        });
        scene.explosions.pop_if(|_| section.body_returned == Some(true));
    }
}
