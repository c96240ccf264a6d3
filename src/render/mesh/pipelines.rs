//! The pipelines that draw models, each made when first needed.

use crate::gpu::{Binding, Blend, Depth, Error, Format, Gpu, GraphicsDesc, Pipeline, Result};
use crate::render::cache::Cache;
use crate::render::material::{HAS_ALPHA, HAS_TEXTURE, Material};
use crate::render::skinning::{self, Strategy};
use crate::render::targets::StageFormats;
use crate::render::{shaders, shadow};

pub const SHADOW_BINDING: u32 = 1;
pub const MATERIAL_BINDING: u32 = 2;
pub const SURFACE_BINDING: u32 = 6;
pub const SKIN_BINDING: u32 = 9;
/// Colour, then depth.
pub const DATA_FORMATS: [Format; 2] = [Format::R32G32B32A32_UINT, Format::D32_SFLOAT];

/// The frame and the shadow map; a material and its three textures; what shatter pulls; what skinning reads.
const BINDINGS: [Binding; 18] = {
    use Binding::{Storage, Texture, Uniform};
    let mut bindings = [Storage; 18];
    let (own, skinning) = bindings.split_at_mut(SKIN_BINDING as usize);
    own.copy_from_slice(&[Uniform, Texture, Uniform, Texture, Texture, Texture, Storage, Storage, Storage]);
    skinning.copy_from_slice(skinning::BINDINGS.split_at(9).0);
    bindings
};

/// The `PASS` of `shaders/include/mesh.glsl`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Surface,
    Outline,
    GroundShadow,
    ShadowMap,
    Data,
    Wire,
}

/// How triangles come to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Geometry {
    Plain(Strategy),
    /// By the geometry stage.
    Shattered(Strategy),
    /// Shattered by the vertex stage.
    Pulled,
}

pub struct Pipelines {
    formats: StageFormats,
    made: Cache<(Kind, Geometry, u32, Blend), Pipeline>,
}

impl Pipelines {
    pub fn new(formats: StageFormats) -> Self {
        Self { formats, made: Cache::default() }
    }

    pub fn get(&mut self, gpu: &Gpu, kind: Kind, geometry: Geometry, material: &Material) -> Result<&Pipeline> {
        let has_alpha = material.features & HAS_ALPHA != 0;
        let (features, blends) = match kind {
            Kind::Surface => (material.features, has_alpha),
            Kind::Outline => (0, material.edge.w < 1.0),
            Kind::GroundShadow | Kind::Wire => (0, true),
            Kind::ShadowMap | Kind::Data => {
                (if has_alpha { material.features & (HAS_ALPHA | HAS_TEXTURE) } else { 0 }, false)
            }
        };
        let blend = if blends { Blend::Over } else { Blend::Replace };
        let make = || {
            if kind == Kind::Wire && !gpu.adapter().wireframe {
                return Err(Error::Unsupported("this GPU cannot draw wireframes".into()));
            }
            let (fragment, target) = match kind {
                Kind::ShadowMap => (
                    &shaders::MESH_FRAG_DEPTH,
                    GraphicsDesc { depth_format: shadow::FORMAT, ..GraphicsDesc::default() },
                ),
                Kind::Data => {
                    let desc = GraphicsDesc {
                        colour_formats: &DATA_FORMATS[..1],
                        depth_format: DATA_FORMATS[1],
                        ..GraphicsDesc::default()
                    };
                    (&shaders::MESH_FRAG_DATA, desc)
                }
                _ => (&shaders::MESH_FRAG_COLOUR, self.formats.desc()),
            };
            let (stages, vertex_buffers): (&[_], _) = match geometry {
                Geometry::Plain(strategy) => (&[strategy.mesh_shader(), fragment], strategy.vertex_buffers()),
                Geometry::Shattered(strategy) => {
                    (&[strategy.mesh_shader(), &shaders::SHATTER_GEOM, fragment], strategy.vertex_buffers())
                }
                Geometry::Pulled => (&[&shaders::SHATTER_VERT, fragment], &[][..]),
            };
            let desc = GraphicsDesc {
                // Depth alone is drawn fastest with no fragment shader.
                shaders: &stages[..stages.len() - usize::from(kind == Kind::ShadowMap && !has_alpha)],
                constants: &[kind as u32, features, Strategy::uniform_bones(gpu.adapter())],
                bindings: &BINDINGS,
                vertex_buffers,
                wireframe: kind == Kind::Wire,
                blend,
                depth: match kind {
                    Kind::GroundShadow => Depth::TestOnce,
                    Kind::Wire => Depth::Test,
                    _ => Depth::TestAndWrite,
                },
                ..target
            };
            Pipeline::graphics(gpu, &desc)
        };
        self.made.get_or_make((kind, geometry, features, blend), make).map(|pipeline| &*pipeline)
    }
}
