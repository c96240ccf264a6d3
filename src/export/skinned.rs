//! Skinned vertices, read back from whichever strategy made them.

use std::sync::Arc;

use crate::Result;
use crate::gpu::{self, Barrier, Buffer, Commands, Frames, Gpu, Memory, PassTime, Slice, Ticket, Use};
use crate::render::Strategy;
use crate::render::cache::{Cache, Identity};
use crate::render::skinning::{GpuSkin, Skinner, Workspace};
use crate::skin::{Deformation, SkinnedVertex};
use crate::snapshot::Figure;

/// Skins on the GPU as a frame would, without drawing.
pub struct VertexReader {
    frames: Frames,
    skinner: Skinner,
    skins: Cache<Identity<Figure>, (GpuSkin, Workspace)>,
}

impl VertexReader {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { frames: Frames::new(gpu)?, skinner: Skinner::new(gpu)?, skins: Cache::default() })
    }

    /// Skins all of `poses` together, and returns the vertices of those that are `wanted`, each in skinning order.
    pub fn read(
        &mut self,
        figure: &Arc<Figure>,
        strategy: Strategy,
        poses: &[Deformation],
        wanted: &[usize],
    ) -> Result<Vec<Vec<SkinnedVertex>>> {
        let (ticket, (readback, bytes)) = self.skin(figure, strategy, poses, 1, |commands, skinned| {
            let bytes = skinned.size() / poses.len() as u64;
            let readback =
                Buffer::new(commands.gpu(), "skinned readback", wanted.len() as u64 * bytes, Memory::Readback)?;
            for (place, &instance) in wanted.iter().enumerate() {
                commands.copy_buffer(skinned.nth(instance, bytes), readback.slice().nth(place, bytes));
            }
            commands.barrier(&[Barrier::buffers(Use::TransferWrite, Use::HostRead)]);
            Ok((readback, bytes as usize))
        })?;
        let instances = readback.read(ticket)?.chunks_exact(bytes).take(wanted.len());
        Ok(instances.map(|bytes| bytemuck::cast_slice(bytes)[..figure.skin.vertices.len()].to_vec()).collect())
    }

    /// Uploads `poses` once and skins them `repeats` times. Returns the passes "upload" and "skin".
    pub fn time(
        &mut self,
        figure: &Arc<Figure>,
        strategy: Strategy,
        poses: &[Deformation],
        repeats: usize,
    ) -> Result<Vec<PassTime>> {
        self.frames.finished_times()?;
        self.skin(figure, strategy, poses, repeats, |_, _| Ok(()))?;
        Ok(self.frames.finished_times()?)
    }

    fn skin<T>(
        &mut self,
        figure: &Arc<Figure>,
        strategy: Strategy,
        poses: &[Deformation],
        repeats: usize,
        then: impl FnOnce(&mut Commands, Slice) -> gpu::Result<T>,
    ) -> gpu::Result<(Ticket, T)> {
        self.skins.sweep();
        let mut commands = self.frames.begin()?;
        let strategy = strategy.resolve(commands.gpu().adapter());
        // Before the upload, which would stay in the cache without ever being submitted.
        strategy.check(commands.gpu().adapter(), figure)?;
        let (skin, workspace) = self
            .skins
            .get_or_make(Identity::of(figure), || Ok((GpuSkin::new(&mut commands, figure)?, Workspace::default())))?;
        let poses = commands.pass(c"upload", |commands| {
            self.skinner.upload(commands, (figure, skin, workspace), strategy, poses.iter())
        })?;
        let mut skin_once = || self.skinner.skin(&mut commands, (skin, workspace), &poses);
        let skinned = (1..repeats).try_fold(skin_once()?, |_, _| skin_once())?;
        let result = then(&mut commands, skinned)?;
        Ok((commands.submit()?, result))
    }
}
