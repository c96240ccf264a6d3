//! Skinned vertices, read back from whichever strategy made them.

use crate::Result;
use crate::gpu::{Barrier, Buffer, Frames, Gpu, Memory, Use};
use crate::render::Strategy;
use crate::render::skinning::{GpuSkin, Skinner, Workspace};
use crate::skin::{Deformation, SkinnedVertex};
use crate::snapshot::Figure;

/// Skins one figure on the GPU.
pub struct VertexReader<'a> {
    figure: &'a Figure,
    frames: Frames,
    skinner: Skinner,
    skin: GpuSkin,
    workspace: Workspace,
}

impl<'a> VertexReader<'a> {
    pub fn new(gpu: &Gpu, figure: &'a Figure) -> Result<Self> {
        let mut frames = Frames::new(gpu)?;
        let mut commands = frames.begin()?;
        let skin = GpuSkin::new(&mut commands, figure)?;
        commands.submit()?;
        Ok(Self { figure, frames, skinner: Skinner::new(gpu)?, skin, workspace: Workspace::default() })
    }

    /// Skins all of `poses` together, and returns the vertices of those that are `wanted`, each in skinning order.
    pub fn read(
        &mut self,
        strategy: Strategy,
        poses: &[Deformation],
        wanted: &[usize],
    ) -> Result<Vec<Vec<SkinnedVertex>>> {
        let mut commands = self.frames.begin()?;
        let (gpu, bytes) = (commands.gpu(), self.skin.instance_bytes());
        let readback = Buffer::new(gpu, "skinned readback", wanted.len() as u64 * bytes, Memory::Readback)?;
        let poses = self.skinner.upload(
            &mut commands,
            (self.figure, &self.skin, &mut self.workspace),
            strategy.resolve(gpu.adapter()),
            poses.iter(),
        )?;
        let skinned = self.skinner.skin(&mut commands, (&self.skin, &mut self.workspace), &poses)?;
        for (place, &instance) in wanted.iter().enumerate() {
            commands.copy_buffer(skinned.nth(instance, bytes), readback.slice().nth(place, bytes));
        }
        commands.barrier(&[Barrier::buffers(Use::TransferWrite, Use::HostRead)]);
        let instances = readback.read(commands.submit()?)?.chunks_exact(bytes as usize).take(wanted.len());
        Ok(instances.map(|bytes| bytemuck::cast_slice(bytes)[..self.figure.skin.vertices.len()].to_vec()).collect())
    }

    /// Takes the reader apart, for a caller that records skinning itself.
    pub fn parts(&mut self) -> (&mut Frames, &mut Skinner, &GpuSkin, &mut Workspace) {
        (&mut self.frames, &mut self.skinner, &self.skin, &mut self.workspace)
    }
}
