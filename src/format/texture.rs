//! Texture files, told apart by content because sphere maps and toons are often misnamed, and the stock toon ramps.

use std::io::Cursor;

use glam::Vec3;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use image_dds::SurfaceRgba8;
use image_dds::ddsfile::Dds;

use crate::model::{Texture, limits};

/// One-bit pixels under deflate grow the most. So a small file cannot claim a huge picture.
const EXPANSION: u64 = 32 * 1032;

/// Decodes BMP, PNG, JPEG, TGA or DDS.
pub fn decode(bytes: &[u8]) -> Result<Texture, String> {
    decode_if(bytes, |_| true)
}

/// Likewise, but first asks whether there is room for that many bytes of pixels.
pub fn decode_if(bytes: &[u8], has_room: impl FnOnce(u64) -> bool) -> Result<Texture, String> {
    let admit = |(width, height): (u32, u32)| {
        let needed = 4 * u64::from(width) * u64::from(height);
        if width.max(height) > limits::IMAGE_SIDE {
            Err(format!("{width}x{height} is past the limit of {} pixels a side", limits::IMAGE_SIDE))
        } else if needed == 0 {
            Err("the picture has no pixels".into())
        } else if needed > bytes.len() as u64 * EXPANSION + (16 << 20) {
            Err(format!("the file is too short for {width}x{height} pixels"))
        } else {
            has_room(needed).then_some(()).ok_or("there is no room for it".into())
        }
    };
    // TGA is the one format with no signature.
    let format = image::guess_format(bytes).unwrap_or(ImageFormat::Tga);
    if format == ImageFormat::Dds {
        let file = Dds::read(bytes).map_err(text)?;
        if file.get_depth() > 1 {
            return Err("it is a volume, not a picture".into());
        }
        admit((file.get_width(), file.get_height()))?;
        let surface = SurfaceRgba8::decode_layers_mipmaps_dds(&file, 0..1, 0..1).map_err(text)?;
        return Ok(Texture { width: surface.width, height: surface.height, pixels: surface.data });
    }
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(text)?;
    admit(decoder.dimensions())?;
    let image = DynamicImage::from_decoder(decoder).map_err(text)?.into_rgba8();
    let mut texture = Texture { width: image.width(), height: image.height(), pixels: image.into_raw() };
    if format == ImageFormat::Bmp {
        restore_bmp_alpha(bytes, &mut texture);
    }
    Ok(texture)
}

fn text(error: impl ToString) -> String {
    error.to_string()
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
