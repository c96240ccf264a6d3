//! Each pass's GPU time over the latest frames, stacked.

use std::collections::VecDeque;
use std::ffi::CStr;

use egui::epaint::Hsva;
use egui::{Color32, Rect, Sense, Ui, pos2, vec2};

use crate::gpu::PassTime;

/// The same for a pass in every frame.
fn colour(name: &CStr) -> Color32 {
    let hue = name.to_bytes().iter().fold(0u32, |sum, &byte| sum.wrapping_mul(31).wrapping_add(byte.into())) % 17;
    Hsva::new(hue as f32 / 17.0, 0.7, 0.9, 1.0).into()
}

pub fn show(ui: &mut Ui, frames: &VecDeque<Vec<PassTime>>) {
    let milliseconds = |pass: &PassTime| pass.gpu.as_secs_f32() * 1e3;
    let total = |passes: &Vec<PassTime>| passes.iter().map(milliseconds).sum::<f32>();
    // Scaled by a usual frame, so that one hitch does not flatten the rest.
    let [median, _] =
        crate::profile::percentiles(&mut frames.iter().map(|passes| total(passes).into()).collect::<Vec<f64>>());
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), 48.0), Sense::hover());
    let (area, width) = (response.rect, response.rect.width() / 120.0);
    painter.rect_filled(area, 2.0, Color32::from_black_alpha(120));
    for (passes, column) in frames.iter().zip(0..) {
        let mut top = area.bottom();
        for pass in passes {
            let height = milliseconds(pass) / (2.0 * median as f32).max(1e-3) * area.height();
            top -= height;
            painter.rect_filled(
                Rect::from_min_size(pos2(area.left() + column as f32 * width, top), vec2(width, height)),
                0.0,
                colour(pass.name),
            );
        }
    }
    for pass in frames.back().into_iter().flatten() {
        ui.colored_label(colour(pass.name), format!("{:6.2} ms  {}", milliseconds(pass), pass.name.to_string_lossy()));
    }
}
