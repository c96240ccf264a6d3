use glam::{Vec2, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// The origin is the texture's top left corner.
    pub uv: Vec2,
    /// The first additional UV, which the sub-texture mode reads.
    pub sub_uv: Vec2,
    /// Multiplies the material's outline width.
    pub edge_scale: f32,
    pub blend: Blend,
    /// In a [`Model`](super::Model) the bones that have weight come first and differ; the rest are 0.
    pub bones: [u16; 4],
    /// In a [`Model`](super::Model) these add up to 1, or are all 0 if it has no bones.
    pub weights: [f32; 4],
}

impl Default for Vertex {
    fn default() -> Self {
        Self {
            position: Vec3::ZERO,
            normal: Vec3::Y,
            uv: Vec2::ZERO,
            sub_uv: Vec2::ZERO,
            edge_scale: 1.0,
            blend: Blend::Linear,
            bones: [0; 4],
            weights: [1.0, 0.0, 0.0, 0.0],
        }
    }
}

/// How a vertex combines its bones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blend {
    /// BDEF1, BDEF2 and BDEF4.
    Linear,
    /// SDEF, with an index into the model's `sdefs`.
    Spherical(u32),
    /// QDEF.
    DualQuaternion,
}

/// The centre that an SDEF vertex turns about, and a reference point on each of its two bones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sdef {
    pub centre: Vec3,
    pub references: [Vec3; 2],
}
