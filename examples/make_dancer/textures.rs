//! The textures, painted by formula.

use std::f32::consts::TAU;

use odori::glam::{Vec2, Vec3};
use odori::model::Texture;

use crate::face::{EYE, face_uv};
use crate::sculptor::smooth;

const GOLD: [u8; 3] = [250, 208, 120];

fn rgb(colour: [u8; 3]) -> Vec3 {
    Vec3::from(colour.map(f32::from)) / 255.0
}

/// `base` with each colour laid over it by its share.
fn layers<const N: usize>(base: [u8; 3], layers: [([u8; 3], f32); N]) -> Vec3 {
    layers.into_iter().fold(rgb(base), |below, (colour, share)| below.lerp(rgb(colour), share))
}

fn paint(width: u32, height: u32, colour: impl Fn(Vec2) -> Vec3) -> Texture {
    Texture::from_fn(width, height, |x, y| {
        colour(Vec2::new((x as f32 + 0.5) / width as f32, (y as f32 + 0.5) / height as f32)).extend(1.0)
    })
}

/// 1 within an ellipse, with an edge as soft as `blur` times its radius.
fn spot(at: Vec2, centre: impl Into<Vec2>, radii: [f32; 2], blur: f32) -> f32 {
    smooth(1.0, 1.0 - blur, ((at - centre.into()) / Vec2::from(radii)).length())
}

fn line(at: f32, middle: f32, half_width: f32) -> f32 {
    smooth(half_width * 1.3, half_width * 0.7, (at - middle).abs())
}

/// A star with four points.
fn sparkle(offset: Vec2, radius: f32) -> f32 {
    smooth(1.05, 0.95, (offset.abs() / radius).powf(0.6).element_sum())
}

pub fn all() -> [(&'static str, Texture); 6] {
    [
        ("dancer_toon.png", paint(4, 32, |uv| layers([255; 3], [([222, 200, 228], smooth(0.45, 0.58, uv.y))]))),
        ("dancer_face.png", paint(256, 256, face)),
        ("dancer_eye.png", paint(128, 128, eye)),
        ("dancer_hair.png", paint(64, 512, hair)),
        ("dancer_skirt.png", paint(128, 256, skirt)),
        ("stage.png", paint(512, 512, stage)),
    ]
}

fn face(uv: Vec2) -> Vec3 {
    let mirrored = uv.with_x(0.5 + (uv.x - 0.5).abs());
    layers(
        [255, 236, 224],
        [
            ([248, 206, 204], smooth(0.53, 0.47, uv.y)),
            ([255, 178, 182], 0.75 * spot(mirrored, face_uv(EYE + Vec2::new(0.16, -0.52)), [0.1, 0.055], 1.0)),
            ([226, 150, 146], spot(uv, face_uv(Vec2::new(0.0, 17.33)), [0.008, 0.011], 0.8)),
        ],
    )
}

fn eye(uv: Vec2) -> Vec3 {
    layers(
        [36, 58, 128],
        [
            ([40, 160, 200], smooth(0.2, 0.65, uv.y)),
            ([160, 248, 226], spot(uv, [0.5, 0.84], [0.34, 0.2], 0.8)),
            ([26, 30, 84], spot(uv, [0.5, 0.47], [0.2, 0.21], 0.15)),
            ([30, 34, 92], 1.0 - spot(uv, [0.5, 0.5], [0.48, 0.48], 0.12)),
            ([255; 3], spot(uv, [0.31, 0.32], [0.16, 0.115], 0.15)),
            ([255; 3], sparkle(uv - Vec2::new(0.68, 0.68), 0.13)),
        ],
    )
}

fn hair(uv: Vec2) -> Vec3 {
    let strands = (uv.x * TAU * 3.0).sin() * (uv.x * TAU * 1.3 + 1.0).cos();
    layers(
        [255, 176, 190],
        [
            ([255, 198, 196], smooth(0.12, 0.3, uv.y)),
            ([196, 168, 250], smooth(0.4, 0.95, uv.y)),
            ([222, 126, 170], 0.45 * smooth(0.25, 0.5, (uv.x - 0.5).abs()) + 0.12 * strands.max(0.0)),
            (
                [255, 240, 238],
                0.85 * line(uv.y, 0.125 + 0.008 * strands, 0.011) * smooth(0.45, 0.3, (uv.x - 0.5).abs()),
            ),
        ],
    )
}

fn skirt(uv: Vec2) -> Vec3 {
    let star = |centre: [f32; 2], radius| sparkle((uv - Vec2::from(centre)) * Vec2::new(1.0, 1.9), radius);
    layers(
        [58, 62, 132],
        [
            ([112, 96, 200], smooth(0.25, 0.95, uv.y)),
            (GOLD, line(uv.y, 0.93, 0.016) + line(uv.y, 0.875, 0.005)),
            (
                GOLD,
                star([0.25, 0.72], 0.17)
                    + star([0.75, 0.58], 0.11)
                    + star([0.7, 0.78], 0.06)
                    + star([0.35, 0.42], 0.07),
            ),
        ],
    )
}

fn stage(uv: Vec2) -> Vec3 {
    let at = uv * 2.0 - 1.0;
    let (radius, sector) = (at.length(), (at.to_angle() / TAU * 16.0).round() * TAU / 16.0);
    layers(
        [170, 160, 226],
        [
            ([84, 78, 160], smooth(0.1, 0.95, radius)),
            ([226, 218, 250], 0.45 * sparkle(at, 0.62)),
            (
                GOLD,
                line(radius, 0.95, 0.008)
                    + line(radius, 0.76, 0.004)
                    + sparkle(Vec2::from_angle(-sector).rotate(at) - Vec2::X * 0.855, 0.06),
            ),
        ],
    )
}
