//! A [`Skin`](crate::skin::Skin)'s copy on the GPU.

use bytemuck::{Pod, Zeroable};

use crate::gpu::{Barrier, Buffer, Commands, Result, Slice, Use};
use crate::skin::SkinnedVertex;
use crate::snapshot::Figure;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SkinSizes {
    pub vertices: u32,
    pub morphed_vertices: u32,
    pub words_per_block: u32,
    pub bone_stride: u32,
    pub morph_stride: u32,
}

pub struct GpuSkin {
    /// In the order of their bindings.
    buffers: [Buffer; 5],
    pub sizes: SkinSizes,
    pub kinds: u32,
}

impl GpuSkin {
    pub fn new(commands: &mut Commands, figure: &Figure) -> Result<Self> {
        let (skin, morphs) = (&figure.skin, &figure.skin.morph_table);
        let name = |part: &str| format!("{} {part}", figure.model.name);
        let buffers = [
            commands.create_buffer(&name("rest vertices"), &skin.vertices)?,
            commands.create_buffer(&name("SDEF points"), &skin.sdefs)?,
            commands.create_buffer(&name("morph sets"), &morphs.morph_sets)?,
            commands.create_buffer(&name("morph vertex sets"), &morphs.vertex_sets)?,
            commands.create_buffer(&name("morph offsets"), &morphs.offsets)?,
        ];
        commands.barrier(&[Barrier::buffers(Use::TransferWrite, Use::AnyRead)]);
        let sizes = SkinSizes {
            vertices: skin.vertices.len() as u32,
            morphed_vertices: morphs.morphed_vertices,
            words_per_block: morphs.words_per_block,
            bone_stride: Self::bone_stride(skin),
            morph_stride: 0,
        };
        Ok(Self { buffers, sizes, kinds: skin.kinds })
    }

    /// From one instance's palette to the next's. Four bones are 256 bytes, where any device can start a binding.
    pub fn bone_stride(skin: &crate::skin::Skin) -> u32 {
        (skin.palette_size() as u32).max(1).next_multiple_of(4)
    }

    /// From one instance's vertices to the next's. Whole cache lines are written fastest.
    pub fn vertex_stride(&self) -> u32 {
        self.sizes.vertices.max(1).next_multiple_of(32)
    }

    pub fn instance_bytes(&self) -> u64 {
        u64::from(self.vertex_stride()) * size_of::<SkinnedVertex>() as u64
    }

    /// The six bindings of `shaders/include/skinning.glsl`.
    pub fn bind(&self, commands: &mut Commands, first: u32, active_morphs: Slice) {
        let [vertices, sdefs, morph_sets, vertex_sets, offsets] = self.buffers.each_ref().map(Into::into);
        commands.bind(first, &[vertices, sdefs, morph_sets, vertex_sets, offsets, active_morphs.into()]);
    }
}
