//! Explosions. No particle is stored: the vertex stage works each one out from its index.

use super::cache::Cache;
use super::figure::upload_texture;
use super::targets::StageFormats;
use super::{puffs, shaders};
use crate::gpu::{
    Barrier, Binding, Blend, Buffer, Commands, Depth, GraphicsDesc, Image, Pipeline, Resource, Result, Sampler,
    Sampling, Slice, Topology, Use,
};
use crate::snapshot::Burst;

/// Quads in the index buffer, and so in one draw.
const BATCH: u32 = 16_384;

pub struct ExplosionPass {
    formats: StageFormats,
    resources: Cache<(), Resources>,
}

struct Resources {
    pipeline: Pipeline,
    puffs: Image,
    sampler: Sampler,
    /// Only without a geometry stage. Indices let a quad's two triangles share corners.
    quad_indices: Option<Buffer>,
}

impl ExplosionPass {
    pub fn new(formats: StageFormats) -> Self {
        Self { formats, resources: Cache::default() }
    }

    pub fn prepare(&mut self, commands: &mut Commands, bursts: &[Burst]) -> Result<()> {
        if !bursts.is_empty() {
            self.resources.get_or_make((), || Resources::new(commands, self.formats))?;
        }
        Ok(())
    }

    pub fn draw(&self, commands: &mut Commands, frame: Slice, bursts: &[Burst]) -> Result<()> {
        let Some(resources) = self.resources.first().filter(|_| !bursts.is_empty()) else { return Ok(()) };
        commands.pass(c"explosions", |commands| {
            commands.use_pipeline(&resources.pipeline);
            commands.set_cull(crate::gpu::Cull::NONE);
            commands.bind(0, &[frame.into(), Resource::Texture(&resources.puffs, &resources.sampler)]);
            for burst in bursts {
                commands.push(burst);
                let Some(indices) = &resources.quad_indices else {
                    commands.draw(0..burst.particles);
                    continue;
                };
                commands.bind_indices(indices.slice());
                for first in (0..burst.particles).step_by(BATCH as usize) {
                    commands.draw_indexed(0..6 * BATCH.min(burst.particles - first), 4 * first);
                }
            }
        });
        Ok(())
    }
}

impl Resources {
    fn new(commands: &mut Commands, formats: StageFormats) -> Result<Self> {
        let gpu = commands.gpu();
        let (shaders, topology, quad_indices): (&[_], _, _) = if gpu.adapter().geometry_shader {
            (
                &[&shaders::EXPLOSION_VERT_POINTS, &shaders::EXPLOSION_GEOM, &shaders::EXPLOSION_FRAG],
                Topology::POINT_LIST,
                None,
            )
        } else {
            let indices: Vec<u32> =
                (0..BATCH).flat_map(|quad| [0, 1, 2, 1, 3, 2].map(|corner| 4 * quad + corner)).collect();
            let indices = commands.create_buffer("quad indices", &indices)?;
            commands.barrier(&[Barrier::buffers(Use::TransferWrite, Use::VertexRead)]);
            (&[&shaders::EXPLOSION_VERT_QUADS, &shaders::EXPLOSION_FRAG], Topology::TRIANGLE_LIST, Some(indices))
        };
        let bindings = &[Binding::Uniform, Binding::Texture];
        // Fire is hidden by what stands before it, but hides nothing from later particles.
        let desc =
            GraphicsDesc { shaders, topology, bindings, blend: Blend::Over, depth: Depth::Test, ..formats.desc() };
        Ok(Self {
            pipeline: Pipeline::graphics(gpu, &desc)?,
            puffs: upload_texture(commands, "fire and smoke", &puffs::texture())?,
            sampler: Sampler::new(gpu, Sampling::Smooth)?,
            quad_indices,
        })
    }
}
