//! Draws what egui has tessellated.

use std::collections::HashMap;

use egui::epaint::{ImageData, Primitive, Vertex};
use egui::{ClippedPrimitive, ColorImage, TextureId, TexturesDelta};
use glam::Vec2;

use crate::gpu::{
    Area, Attachments, Binding, Blend, Commands, Format, Gpu, GraphicsDesc, Image, ImageDesc, ImageUsage, Load,
    Pipeline, Resource, Result, Sampler, Sampling, Size, VertexLayout,
};
use crate::render::{COLOUR, shaders};

const VERTICES: VertexLayout = VertexLayout {
    stride: size_of::<Vertex>() as u32,
    attributes: &[(Format::R32G32_SFLOAT, 0), (Format::R32G32_SFLOAT, 8), (Format::R8G8B8A8_UNORM, 16)],
};

/// The panel as it is laid out for one frame.
pub struct Layout {
    pub meshes: Vec<ClippedPrimitive>,
    /// Pixels for each of egui's points.
    pub scale: f32,
    /// The pixels that it takes from the window's right and bottom.
    pub covered: Size,
}

pub struct Painter {
    pipeline: Pipeline,
    sampler: Sampler,
    /// Each with its copy on the GPU, which is made anew after a change. Changes are a few glyphs now and then.
    textures: HashMap<TextureId, (ColorImage, Option<Image>)>,
}

impl Painter {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let desc = GraphicsDesc {
            shaders: &[&shaders::UI_VERT, &shaders::UI_FRAG],
            bindings: &[Binding::Texture],
            vertex_buffers: &[VERTICES],
            colour_formats: &[COLOUR],
            blend: Blend::Over,
            ..GraphicsDesc::default()
        };
        Ok(Self {
            pipeline: Pipeline::graphics(gpu, &desc)?,
            sampler: Sampler::new(gpu, Sampling::Smooth)?,
            textures: HashMap::new(),
        })
    }

    pub fn update(&mut self, changes: &mut TexturesDelta) {
        for (id, change) in
            changes.set.drain().flat_map(|(id, changes)| changes.into_iter().map(move |change| (id, change)))
        {
            let (ImageData::Color(patch), (pixels, copy)) = (change.image, self.textures.entry(id).or_default());
            *copy = None;
            let Some([x, y]) = change.pos else {
                *pixels = ColorImage::clone(&patch);
                continue;
            };
            for (row, patch_row) in
                pixels.pixels.chunks_mut(pixels.size[0]).skip(y).zip(patch.pixels.chunks(patch.width().max(1)))
            {
                row[x..][..patch_row.len()].copy_from_slice(patch_row);
            }
        }
        changes.free.drain().for_each(|id| drop(self.textures.remove(&id)));
    }

    /// Over `target`.
    pub fn record(&mut self, commands: &mut Commands, target: &Image, layout: &Layout) -> Result<()> {
        let (meshes, scale) = (&layout.meshes, layout.scale);
        for (pixels, copy) in self.textures.values_mut().filter(|(_, copy)| copy.is_none()) {
            let usage = ImageUsage::SAMPLED | ImageUsage::TRANSFER_SRC | ImageUsage::TRANSFER_DST;
            let image = Image::new(
                commands.gpu(),
                "panel atlas",
                ImageDesc::new(Size::from(pixels.size.map(|side| side as u32)), COLOUR, usage),
            )?;
            commands.fill_image(copy.insert(image), bytemuck::cast_slice(&pixels.pixels))?;
        }
        commands.render(Attachments { colour: Some(target), load: Load::Keep, ..Attachments::default() }, |commands| {
            commands.use_pipeline(&self.pipeline);
            commands.push(&(2.0 * scale / target.size().as_vec2()));
            for ClippedPrimitive { clip_rect, primitive } in meshes {
                let Primitive::Mesh(mesh) = primitive else { continue };
                let Some((_, Some(atlas))) = self.textures.get(&mesh.texture_id) else { continue };
                let [low, high] = [clip_rect.min, clip_rect.max]
                    .map(|at| (Vec2::new(at.x, at.y) * scale).round().as_uvec2().min(target.size()));
                let (vertices, indices) = (commands.upload(&mesh.vertices)?, commands.upload(&mesh.indices)?);
                commands.set_scissor(Area { origin: low, size: high.saturating_sub(low) });
                commands.bind(0, &[Resource::Texture(atlas, &self.sampler)]);
                commands.bind_vertices([vertices]);
                commands.bind_indices(indices);
                commands.draw_indexed(0..mesh.indices.len() as u32, 0);
            }
            Ok(())
        })
    }
}
