use odori::glam::Vec3;
use odori::model::{Light, ModelData, Motion, Texture};
use odori::{Offscreen, RenderSettings, Scene};

use crate::common::*;

fn crowd(keys: &str, rest: &str) -> Scene {
    let cast = "[[crowd.cast]]\nfile = 'builtin:dancer.pmd'\nmotions = ['builtin:dance.vmd']";
    scene(&format!("physics = false\n[[crowd]]\n{keys}\n{cast}\n{rest}"))
}

/// A crack, a hole or a lost outline changes a pixel by far more than shading at another point does.
#[track_caller]
fn assert_alike(a: &Texture, b: &Texture) {
    assert!(covered(a) > 0.05 && differing(a, b, 48) < 0.002, "{} of {}", differing(a, b, 48), covered(a));
}

#[test]
fn both_paths_give_the_same_picture_and_share_depth_with_the_stage() {
    let rest = "[[crowd.cast]]\nfile = 'builtin:dancer.pmd'\n[[model]]\nfile = 'builtin:stage.pmd'\nrotation = [-60, 0, 0]\n[[explosion]]\nposition = [9, 9, 9]";
    with_device(false, |gpu| {
        for (msaa, keys, camera) in
            [(4, "lod = false", ""), (1, "", ""), (4, "", "[camera]\ndistance = 25\ntarget = [0, 15, 0]")]
        {
            let mut offscreen = Offscreen::new(gpu, RenderSettings { msaa, ..settings(320, 180) }).unwrap();
            let mut render = |raster| {
                offscreen.take_times().unwrap();
                let picture = offscreen
                    .render(
                        &mut crowd(&format!("count = 16\n{keys}\nraster = '{raster}'"), &format!("{rest}\n{camera}")),
                        10.5,
                    )
                    .unwrap();
                assert_eq!(
                    offscreen.take_times().unwrap().iter().any(|pass| pass.name == c"crowd raster"),
                    raster == "compute"
                );
                picture
            };
            let (hardware, compute) = (render("hardware"), render("compute"));
            assert!(hardware != compute);
            assert_alike(&hardware, &compute);
        }
    });
}

#[test]
fn a_crowd_of_one_looks_like_the_model_itself() {
    let view = "[light]\nself_shadow = false\n[camera]\ndistance = 45\ntarget = [0, 10, 0]\nangles = [-10, 0, 0]";
    let mut alone = scene(&format!(
        "physics = false\n{view}\n[[model]]\nfile = 'builtin:dancer.pmd'\nmotions = ['builtin:dance.vmd']\nrotation = [0, 20, 0]"
    ));
    let mut one = crowd("count = 1\nlod = false\ntint = 0\ntime_spread = 0\nheading = 20\nheading_spread = 0", view);
    with_offscreen(256, 256, |offscreen| {
        assert_alike(&offscreen.render(&mut alone, 160.0).unwrap(), &offscreen.render(&mut one, 160.0).unwrap())
    });
}

#[test]
fn detail_levels_hardly_show_at_any_distance() {
    let zoom = "[camera]\ntarget = [0, 10, 0]\nangles = [-15, 0, 0]\ndistance = { 0 = 60, 10 = 600 }";
    let [mut full, mut reduced] = ["false", "true"].map(|lod| crowd(&format!("count = 9\nlod = {lod}"), zoom));
    let levels = &snapshot_of(&mut full, 0.0).crowds[0].troupe.mesh.levels.clone();
    assert!(
        levels.is_sorted_by(|a, b| a.indices.len() > b.indices.len())
            && levels[6].indices.len() < levels[0].indices.len() / 8
    );
    with_offscreen(256, 144, |offscreen| {
        for frame in [0.0, 1.0, 3.0, 6.0, 10.0] {
            let mut shifted = snapshot_of(&mut full, frame);
            shifted.camera.target += Vec3::new(0.35, 0.35, 0.0)
                * odori::snapshot::View::new(&shifted.camera, offscreen.size()).pixel_size()
                * shifted.camera.distance;
            let [full, reduced] = [&mut full, &mut reduced].map(|scene| offscreen.render(scene, frame).unwrap());
            // They change the picture less than moving the camera by half a pixel does.
            let [by_levels, by_moving] =
                [reduced, offscreen.render_snapshot(&shifted).unwrap()].map(|other| differing(&full, &other, 32));
            assert!(by_levels > 0.0 && by_levels < by_moving, "frame {frame}: {by_levels} against {by_moving}");
        }
    });
}

#[test]
fn a_motion_hides_and_lights_a_crowd_and_a_tint_spares_skin() {
    let (folder, mut model) = (Folder::new(), ModelData { bones: square().bones, ..ModelData::default() });
    let (skin, hair) = ([1.0, 0.88, 0.8, 1.0], [0.3, 0.6, 0.6, 1.0]);
    add_square(&mut model, [-3.0, 10.0, 0.0], 3.0, skin);
    add_square(&mut model, [3.0, 10.0, 0.0], 3.0, hair);
    folder.write("m.pmx", pmx::write(&model));
    let visibility = track("", [(0, true), (3, false), (7, true), (11, true)]).keys;
    let light = track("", [(0, Light { colour: Vec3::X, ..Light::default() })]).keys;
    folder.write("d.vmd", crate::vmd::write(&Motion { visibility, light, ..Motion::default() }));
    let text = "version = 1\n[[crowd]]\ncount = 1\ntint = 1\ntime_spread = 0\ncast = [{ file = 'm.pmx', motions = ['d.vmd'] }]";
    let mut scene = Scene::open(&[folder.write("s.toml", text)]).unwrap();
    assert_eq!(snapshot_of(&mut scene, 0.0).light.colour, Vec3::X);
    let tint = snapshot_of(&mut scene, 0.0).crowds[0].members[0].tint;
    with_offscreen(64, 64, |offscreen| {
        let pictures = [2.5, 3.0, 6.5, 7.0].map(|frame| offscreen.render(&mut scene, frame).unwrap());
        assert_eq!(pictures.each_ref().map(|picture| covered(picture) > 0.0), [true, false, false, true]);
        assert_colour(pixel(&pictures[0], 22, 32), skin);
        assert_colour(pixel(&pictures[0], 42, 32), (tint * Vec3::from_slice(&hair)).extend(1.0).into());
    });
}

#[test]
fn every_dancer_has_a_place_and_a_time_of_its_own() {
    for formation in ["grid", "circle", "scatter", "line"] {
        let members = snapshot_of(&mut crowd(&format!("count = 50\nformation = '{formation}'\nspacing = 10"), ""), 0.0)
            .crowds[0]
            .members
            .clone();
        let apart = |(index, a): (usize, &odori::snapshot::Member)| {
            members[..index].iter().all(|b| Vec3::distance(a.position, b.position) > 2.9 && a.time != b.time)
        };
        assert!(members.len() == 50 && members.iter().enumerate().all(apart), "{formation}");
    }
}

#[test]
fn a_crowd_that_is_too_large_is_refused_with_the_size_that_fits() {
    Folder::new().expect("odori render --crowd 1000001 -o x.png", 2, "1000000");
    with_offscreen(16, 16, |offscreen| {
        let message = offscreen.render(&mut crowd("count = 1000000", ""), 0.0).unwrap_err().to_string();
        let fitting: u32 = message.rsplit(' ').nth(1).unwrap().parse().unwrap();
        assert!(
            offscreen
                .render(&mut crowd(&format!("count = {fitting}"), "[camera]\ndistance = 1\ntarget = [0, 900, 0]"), 0.0)
                .is_ok(),
            "{message}"
        );
    });
}
