//! The keys, and the mouse over the picture.

use egui::{Key, PointerButton, Sense, Ui, ViewportCommand};
use glam::Vec3;

use super::panel::Panel;
use super::screen::Screen;
use super::session::Session;

pub const HELP: [(&str, &str); 17] = [
    ("Drag", "Orbit"),
    ("Right or middle drag", "Pan"),
    ("Wheel", "Zoom"),
    ("Space", "Play or pause"),
    ("Left, Right", "Step a frame"),
    ("Down, Up", "Step a second"),
    ("Home", "Go to the start"),
    ("H", "Hide or show the panel"),
    ("C", "Free or motion camera"),
    ("F", "Follow the next dancer"),
    ("B, N, W", "Bodies, bones, wireframe"),
    ("Z, X", "Shatter, explode"),
    ("O", "Open files"),
    ("S", "Screenshot"),
    ("F9", "RenderDoc capture"),
    ("F11", "Full screen"),
    ("Q, Esc", "Quit"),
];

/// `ui` is what the panel has left of the window.
pub fn follow_mouse(ui: &mut Ui, session: &mut Session) {
    let area = ui.allocate_rect(ui.available_rect_before_wrap(), Sense::DRAG);
    // On its first frame a drag includes the way that the pointer took before the press.
    let drag = if area.drag_started() { egui::Vec2::ZERO } else { area.drag_delta() };
    let height = area.rect.height().max(1.0);
    let zoom = if area.hovered() {
        ui.input(|input| (-input.smooth_scroll_delta.y / 400.0).exp() / input.zoom_delta())
    } else {
        1.0
    };
    if drag != egui::Vec2::ZERO || zoom != 1.0 {
        session.move_camera(|camera| {
            camera.distance = camera.distance.min(-1.0) * zoom;
            if area.dragged_by(PointerButton::Primary) {
                camera.angles -= Vec3::new(drag.y, drag.x, 0.0) * 4.0 / height;
            } else {
                // What lies at the target's depth stays under the pointer.
                let units_per_point = -2.0 * camera.distance * (camera.fov_degrees.to_radians() / 2.0).tan() / height;
                camera.target += camera.world_from_view().rotation * Vec3::new(-drag.x, drag.y, 0.0) * units_per_point;
            }
        });
    }
}

/// Comes before the panel is laid out, so that the layout agrees with what the keys did.
pub fn follow_keys(ui: &mut Ui, session: &mut Session, panel: &mut Panel, screen: &mut Screen) {
    if panel.has_keyboard {
        return;
    }
    let pressed =
        |event: &egui::Event| if let egui::Event::Key { key, pressed: true, .. } = event { Some(*key) } else { None };
    for key in ui.input(|input| input.events.iter().filter_map(pressed).collect::<Vec<_>>()) {
        match key {
            Key::Space => session.clock.set_playing(!session.clock.is_playing()),
            Key::ArrowLeft => session.step(-1.0),
            Key::ArrowRight => session.step(1.0),
            Key::ArrowDown => session.step(-30.0),
            Key::ArrowUp => session.step(30.0),
            Key::Home => session.clock.seek(session.clock.range.map_or(0.0, |[first, _]| first)),
            Key::H => panel.is_shown ^= true,
            Key::C => session.switch_camera(),
            Key::F => session.follow_next(),
            Key::B => session.wanted.show_bodies ^= true,
            Key::N => session.wanted.show_bones ^= true,
            Key::W => session.wanted.wireframe ^= screen.gpu.adapter().wireframe,
            Key::Z => session.shatter(),
            Key::X => session.explode(),
            Key::O => panel.open_files(),
            Key::S => screen.wants_screenshot = true,
            Key::F9 => screen.capture_from = Some(session.clock.frame()),
            Key::F11 => ui.ctx().send_viewport_cmd(ViewportCommand::Fullscreen(true)),
            Key::Q | Key::Escape => ui.ctx().send_viewport_cmd(ViewportCommand::Close),
            _ => continue,
        }
        // A widget with the focus, or a dialog that the key has opened, would take it too.
        ui.input_mut(|input| input.events.retain(|event| !matches!(event, egui::Event::Text(_))));
        ui.memory_mut(|memory| memory.stop_text_input());
    }
}
