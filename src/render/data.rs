//! Depth, normals and IDs beside the picture. One sample a pixel, since none of them may be averaged.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::cache::Cache;
use super::mesh::DATA_FORMATS;
use crate::gpu::{Attachments, Barrier, Commands, Image, ImageDesc, ImageUsage, Load, Result, Size, Slice, Use};
use crate::skin::SkinnedVertex;

/// What lies at a pixel's centre. All zero where nothing does.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct DataPixel {
    /// Along the view, in model units.
    pub depth: f32,
    packed_normal: u32,
    /// Counted from 1, in the scene's order.
    pub model: u32,
    /// Counted from 1, in the model's order.
    pub material: u32,
}

impl DataPixel {
    /// In world space, on the side that the camera sees.
    pub fn normal(&self) -> Vec3 {
        if self.model == 0 {
            Vec3::ZERO
        } else {
            SkinnedVertex { position: Vec3::ZERO, normal: self.packed_normal }.normal()
        }
    }
}

#[derive(Default)]
pub struct DataPass {
    images: Cache<Size, [Image; 2]>,
}

impl DataPass {
    pub fn record(
        &mut self,
        commands: &mut Commands,
        size: Size,
        output: Slice,
        draw: impl FnOnce(&mut Commands) -> Result<()>,
    ) -> Result<()> {
        let image = |name, format, usage| Image::new(commands.gpu(), name, ImageDesc::new(size, format, usage));
        let [data, depth] = &*self.images.only(size, || {
            let data = image("data", DATA_FORMATS[0], ImageUsage::COLOR_ATTACHMENT | ImageUsage::TRANSFER_SRC)?;
            Ok([data, image("data depth", DATA_FORMATS[1], ImageUsage::DEPTH_STENCIL_ATTACHMENT)?])
        })?;
        commands.pass(c"data", |commands| {
            commands.barrier(&[
                Barrier::image(data, Use::TransferRead, Use::ColourTarget).discarding(),
                Barrier::image(depth, Use::DepthTarget, Use::DepthTarget).discarding(),
            ]);
            commands.render(Attachments { colour: Some(data), depth: Some(depth), load: Load::Clear }, draw)?;
            super::encode::read_back(commands, (data, Use::ColourTarget), output);
            Ok(())
        })
    }
}
