//! From keys to a pose: [`Clip::sample`], then [`Rig::pose`], physics if any, and [`Rig::finish`].
//!
//! A clip and a rig are immutable. Each stage works on a [`Pose`] that the caller owns, and none allocates.

mod binding;
mod clip;
mod curve;
mod ik;
mod morph;
mod rig;
mod track;

pub use binding::Binding;
pub use clip::Clip;
pub use morph::{morph_materials, morph_uvs};
pub use rig::Rig;
pub use track::{around, camera_at, held_at, light_at, merge_keys};

use crate::model::{Model, Rigid};

/// One model at one instant.
#[derive(Clone, Debug, Default)]
pub struct Pose {
    /// Each bone's movement from rest, in its parent's frame.
    pub local: Vec<Rigid>,
    pub model_from_bone: Vec<Rigid>,
    /// After [`Rig::pose`] these include what group and flip morphs pass on.
    pub morph_weights: Vec<f32>,
    /// For each IK chain.
    pub ik_on: Vec<bool>,
    /// For each bone: whether its rigid body, if it has a simulated one, is left to physics.
    pub physics_on: Vec<bool>,
    pub visible: bool,
}

impl Pose {
    pub fn rest(model: &Model) -> Self {
        Self {
            local: vec![Rigid::IDENTITY; model.bones.len()],
            model_from_bone: model.rest_bones(),
            morph_weights: vec![0.0; model.morphs.len()],
            ik_on: vec![true; model.iks.len()],
            physics_on: vec![true; model.bones.len()],
            visible: true,
        }
    }
}
