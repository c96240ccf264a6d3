//! The panel: a timeline below the picture, and sections at its side.

mod graph;
mod stage;

use std::sync::atomic::Ordering::Relaxed;

use egui::{CollapsingHeader, Color32, DragValue, Slider, Ui};
use egui_file_dialog::{DialogState, FileDialog, Filter};

use super::controls::HELP;
use super::jobs::Exporting;
use super::screen::Screen;
use super::session::Session;
use crate::export::FrameList;
use crate::gpu::Size;
use crate::render::{RenderSettings, Strategy};

/// What the file dialog is open for.
#[derive(Clone, Copy)]
enum Purpose {
    SaveScene,
    Export,
}

pub struct Panel {
    pub is_shown: bool,
    /// Whether a dialog was open or a field being typed in, on the latest frame. Esc then ends only that.
    pub has_keyboard: bool,
    dialog: FileDialog,
    purpose: Purpose,
    export_size: Size,
    export_fps: f64,
}

impl Panel {
    pub fn new(is_shown: bool) -> Self {
        let export_size = RenderSettings::default().size;
        let kinds = ["pmx", "pmd", "x", "vmd", "vpd", "zip", "toml", "wav", "mp3", "ogg", "flac"];
        let is_known = move |path: &std::path::Path| {
            path.extension().is_some_and(|its| kinds.iter().any(|kind| its.eq_ignore_ascii_case(kind)))
        };
        let mut dialog =
            FileDialog::new().add_file_filter("MMD files", Filter::new(is_known)).default_file_filter("MMD files");
        dialog.labels_mut().title_select_multiple = "Open models, motions, music or a scene".into();
        Self { is_shown, has_keyboard: false, dialog, purpose: Purpose::SaveScene, export_size, export_fps: 30.0 }
    }

    pub fn open_files(&mut self) {
        self.dialog.pick_multiple();
    }

    fn ask_where(&mut self, purpose: Purpose, name: &str) {
        (self.purpose, self.dialog.config_mut().default_file_name) = (purpose, name.into());
        self.dialog.save_file();
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, screen: &mut Screen) {
        self.dialog.update(ui.ctx());
        session.to_open.extend(self.dialog.take_picked_multiple().into_iter().flatten());
        match (self.dialog.take_picked(), self.purpose) {
            (Some(path), Purpose::SaveScene) => session.save(&path),
            (Some(path), Purpose::Export) => {
                let frames = session.clock.range.map(|[first, last]| FrameList::range(first, last + 1.0));
                let (scene, settings) = (
                    (session.wanted.clone(), session.library.clone()),
                    RenderSettings { size: self.export_size, ..screen.settings() },
                );
                session.exporting = Exporting::start(&screen.gpu, scene, settings, path, (frames, self.export_fps));
            }
            (None, _) => {}
        }
        if let Some(error) = session.error.clone() {
            egui::Window::new("That did not work")
                .collapsible(false)
                .anchor(egui::Align2::CENTER_TOP, [0.0, 24.0])
                .show(ui.ctx(), |ui| {
                    ui.colored_label(Color32::LIGHT_RED, error);
                    session.error.take_if(|_| ui.button("Close").clicked());
                });
        }
        if self.is_shown {
            self.bars(ui, session, screen);
        }
        self.has_keyboard = ui.ctx().text_edit_focused() || *self.dialog.state() == DialogState::Open;
    }

