//! What every pass knows about the frame. See `shaders/include/frame.glsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};

use super::shadow::Fit;
use crate::model::Light;
use crate::snapshot::{Snapshot, View};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Frame {
    pub clip_from_world: Mat4,
    pub view_from_world: Mat4,
    pub shadow_from_world: [Mat4; 2],
    pub eye: Vec4,
    pub light_colour: Vec3,
    pub pixel_size: f32,
    pub toward_light: Vec3,
    pub outline_pixels: f32,
    pub size: Vec2,
    pub shadow_texel: Vec2,
}

impl Frame {
    pub fn new(snapshot: &Snapshot, view: &View, shadows: &Fit) -> Self {
        Self {
            clip_from_world: view.clip_from_world(),
            view_from_world: view.view_from_world,
            shadow_from_world: shadows.shadow_from_world,
            eye: view.eye,
            light_colour: snapshot.light.colour,
            pixel_size: view.pixel_size(),
            toward_light: toward_light(&snapshot.light),
            // A picture looks the same at every size, until lines get too thin to see.
            outline_pixels: (view.size.y as f32 / 640.0).max(1.0),
            size: view.size.as_vec2(),
            shadow_texel: shadows.texel.into(),
        }
    }
}

pub fn toward_light(light: &Light) -> Vec3 {
    (-light.direction).normalize_or(Vec3::Y)
}

/// As GLSL's `mat3x4`, which a row vector is multiplied by.
pub fn rows(transform: &Affine3A) -> [Vec4; 3] {
    let matrix = Mat4::from(*transform);
    [0, 1, 2].map(|row| matrix.row(row))
}
