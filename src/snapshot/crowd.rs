//! A crowd as the renderer is told of it. Nothing in it changes from frame to frame.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::{CrowdMesh, Figure};
use crate::model::{Bounds, Shading};
use crate::skin::ActiveMorph;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum CrowdRaster {
    /// Compute on a GPU that can, hardware otherwise
    #[default]
    Auto,
    /// Small triangles in compute, into a visibility buffer; near dancers by the hardware
    Compute,
    /// Instanced draws only
    Hardware,
}

/// Dancers who share a model and a motion.
pub struct Crowd {
    pub troupe: Arc<Troupe>,
    pub members: Vec<Member>,
    pub raster: CrowdRaster,
    pub has_levels: bool,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Member {
    pub position: Vec3,
    /// Radians about Y.
    pub heading: f32,
    /// Multiplies all but its pale colours.
    pub tint: Vec3,
    /// Added to the timeline's frame.
    pub time: f32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct BakedBone {
    pub rotation: Quat,
    pub position: Vec4,
}

/// A model with its motion baked, physics included. The motion loops.
pub struct Troupe {
    pub figure: Arc<Figure>,
    pub mesh: CrowdMesh,
    /// As on the motion's first frame.
    pub shadings: Vec<Shading>,
    pub motion_frames: u32,
    /// Evenly spaced, with one on each end of the motion.
    pub samples: usize,
    /// At rest, and then for each sample: the palette's bones in model space, and one more with a bounding sphere.
    /// The sphere's radius is negative where the motion hides the model.
    pub bones: Vec<BakedBone>,
    /// `morph_stride` for each sample, padded with zeros.
    pub morphs: Vec<ActiveMorph>,
    pub morph_stride: usize,
    /// Around the whole motion.
    pub bounds: Bounds,
}