    fn bars(&mut self, ui: &mut Ui, session: &mut Session, screen: &mut Screen) {
        let frame = egui::Frame::side_top_panel(ui.style()).fill(Color32::from_rgb(34, 32, 46)).inner_margin(8);
        // Its height is fixed, since a change would resize the picture and start Julia feedback again.
        egui::Panel::bottom("timeline").frame(frame).exact_size(56.0).show(ui, |ui| timeline(ui, session, screen));
        egui::Panel::right("sections").frame(frame).default_size(270.0).show(ui, |ui| {
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.sections(ui, session, screen));
        });
    }

    fn sections(&mut self, ui: &mut Ui, session: &mut Session, screen: &mut Screen) {
        ui.horizontal_wrapped(|ui| {
            ui.button("Open…").clicked().then(|| self.open_files());
            ui.button("Save scene…").clicked().then(|| self.ask_where(Purpose::SaveScene, "scene.toml"));
            screen.wants_screenshot |= ui.button("Screenshot").clicked();
        });
        let mut section = |title: &str, is_open, body: &mut dyn FnMut(&mut Ui)| {
            _ = CollapsingHeader::new(title).default_open(is_open).show(ui, body)
        };
        section("Models and motions", true, &mut |ui| stage::models(ui, session));
        section("Camera and overlays", true, &mut |ui| stage::view(ui, session, screen.gpu.adapter().wireframe));
        section("Light and background", false, &mut |ui| stage::light(ui, session));
        section("Effects", true, &mut |ui| stage::effects(ui, session));
        section("Crowd", false, &mut |ui| stage::crowd(ui, session));
        section("Performance", true, &mut |ui| {
            skinning(ui, session, screen);
            graph::show(ui, &screen.recent);
        });
        section("Export video", false, &mut |ui| self.export(ui, session));
        section("Messages", true, &mut |ui| {
            session.messages.iter().rev().take(50).for_each(|message| _ = ui.small(message))
        });
        section("Keys", false, &mut |ui| {
            egui::Grid::new("keys").show(ui, |ui| {
                for (keys, action) in HELP {
                    ui.strong(keys);
                    ui.label(action);
                    ui.end_row();
                }
            });
        });
    }

    fn export(&mut self, ui: &mut Ui, session: &Session) {
        let Exporting { job, tally } = &session.exporting;
        if job.is_running() {
            let (done, total) = (tally.done.load(Relaxed), tally.total.load(Relaxed));
            ui.add(egui::ProgressBar::new(done as f32 / total.max(1) as f32).text(format!("{done} of {total} frames")));
            tally.stop.fetch_or(ui.button("Cancel").clicked(), Relaxed);
            return;
        }
        ui.horizontal(|ui| {
            for (side, suffix) in self.export_size.as_mut().iter_mut().zip([" wide", " high"]) {
                ui.add(DragValue::new(side).range(2..=8192).speed(2).suffix(suffix));
            }
            ui.add(DragValue::new(&mut self.export_fps).range(1..=240).suffix(" fps"));
        });
        ui.button(if session.clock.range.is_some() { "Export the loop range…" } else { "Export all frames…" })
            .on_hover_text("The file's name tells the format.")
            .clicked()
            .then(|| self.ask_where(Purpose::Export, "dance.mp4"));
    }
}

fn skinning(ui: &mut Ui, session: &mut Session, screen: &mut Screen) {
    let current = screen.settings().skinning;
    egui::ComboBox::from_label("Skinning").selected_text(current.name()).show_ui(ui, |ui| {
        for strategy in [Strategy::Auto].into_iter().chain(Strategy::ALL) {
            ui.selectable_label(strategy == current, strategy.name()).clicked().then(|| screen.set_skinning(strategy));
        }
    });
    session.is_changed |= screen.settings().skinning != current;
}

fn timeline(ui: &mut Ui, session: &mut Session, screen: &Screen) {
    let (last, clock) = (f64::from(session.scene.last_frame()), &mut session.clock);
    let (mut frame, mut speed) = (clock.frame().floor(), clock.speed());
    ui.spacing_mut().slider_width = ui.available_width();
    let mut has_sought = ui
        .add(
            Slider::new(&mut frame, 0.0..=last)
                .step_by(1.0)
                .show_value(false)
                .trailing_fill(true)
                .clamping(egui::SliderClamping::Edits),
        )
        .changed();
    let mut step = None;
    ui.horizontal(|ui| {
        let label = if clock.is_playing() { "Pause" } else { "Play" };
        ui.add_sized([52.0, 18.0], egui::Button::new(label)).clicked().then(|| clock.set_playing(!clock.is_playing()));
        step = [("-1", -1.0), ("+1", 1.0)]
            .map(|(label, frames)| ui.button(label).clicked().then_some(frames))
            .into_iter()
            .flatten()
            .next();
        has_sought |= ui.add(DragValue::new(&mut frame).max_decimals(0).suffix(format!(" / {last}"))).changed();
        ui.add(DragValue::new(&mut speed).range(0.05..=4.0).speed(0.01).prefix("speed "))
            .changed()
            .then(|| clock.set_speed(speed));
        let mut has_range = clock.range.is_some();
        ui.checkbox(&mut has_range, "Loop range").changed().then(|| clock.range = has_range.then_some([frame, last]));
        if let Some([first, end]) = &mut clock.range {
            ui.add(DragValue::new(first).range(0.0..=*end).max_decimals(0).prefix("from "));
            ui.add(DragValue::new(end).range(*first..=last.max(*first)).max_decimals(0).prefix("to "));
        }
        for (label, _) in [("Loading", session.loading.is_running()), ("Catching up", screen.is_catching_up())]
            .into_iter()
            .filter(|(_, is_on)| *is_on)
        {
            ui.spinner();
            ui.label(label);
        }
    });
    has_sought.then(|| clock.seek(frame.round().min(last)));
    step.into_iter().for_each(|frames| session.step(frames));
}
