//! The fire and smoke texture, made from noise.

use glam::{IVec2, UVec2, Vec2, Vec4};

use crate::model::{Texture, random};

const SIDE: u32 = 128;

/// Four puffs, two by two. Red is density, green how hot a spot burns, blue how light its smoke is.
pub fn texture() -> Texture {
    Texture::from_fn(2 * SIDE, 2 * SIDE, |x, y| {
        let (puff, pixel) = (x / SIDE + 2 * (y / SIDE), UVec2::new(x, y) % SIDE);
        let at = (pixel.as_vec2() + 0.5) / SIDE as f32 * 2.0 - 1.0;
        let seed = at * 1.7 + 13.0 * puff as f32;
        // Noise that is read at a place moved by noise curls like gas.
        let curled = seed + 0.35 * Vec2::new(billows(seed + 5.3), billows(seed - 7.1));
        let (body, nearby) = (billows(curled), billows(curled + 0.1));
        let inside = 1.0 - at.length();
        let density = smooth((inside * 1.9 - 0.75 + body) * 1.6) * smooth(inside * 5.0);
        Vec4::new(
            density,
            smooth(inside * 0.75 + body * 1.1 - 0.2),
            0.7 + (body - nearby) * 2.2 + 0.3 * (body - 0.4),
            1.0,
        )
    })
}

fn smooth(value: f32) -> f32 {
    let t = value.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Round heaps with creases between them, at four sizes. About 0 to 1.
fn billows(at: Vec2) -> f32 {
    (0..4).map(|octave| noise(at * 2.1f32.powi(octave) + 3.7 * octave as f32).abs() * 1.05 * 0.55f32.powi(octave)).sum()
}

/// Gradient noise, about -0.7 to 0.7.
fn noise(at: Vec2) -> f32 {
    let (cell, within) = (at.floor().as_ivec2(), at - at.floor());
    let corner = |x, y| {
        let (offset, IVec2 { x, y }) = (IVec2::new(x, y).as_vec2(), cell + IVec2::new(x, y));
        Vec2::from_angle(random(x as u32, y as u32) * std::f32::consts::TAU).dot(within - offset)
    };
    let blend = |from: f32, to: f32, t: f32| from + (to - from) * smooth(t);
    blend(blend(corner(0, 0), corner(1, 0), within.x), blend(corner(0, 1), corner(1, 1), within.x), within.y)
}
