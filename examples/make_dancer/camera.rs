//! The camera work for the dance.

use odori::glam::Vec3;
use odori::model::{Camera, CameraKey, Curve, Key, Motion};

use crate::dance::{BEAT, LENGTH};

pub fn camera() -> Motion {
    // The frame, the target's height, the pitch and heading in degrees, and the distance. Adjacent frames are cuts.
    let shots = [
        (0, 10.3, -7.0, 0.0, 50.0),
        (4 * BEAT - 1, 11.0, -5.0, 10.0, 44.0),
        (4 * BEAT, 15.2, 4.0, -22.0, 27.0),
        (8 * BEAT - 1, 15.6, 0.0, 14.0, 25.0),
        (8 * BEAT, 10.5, -14.0, 32.0, 47.0),
        (12 * BEAT - 1, 10.8, -8.0, -8.0, 45.0),
        (12 * BEAT, 16.2, -3.0, 4.0, 21.0),
        (16 * BEAT - 1, 17.0, -2.0, 16.0, 16.5),
        (16 * BEAT, 10.6, 3.0, -28.0, 45.0),
        (24 * BEAT, 10.3, -16.0, 24.0, 50.0),
        (LENGTH, 10.3, -7.0, 0.0, 50.0),
    ];
    let key = |(frame, height, pitch, heading, distance): (u32, f32, f32, f32, f32)| {
        let angles = Vec3::new(pitch, heading, 0.0).map(f32::to_radians);
        let camera = Camera { target: Vec3::Y * height, angles, distance: -distance, ..Camera::default() };
        Key { frame, value: CameraKey { camera, curves: [Curve { x1: 30, y1: 10, x2: 90, y2: 120 }; 6] } }
    };
    Motion { camera: shots.map(key).into(), ..Motion::default() }
}
