//! Texture files, told apart by content because sphere maps and toons are often misnamed, and the stock toon ramps.

use std::io::Cursor;

use glam::Vec3;
use image::{ImageFormat, ImageReader};

use crate::model::{Texture, limits};

/// Decodes BMP, PNG, JPEG, TGA or DDS.
pub fn decode(bytes: &[u8]) -> Result<Texture, String> {
    // TGA is the one format with no signature.
    let texture = match image::guess_format(bytes).unwrap_or(ImageFormat::Tga) {
        ImageFormat::Dds => dds(bytes)?,
        format => {
            let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
            let mut bounds = image::Limits::default();
            (bounds.max_image_width, bounds.max_image_height) = (Some(limits::IMAGE_SIDE), Some(limits::IMAGE_SIDE));
            // No format here expands further than deflate does, so a small file cannot claim a huge picture.
            bounds.max_alloc = Some((bytes.len() as u64 * 8192 + (16 << 20)).min(1 << 30));
            reader.limits(bounds);
            let image = reader.decode().map_err(|error| error.to_string())?.into_rgba8();
            let mut texture = Texture { width: image.width(), height: image.height(), pixels: image.into_raw() };
            if format == ImageFormat::Bmp {
                restore_bmp_alpha(bytes, &mut texture);
            }
            texture
        }
    };
    if texture.pixels.is_empty() { Err("the picture has no pixels".into()) } else { Ok(texture) }
}

fn dds(bytes: &[u8]) -> Result<Texture, String> {
    let file = image_dds::ddsfile::Dds::read(bytes).map_err(|error| error.to_string())?;
    let (width, height) = (file.get_width(), file.get_height());
    if width.max(height) > limits::IMAGE_SIDE || file.get_depth() > 1 {
        return Err(format!(
            "{width}x{height}x{} is past the limit of {} pixels a side",
            file.get_depth(),
            limits::IMAGE_SIDE
        ));
    }
    let surface =
        image_dds::SurfaceRgba8::decode_layers_mipmaps_dds(&file, 0..1, 0..1).map_err(|error| error.to_string())?;
    Ok(Texture { width, height, pixels: surface.data })
}

/// By the BMP standard the fourth byte of a plain 32-bit pixel is padding, but MMD reads it as alpha.
fn restore_bmp_alpha(bytes: &[u8], texture: &mut Texture) -> Option<()> {
    let word = |offset: usize| Some(i32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?));
    let is_plain_32_bit = word(14)? >= 40 && word(26)? >> 16 == 32 && word(30)? == 0;
    let stored = bytes.get(word(10)? as usize..)?.get(..texture.pixels.len())?;
    // Writers that do treat it as padding leave it zero throughout.
    if !is_plain_32_bit || stored.iter().skip(3).step_by(4).all(|&alpha| alpha == 0) {
        return None;
    }
    let (row_bytes, is_top_down) = (texture.width as usize * 4, word(22)? < 0);
    for (y, row) in texture.pixels.chunks_exact_mut(row_bytes).enumerate() {
        let stored_row = if is_top_down { y } else { texture.height as usize - 1 - y };
        let sources = stored[stored_row * row_bytes..].as_chunks::<4>().0;
        row.as_chunks_mut::<4>().0.iter_mut().zip(sources).for_each(|(pixel, source)| pixel[3] = source[3]);
    }
    Some(())
}

/// Which stock ramp a file name such as `toon03.bmp` stands for.
pub fn stock_toon_named(name: &str) -> Option<usize> {
    let file = name.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
    (0..10).find(|index| file == format!("toon{:02}.bmp", index + 1))
}

/// Our stand-ins for MMD's ten ramps (`index` 0 to 9): light at the top, shade at the bottom.
pub fn stock_toon(index: usize) -> Texture {
    let white = Vec3::ONE;
    // Light, shade, and where between top and bottom the one turns into the other.
    let (light, shade, [from, to]) = match index {
        0 => (white, Vec3::splat(0.8), [0.47, 0.53]),
        1 => (white, Vec3::new(0.96, 0.88, 0.88), [0.47, 0.53]),
        2 => (white, Vec3::splat(0.6), [0.47, 0.53]),
        3 => (white, Vec3::new(0.97, 0.94, 0.92), [0.47, 0.53]),
        4 => (white, Vec3::new(1.0, 0.9, 0.87), [0.55, 0.8]),
        5 => (Vec3::new(1.0, 0.93, 0.38), Vec3::new(0.77, 0.67, 0.02), [0.65, 0.82]),
        _ => (white, white, [0.0, 1.0]),
    };
    Texture::from_fn(1, 64, |_, y| {
        let t = (((y as f32 + 0.5) / 64.0 - from) / (to - from)).clamp(0.0, 1.0);
        light.lerp(shade, t * t * (3.0 - 2.0 * t)).extend(1.0)
    })
}
