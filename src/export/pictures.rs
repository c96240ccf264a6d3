//! PNG files.

use std::io::Write;
use std::path::Path;

use png::{BitDepth, ColorType};

use super::pipeline::{Sink, Slot};
use super::{Export, Shot, data, write_file};
use crate::Result;
use crate::gpu::Size;
use crate::model::Texture;

pub struct PictureFiles<'a> {
    pub export: &'a Export,
    pub size: Size,
    pub is_transparent: bool,
}

impl Sink for PictureFiles<'_> {
    fn is_parallel(&self) -> bool {
        true
    }

    fn write(&self, shot: &Shot, slot: &Slot) -> Result<()> {
        let Some(path) = self.export.output.path_of(shot) else { return Ok(()) };
        // A resumed frame may have some of its files already.
        let overwrite = self.export.overwrite || self.export.resume;
        data::write(&path, &self.export.data, (&slot.snapshot, self.size), slot.readback.data()?, overwrite)?;
        let pixels = slot.readback.pixels()?;
        write_file(&path, overwrite, |file| write_rgba(file, self.size, pixels, self.is_transparent))
    }
}

impl Texture {
    pub fn save_png(&self, path: &Path, overwrite: bool) -> Result<()> {
        write_file(path, overwrite, |file| {
            write_rgba(file, Size::new(self.width, self.height), &self.pixels, !self.is_opaque())
        })
    }
}

fn write_rgba(file: &mut dyn Write, size: Size, pixels: &[u8], keeps_alpha: bool) -> std::io::Result<()> {
    if keeps_alpha {
        return write_png(file, size, (ColorType::Rgba, BitDepth::Eight), pixels);
    }
    let mut colours = vec![[0; 3]; pixels.len() / 4];
    colours.iter_mut().zip(pixels.as_chunks().0).for_each(|(colour, &[r, g, b, _])| *colour = [r, g, b]);
    write_png(file, size, (ColorType::Rgb, BitDepth::Eight), colours.as_flattened())
}

pub fn write_png(
    file: &mut dyn Write,
    size: Size,
    (colour, depth): (ColorType, BitDepth),
    bytes: &[u8],
) -> std::io::Result<()> {
    let mut encoder = png::Encoder::new(file, size.x, size.y);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(bytes)?;
    Ok(writer.finish()?)
}
