//! Clears only the tiles that the frame before drew on.
//!
//! A compute card has no fast clear: an H100 takes 1.2 ms to clear 1080p with 4x MSAA, three times what it takes to
//! draw a dancer there. Its compute side reads the same image in 0.02 ms, and so can say which tiles need clearing.

use crate::gpu::{
    Barrier, Binding, Buffer, Commands, Depth, Gpu, GraphicsDesc, Image, Load, Memory, Pipeline, Resource, Result,
    Sampler, Sampling, Shader, Size, Use,
};

use super::shaders;

const TILE: u32 = 16;
const ARGUMENT_BYTES: u64 = 16;

pub struct Eraser {
    /// The arguments of the draw, and then the tiles.
    list: Buffer,
    scan: Pipeline,
    erase: Pipeline,
    sampler: Sampler,
    size: Size,
    /// Whether the list holds all that is on the target. Until it does, the target is cleared whole.
    is_current: bool,
}

impl Eraser {
    /// `scan` includes `tiles.glsl`. `target` says what is drawn to.
    pub fn new(gpu: &Gpu, size: Size, scan: &Shader, target: GraphicsDesc) -> Result<Self> {
        let shaders = &[&shaders::ERASE_VERT, &shaders::ERASE_FRAG][..1 + target.colour_formats.len()];
        let bytes = ARGUMENT_BYTES + 4 * u64::from(((size + TILE - 1) / TILE).element_product());
        Ok(Self {
            list: Buffer::new(gpu, "dirty tiles", bytes, Memory::Device)?,
            scan: Pipeline::compute(
                gpu,
                scan,
                &[Binding::Texture, Binding::Storage, Binding::StorageImage],
                &[target.samples],
            )?,
            erase: Pipeline::graphics(
                gpu,
                &GraphicsDesc { shaders, bindings: &[Binding::Storage], depth: Depth::Erase, ..target },
            )?,
            sampler: Sampler::new(gpu, Sampling::Exact)?,
            size,
            is_current: false,
        })
    }

    /// How to load the target for the next frame. With [`Load::Keep`], call `erase` before drawing.
    pub fn begin(&mut self) -> Load {
        // A frame that fails half way leaves it false.
        if std::mem::take(&mut self.is_current) { Load::Keep } else { Load::Clear }
    }

    pub fn erase(&self, commands: &mut Commands) {
        commands.pass(c"erase", |commands| {
            commands.use_pipeline(&self.erase);
            commands.bind(0, &[(&self.list).into()]);
            commands.push(&(2.0 * TILE as f32 / self.size.as_vec2()));
            commands.draw_indirect(self.list.slice());
        });
    }

    /// Runs the scan over the finished `target`. `bind` adds what else that shader needs.
    pub fn scan(&mut self, commands: &mut Commands, target: &Image, bind: impl FnOnce(&mut Commands)) {
        commands.barrier(&[Barrier::buffers(Use::AnyRead, Use::TransferWrite)]);
        commands.fill_buffer(self.list.slice().part(0, ARGUMENT_BYTES), 0);
        commands.barrier(&[Barrier::buffers(Use::TransferWrite, Use::ComputeWrite)]);
        commands.use_pipeline(&self.scan);
        commands.bind(0, &[Resource::Texture(target, &self.sampler), (&self.list).into()]);
        bind(commands);
        commands.dispatch(self.size.x.div_ceil(TILE), self.size.y.div_ceil(TILE));
        commands.barrier(&[Barrier::buffers(Use::ComputeWrite, Use::AnyRead)]);
        self.is_current = true;
    }
}
