use glam::{Quat, Vec2, Vec3, Vec4};

use super::MaterialColours;

#[derive(Clone, Debug, PartialEq)]
pub struct Morph {
    pub name: String,
    pub english_name: String,
    pub kind: MorphKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MorphKind {
    /// Other morphs, each with its share of this one's weight.
    Group(Vec<(usize, f32)>),
    /// Other morphs, of which this one's weight picks one.
    Flip(Vec<(usize, f32)>),
    Vertex(Vec<(u32, Vec3)>),
    Uv(Vec<(u32, Vec2)>),
    SubUv(Vec<(u32, Vec2)>),
    Bone(Vec<BoneOffset>),
    Material(Vec<MaterialOffset>),
    Impulse(Vec<Impulse>),
    /// PMD's base list, or a morph of the additional UVs that MMD's own shader never reads.
    Inert,
}

impl MorphKind {
    /// The morphs that a group or flip morph drives.
    pub fn members(&self) -> &[(usize, f32)] {
        match self {
            Self::Group(members) | Self::Flip(members) => members,
            _ => &[],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoneOffset {
    pub bone: usize,
    pub translation: Vec3,
    pub rotation: Quat,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MaterialOffset {
    /// `None` is every material.
    pub material: Option<usize>,
    /// Whether the numbers are added rather than multiplied.
    pub adds: bool,
    pub colours: MaterialColours,
    /// For the texture, the sphere map and the toon ramp.
    pub tints: [Vec4; 3],
}

/// Pushes a rigid body. With both vectors zero it stops the body instead.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impulse {
    pub body: usize,
    pub in_body_space: bool,
    pub velocity: Vec3,
    pub spin: Vec3,
}
