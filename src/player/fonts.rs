//! egui brings no Japanese font, so one is borrowed from the system.

use egui::epaint::text::{FontData, FontInsert, FontPriority, InsertFontFamily};

/// Parts of family names, best first.
const JAPANESE: [&str; 11] = [
    "Sans CJK JP",
    "Sans JP",
    "Source Han Sans",
    "Yu Gothic",
    "Meiryo",
    "Hiragino",
    "IPA",
    "Takao",
    "VL Gothic",
    "MS Gothic",
    "Droid Sans Fallback",
];

/// Searching takes a while, so it happens on another thread.
pub fn add_japanese(context: &egui::Context) {
    let context = context.clone();
    std::thread::spawn(move || {
        let mut fonts = fontdb::Database::new();
        fonts.load_system_fonts();
        let rank = |face: &fontdb::FaceInfo| {
            JAPANESE.iter().position(|part| face.families.iter().any(|(family, _)| family.contains(part)))
        };
        let ranked = fonts.faces().filter_map(|face| Some((rank(face)?, face.weight.0.abs_diff(400), face.id)));
        let data = fonts.with_face_data(ranked.min()?.2, |bytes, index| FontData {
            index,
            ..FontData::from_owned(bytes.to_vec())
        })?;
        let families = [egui::FontFamily::Proportional, egui::FontFamily::Monospace]
            .map(|family| InsertFontFamily { family, priority: FontPriority::Lowest });
        context.add_font(FontInsert::new("Japanese", data, families.into()));
        Some(())
    });
}
