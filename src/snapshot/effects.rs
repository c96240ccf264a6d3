//! The stage's effects at one instant.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use crate::shapes::Mesh;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shatter {
    /// How far each triangle's corners move along its normal.
    pub lift: f32,
    /// How far its centroid does.
    pub peak: f32,
    pub look: ShatterLook,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ShatterLook {
    #[default]
    Material,
    Classic,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Julia {
    pub look: JuliaLook,
    /// The steps taken by this frame. A renderer must be shown every number in turn, or 0 to start again.
    pub steps: u32,
    pub c: Vec2,
    pub centre: Vec2,
    /// How much of the plane the frame's shorter side spans.
    pub span: f32,
    pub hue: f32,
    pub brightness: f32,
    /// What is left of an echo after one step.
    pub fade: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum JuliaLook {
    Classic,
    #[default]
    Escape,
    Echo,
}

/// An explosion that is under way. `shaders/include/particle.glsl` says what each number does.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Burst {
    pub origin: Vec3,
    /// In seconds, like `life`.
    pub age: f32,
    pub seed: u32,
    pub particles: u32,
    pub first_spark: u32,
    pub life: f32,
    pub life_spread: f32,
    pub speed: f32,
    pub size: f32,
    pub size_spread: f32,
    pub gravity: f32,
    pub drag: f32,
    pub smoke: f32,
}

#[derive(Clone)]
pub struct ShapeInstance {
    pub mesh: Arc<Mesh>,
    pub world_from_shape: Affine3A,
    /// With straight alpha.
    pub colour: Vec4,
    /// Drawn over all else, whatever its depth.
    pub is_overlay: bool,
}
