//! Where the bones are, and what that means for a pipeline.

use serde::{Deserialize, Serialize};

use crate::gpu::{Adapter, Error, Format, Result, Shader, VertexLayout};
use crate::render::shaders;
use crate::skin::SkinBone;
use crate::snapshot::Figure;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    /// The fastest for the device: compute on a GPU, cpu on a software driver
    #[default]
    Auto,
    /// A storage buffer, read once in a compute pass whose output every later pass draws
    Compute,
    /// A storage buffer, read in the vertex stage
    Storage,
    /// A float image, fetched in the vertex stage
    Texture,
    /// A uniform buffer, which limits the number of bones
    Uniform,
    /// Each vertex carries its own bones, sent again every frame
    Attributes,
    /// SIMD and threads on the host
    Cpu,
}

const VEC4: Format = Format::R32G32B32A32_SFLOAT;
const BONE_ATTRIBUTES: [(Format, u32); 16] = {
    let (mut attributes, mut index) = ([(VEC4, 0); 16], 0);
    while index < 16 {
        attributes[index].1 = 16 * index as u32;
        index += 1;
    }
    attributes
};

impl Strategy {
    pub const ALL: [Self; 6] =
        [Self::Compute, Self::Storage, Self::Texture, Self::Uniform, Self::Attributes, Self::Cpu];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// What `auto` stands for on this device.
    pub fn resolve(self, adapter: &Adapter) -> Self {
        match self {
            Self::Auto if adapter.is_software() => Self::Cpu,
            Self::Auto => Self::Compute,
            chosen => chosen,
        }
    }

    pub fn skins_in_vertex_stage(self) -> bool {
        matches!(self, Self::Storage | Self::Texture | Self::Uniform | Self::Attributes)
    }

    pub fn uniform_bones(adapter: &Adapter) -> u32 {
        (adapter.limits.max_uniform_buffer_range / size_of::<SkinBone>() as u32).min(1 << 16) / 4 * 4
    }

    /// Fails if the figure does not fit this strategy on this device.
    pub fn check(self, adapter: &Adapter, figure: &Figure) -> Result<()> {
        let (bones, limit) = (figure.skin.palette_size(), Self::uniform_bones(adapter));
        if self == Self::Uniform && bones > limit as usize {
            let bytes = adapter.limits.max_uniform_buffer_range;
            return Err(Error::Unsupported(format!(
                "the model skins with {bones} bones, but this device's uniform buffers of {bytes} bytes hold only {limit}; \
                 use --skinning compute or storage"
            )));
        }
        Ok(())
    }

    pub fn mesh_shader(self) -> &'static Shader {
        match self {
            Self::Storage => &shaders::MESH_VERT_STORAGE,
            Self::Texture => &shaders::MESH_VERT_TEXTURE,
            Self::Uniform => &shaders::MESH_VERT_UNIFORM,
            Self::Attributes => &shaders::MESH_VERT_ATTRIBUTES,
            Self::Auto | Self::Compute | Self::Cpu => &shaders::MESH_VERT_SKINNED,
        }
    }

    pub(super) fn capture_shader(self) -> &'static Shader {
        match self {
            Self::Texture => &shaders::SKIN_CAPTURE_VERT_TEXTURE,
            Self::Uniform => &shaders::SKIN_CAPTURE_VERT_UNIFORM,
            Self::Attributes => &shaders::SKIN_CAPTURE_VERT_ATTRIBUTES,
            _ => &shaders::SKIN_CAPTURE_VERT_STORAGE,
        }
    }

    /// The attributes of both those shaders.
    pub fn vertex_buffers(self) -> &'static [VertexLayout] {
        match self {
            Self::Attributes => &[VertexLayout { stride: 256, attributes: &BONE_ATTRIBUTES }],
            Self::Storage | Self::Texture | Self::Uniform => &[],
            Self::Auto | Self::Compute | Self::Cpu => &[
                VertexLayout { stride: 16, attributes: &[(Format::R32G32B32_SFLOAT, 0), (Format::R16G16_SNORM, 12)] },
                VertexLayout { stride: 32, attributes: &[(VEC4, 0), (Format::R32_SFLOAT, 16)] },
            ],
        }
    }
}
