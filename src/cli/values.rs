//! Parsers for the options' values.

use odori::glam::UVec2;
use odori::model::limits;
use odori::scene::description::{FrameTime, Number};

type Parsed<T> = std::result::Result<T, String>;

pub fn number<const LOW: i32, const HIGH: i32>(text: &str) -> Parsed<f32> {
    let value: f32 = text.trim().parse().map_err(|_| format!("`{text}` is not a number"))?;
    Number::<LOW, HIGH>::try_from(value).map(|number| number.0)
}

pub fn frame(text: &str) -> Parsed<f64> {
    let frame: f64 = text.trim().parse().map_err(|_| format!("`{text}` is not a frame"))?;
    FrameTime::try_from(frame as f32).map(|_| frame)
}

pub fn fps(text: &str) -> Parsed<f64> {
    text.trim()
        .parse()
        .ok()
        .filter(|fps| (0.01..=1000.0).contains(fps))
        .ok_or("expected a rate from 0.01 to 1000".into())
}

pub fn samples(text: &str) -> Parsed<u32> {
    text.trim()
        .parse()
        .ok()
        .filter(|count: &u32| count.is_power_of_two() && *count <= 64)
        .ok_or("expected 1, 2, 4, 8 or so".into())
}

pub fn size(text: &str) -> Parsed<UVec2> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=limits::IMAGE_SIDE).contains(side));
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or_else(|| format!("expected a size such as 1280x720, with sides from 1 to {}", limits::IMAGE_SIDE))
}

pub fn morph(text: &str) -> Parsed<(String, f32)> {
    let (name, weight) = text.rsplit_once('=').ok_or("expected NAME=WEIGHT")?;
    Ok((name.trim().into(), number::<-100, 100>(weight)?))
}

pub fn bone(text: &str) -> Parsed<(String, Vec<f32>)> {
    let (name, numbers) = text.rsplit_once('=').ok_or("expected NAME=X,Y,Z")?;
    let numbers: Vec<f32> = numbers.split(',').map(number::<-100_000, 100_000>).collect::<Parsed<_>>()?;
    if matches!(numbers.len(), 3 | 6) {
        Ok((name.trim().into(), numbers))
    } else {
        Err("expected three angles, or three angles and three distances".into())
    }
}
