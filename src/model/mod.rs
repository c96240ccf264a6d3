//! Models and motions as plain data, in MMD's left-handed space and units (a dancer is about 20 tall).
//!
//! Every file format is lifted to the shape of PMX, so nothing later knows which one it came from.

mod body;
mod bone;
mod geometry;
pub mod limits;
mod material;
mod morph;
mod motion;
mod repair;
mod vertex;

pub use body::{Body, BodyMode, Joint, Solid};
pub use bone::{Append, Bone, Ik, IkLink};
pub use geometry::{Bounds, Rigid, random, rotation_from_angles};
pub use material::{Material, MaterialColours, Shading, SphereMode, Texture, Toon};
pub use morph::{BoneOffset, Impulse, MaterialOffset, Morph, MorphKind};
pub use motion::{
    BoneKey, Camera, CameraKey, Curve, FRAMES_PER_SECOND, Key, Light, Motion, SelfShadow, Track, TrackName,
};
pub use vertex::{Blend, Sdef, Vertex};

/// A model as a reader found it: its indices may point anywhere and its numbers may be anything.
#[derive(Clone, Debug, Default)]
pub struct ModelData {
    pub name: String,
    pub vertices: Vec<Vertex>,
    /// The parameters that [`Blend::Spherical`] points to.
    pub sdefs: Vec<Sdef>,
    /// Three for each triangle, clockwise seen from the front.
    pub indices: Vec<u32>,
    /// In drawing order.
    pub materials: Vec<Material>,
    /// Texture file names as the model spells them.
    pub textures: Vec<String>,
    pub bones: Vec<Bone>,
    pub iks: Vec<Ik>,
    pub morphs: Vec<Morph>,
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
}

/// A model whose indices are all in range, whose numbers are finite, and whose bones and morphs form no loops.
#[derive(Clone, Debug)]
pub struct Model(ModelData);

impl Model {
    /// Mends what is wrong in `data`, and adds a line to `warnings` for each kind of fault.
    pub fn new(mut data: ModelData, warnings: &mut Vec<String>) -> Self {
        repair::repair(&mut data, warnings);
        Self(data)
    }

    /// The first bone of that name.
    pub fn bone_named(&self, name: &str) -> Option<usize> {
        self.bones.iter().position(|bone| bone.name == name)
    }

    /// Under its Japanese or its English name, as [`is_called`] matches them.
    pub fn has_bone(&self, name: &str) -> bool {
        self.bones.iter().any(|bone| is_called(&bone.name, name) || is_called(&bone.english_name, name))
    }

    /// Likewise.
    pub fn has_morph(&self, name: &str) -> bool {
        self.morphs.iter().any(|morph| is_called(&morph.name, name) || is_called(&morph.english_name, name))
    }

    /// `bone`, its parent, and so on up to a root.
    pub fn lineage(&self, bone: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(bone), |&bone| self.bones[bone].parent)
    }

    /// From the bone's parent to the bone, at rest.
    pub fn rest_offset(&self, bone: usize) -> glam::Vec3A {
        let Bone { position, parent, .. } = self.bones[bone];
        (position - parent.map_or(glam::Vec3::ZERO, |parent| self.bones[parent].position)).into()
    }

    /// Each bone's place in model space, at rest.
    pub fn rest_bones(&self) -> Vec<Rigid> {
        self.bones.iter().map(|bone| Rigid::new(glam::Quat::IDENTITY, bone.position)).collect()
    }

    /// Tells a dancer from a stage or a prop.
    pub fn is_character(&self) -> bool {
        self.bone_named("上半身").is_some() || !self.iks.is_empty()
    }
}

/// Whether a user who types `typed` means the name that a file stores.
pub fn is_called(stored: &str, typed: &str) -> bool {
    !typed.is_empty() && stored.trim().eq_ignore_ascii_case(typed)
}

impl std::ops::Deref for Model {
    type Target = ModelData;

    fn deref(&self) -> &ModelData {
        &self.0
    }
}
