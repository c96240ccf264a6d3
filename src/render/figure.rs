//! A figure's copy on the GPU.

use bytemuck::{Pod, Zeroable};
use glam::Vec4;

use super::skinning::GpuSkin;
use super::targets::COLOUR;
use crate::gpu::{Barrier, Buffer, Commands, Image, ImageDesc, ImageUsage, Result, Size, Slice, Use};
use crate::model::Texture;
use crate::snapshot::Figure;

/// The part of a vertex that skinning leaves alone.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct SurfaceVertex {
    pub uvs: Vec4,
    /// In `x`.
    pub edge_scale: Vec4,
}

pub struct GpuFigure {
    pub skin: GpuSkin,
    /// Into the vertices in skinning order.
    pub indices: Buffer,
    pub textures: Vec<Image>,
    surface: Buffer,
    /// For UV morphs to start from.
    rest_surface: Vec<SurfaceVertex>,
}

impl GpuFigure {
    pub fn new(commands: &mut Commands, figure: &Figure) -> Result<Self> {
        commands.pass(c"upload model", |commands| {
            let (model, slots) = (&figure.model, &figure.skin.slot_of_vertex);
            let mut surface = vec![SurfaceVertex::default(); slots.len()];
            for (vertex, &slot) in model.vertices.iter().zip(slots) {
                let uvs = Vec4::from((vertex.uv, vertex.sub_uv));
                surface[slot as usize] = SurfaceVertex { uvs, edge_scale: Vec4::splat(vertex.edge_scale) };
            }
            let indices: Vec<u32> = model.indices.iter().map(|&index| slots[index as usize]).collect();
            let texture = |(index, texture): (usize, &std::sync::Arc<Texture>)| {
                upload_texture(commands, &format!("{} texture {index}", model.name), texture)
            };
            let copy = Self {
                textures: figure.textures.iter().enumerate().map(texture).collect::<Result<_>>()?,
                indices: commands.create_buffer(&format!("{} indices", model.name), &indices)?,
                surface: commands.create_buffer(&format!("{} UVs", model.name), &surface)?,
                skin: GpuSkin::new(commands, figure)?,
                rest_surface: surface,
            };
            commands.barrier(&[Barrier::buffers(Use::TransferWrite, Use::AnyRead)]);
            Ok(copy)
        })
    }

    /// The UVs with `offsets` added. UV morphs are rare and small, so the CPU does this.
    pub fn surface(
        &self,
        commands: &mut Commands,
        figure: &Figure,
        offsets: &[(u32, Vec4)],
        scratch: &mut Vec<SurfaceVertex>,
    ) -> Result<Slice> {
        if offsets.is_empty() {
            return Ok(self.surface.slice());
        }
        scratch.clone_from(&self.rest_surface);
        offsets
            .iter()
            .for_each(|&(vertex, offset)| scratch[figure.skin.slot_of_vertex[vertex as usize] as usize].uvs += offset);
        commands.upload(scratch)
    }
}

pub fn upload_texture(commands: &mut Commands, name: &str, texture: &Texture) -> Result<Image> {
    let usage = ImageUsage::SAMPLED | ImageUsage::TRANSFER_SRC | ImageUsage::TRANSFER_DST;
    let desc = ImageDesc { mipmapped: true, ..ImageDesc::new(Size::new(texture.width, texture.height), COLOUR, usage) };
    let image = Image::new(commands.gpu(), name, desc)?;
    commands.fill_image(&image, &texture.pixels)?;
    Ok(image)
}
