//! One instant of a scene as plain data: all that the renderer is told.

mod crowd;
mod crowd_mesh;
mod effects;
mod figure;
mod view;

use std::sync::Arc;

use glam::{Affine3A, Vec4};

pub use crowd::{BakedBone, Crowd, CrowdRaster, Member, Troupe};
pub use crowd_mesh::{CrowdMesh, CrowdVertex, LEVELS, Level, MESHLET_LANES, MeshletLane};
pub use effects::{Burst, Julia, JuliaLook, ShapeInstance, Shatter, ShatterLook};
pub use figure::{Figure, Maps};
pub use view::View;

use crate::model::{Bounds, Camera, Light, Rigid, SelfShadow, Shading};
use crate::skin::Deformation;

#[derive(Clone, Default)]
pub struct Snapshot {
    pub frame: f64,
    pub camera: Camera,
    pub light: Light,
    pub self_shadow: SelfShadow,
    pub ground_shadow: bool,
    /// With premultiplied alpha.
    pub background: Vec4,
    pub dancers: Vec<Dancer>,
    pub crowds: Vec<Arc<Crowd>>,
    pub julia: Option<Julia>,
    pub bursts: Vec<Burst>,
    pub shapes: Vec<ShapeInstance>,
    pub wireframe: bool,
}

impl Snapshot {
    /// A light at the horizon or below casts none.
    pub fn has_ground_shadow(&self) -> bool {
        self.ground_shadow && self.light.direction.normalize_or_zero().y < -0.02
    }
}

/// One model, posed. Stages and props are dancers too.
#[derive(Clone)]
pub struct Dancer {
    pub figure: Arc<Figure>,
    pub visible: bool,
    /// Turns, moves and scales evenly.
    pub world_from_model: Affine3A,
    pub model_from_bone: Vec<Rigid>,
    pub deformation: Deformation,
    /// For each material.
    pub shadings: Vec<Shading>,
    /// What morphs add to which of the file's vertices: to the UV (`xy`) and the sub-texture's UV (`zw`).
    pub uv_offsets: Vec<(u32, Vec4)>,
    /// In world space, morphs and shatter aside.
    pub bounds: Bounds,
    /// A stage is drawn before the rest, and casts no ground shadow.
    pub is_scenery: bool,
    pub shatter: Option<Shatter>,
}

impl Dancer {
    /// At rest, at the origin.
    pub fn new(figure: &Arc<Figure>) -> Self {
        let mut dancer = Self {
            figure: figure.clone(),
            visible: true,
            world_from_model: Affine3A::IDENTITY,
            model_from_bone: figure.model.rest_bones(),
            deformation: Deformation::default(),
            shadings: figure.model.materials.iter().map(|material| Shading::untinted(material.colours)).collect(),
            uv_offsets: Vec::new(),
            bounds: Bounds::default(),
            is_scenery: false,
            shatter: None,
        };
        dancer.deform(&vec![0.0; figure.model.morphs.len()]);
        dancer
    }

    /// Brings the palette and the bounds up to date with the bones and the placement.
    pub fn deform(&mut self, morph_weights: &[f32]) {
        let skin = &self.figure.skin;
        skin.deform(&self.model_from_bone, morph_weights, &mut self.deformation);
        self.bounds =
            skin.posed_boxes(&self.deformation.palette).collect::<Bounds>().transformed(&self.world_from_model);
    }

    pub fn world_from_bone(&self, bone: usize) -> Affine3A {
        self.world_from_model * self.model_from_bone[bone].affine()
    }
}
