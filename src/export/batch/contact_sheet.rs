//! Many pictures, small, on a few pages.

use std::path::{Path, PathBuf};

use image::{Rgba, RgbaImage, imageops};
use rayon::prelude::*;

use crate::Result;
use crate::model::Texture;

const CELL: u32 = 192;
const COLUMNS: usize = 10;

/// Writes `STEM-1.png` and so on, a hundred to a page in reading order. A picture that is missing is a red cell.
pub fn write(pictures: &[PathBuf], stem: &Path) -> Result<()> {
    for (page, number) in pictures.chunks(COLUMNS * COLUMNS).zip(1..) {
        let (columns, rows) = (page.len().min(COLUMNS) as u32, page.len().div_ceil(COLUMNS) as u32);
        let mut sheet = RgbaImage::from_pixel(columns * CELL, rows * CELL, Rgba([200, 200, 200, 255]));
        let small: Vec<_> = page
            .par_iter()
            .map(|path| match image::open(path) {
                Ok(picture) => picture.thumbnail(CELL - 2, CELL - 2).into_rgba8(),
                Err(_) => RgbaImage::from_pixel(CELL - 2, CELL - 2, Rgba([220, 90, 90, 255])),
            })
            .collect();
        for (picture, cell) in small.iter().zip(0..) {
            let (x, y) = (
                cell % columns * CELL + (CELL - picture.width()) / 2,
                cell / columns * CELL + (CELL - picture.height()) / 2,
            );
            imageops::overlay(&mut sheet, picture, x.into(), y.into());
        }
        let mut path = stem.as_os_str().to_owned();
        path.push(format!("-{number}.png"));
        Texture { width: sheet.width(), height: sheet.height(), pixels: sheet.into_raw() }
            .save_png(path.as_ref(), true)?;
    }
    Ok(())
}
