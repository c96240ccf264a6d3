//! Recording draws. The `unsafe` here rests on the same facts as in `commands`.

use std::ops::Range;

use ash::vk;
use glam::Vec4;

use super::{Commands, Cull, Image, Size, Slice, Use, extent};

/// What a colour attachment holds when drawing starts.
#[derive(Clone, Copy, Debug, Default)]
pub enum Load {
    /// Every pixel will be drawn.
    #[default]
    Anything,
    Keep,
    Clear(Vec4),
}

/// A rectangle of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    pub origin: Size,
    pub size: Size,
}

impl Area {
    pub fn whole(size: Size) -> Self {
        Self { origin: Size::ZERO, size }
    }

    fn rect(self) -> vk::Rect2D {
        vk::Rect2D {
            offset: vk::Offset2D { x: self.origin.x as i32, y: self.origin.y as i32 },
            extent: extent(self.size),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Attachments<'a> {
    /// Up to four.
    pub colours: &'a [&'a Image],
    pub load: Load,
    /// Where the first colour image is averaged to. Its own samples are then not kept.
    pub resolve: Option<&'a Image>,
    /// Cleared to the far plane, and kept only if there is no colour.
    pub depth: Option<&'a Image>,
    /// The only part that is touched. By default all.
    pub area: Option<Area>,
}

impl Commands<'_> {
    /// Draws into `attachments`, with a viewport over all of them and no culling to begin with.
    pub fn render<T>(&mut self, attachments: Attachments, body: impl FnOnce(&mut Self) -> T) -> T {
        let Attachments { colours, load, resolve, depth, area } = attachments;
        let store = |keeps: bool| if keeps { vk::AttachmentStoreOp::STORE } else { vk::AttachmentStoreOp::DONT_CARE };
        let (load_op, clear) = match load {
            Load::Anything => (vk::AttachmentLoadOp::DONT_CARE, Vec4::ZERO),
            Load::Keep => (vk::AttachmentLoadOp::LOAD, Vec4::ZERO),
            Load::Clear(colour) => (vk::AttachmentLoadOp::CLEAR, colour),
        };
        let mut colour_infos = [vk::RenderingAttachmentInfo::default()
            .image_layout(Use::ColourTarget.layout())
            .load_op(load_op)
            .store_op(store(resolve.is_none()))
            .clear_value(vk::ClearValue { color: vk::ClearColorValue { float32: clear.into() } });
            4];
        colour_infos.iter_mut().zip(colours).for_each(|(info, image)| info.image_view = image.view.raw);
        if let Some(resolve) = resolve {
            let averaged = colour_infos[0].resolve_mode(vk::ResolveModeFlags::AVERAGE);
            colour_infos[0] =
                averaged.resolve_image_view(resolve.view.raw).resolve_image_layout(Use::ColourTarget.layout());
        }
        let depth_info = vk::RenderingAttachmentInfo::default()
            .image_view(depth.map_or(vk::ImageView::null(), |image| image.view.raw))
            .image_layout(Use::DepthTarget.layout())
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .store_op(store(colours.is_empty()));

        let whole = Area::whole(colours.first().copied().or(depth).map_or(Size::ONE, Image::size));
        let area = area.unwrap_or(whole);
        let mut info = vk::RenderingInfo::default()
            .render_area(area.rect())
            .layer_count(1)
            .color_attachments(&colour_infos[..colours.len()]);
        if let Some(depth) = depth {
            info = info.depth_attachment(&depth_info);
            if depth.range.aspect_mask.contains(vk::ImageAspectFlags::STENCIL) {
                info = info.stencil_attachment(&depth_info);
            }
        }
        // SAFETY: see the top of the file.
        unsafe { self.device().cmd_begin_rendering(self.raw(), &info) };
        self.set_viewport(whole);
        self.set_scissor(area);
        self.set_cull(Cull::NONE);
        let result = body(self);
        // SAFETY: rendering was begun above.
        unsafe { self.device().cmd_end_rendering(self.raw()) };
        result
    }

    pub fn set_viewport(&mut self, area: Area) {
        let (origin, size) = (area.origin.as_vec2(), area.size.as_vec2());
        let viewport =
            vk::Viewport { x: origin.x, y: origin.y, width: size.x, height: size.y, min_depth: 0.0, max_depth: 1.0 };
        // SAFETY: see the top of the file.
        unsafe { self.device().cmd_set_viewport(self.raw(), 0, &[viewport]) };
    }

    pub fn set_scissor(&mut self, area: Area) {
        // SAFETY: see the top of the file.
        unsafe { self.device().cmd_set_scissor(self.raw(), 0, &[area.rect()]) };
    }

    pub fn set_cull(&mut self, cull: Cull) {
        // SAFETY: see the top of the file.
        unsafe { self.device().cmd_set_cull_mode(self.raw(), cull) };
    }

    pub fn bind_vertices<const N: usize>(&mut self, buffers: [Slice; N]) {
        // SAFETY: see the top of the file.
        unsafe {
            self.device().cmd_bind_vertex_buffers(self.raw(), 0, &buffers.map(|b| b.buffer), &buffers.map(|b| b.offset))
        };
    }

    /// 32-bit indices.
    pub fn bind_indices(&mut self, indices: Slice) {
        // SAFETY: see the top of the file.
        unsafe {
            self.device().cmd_bind_index_buffer(self.raw(), indices.buffer, indices.offset, vk::IndexType::UINT32)
        };
    }

    pub fn draw(&mut self, vertices: Range<u32>) {
        // SAFETY: see the top of the file.
        unsafe { self.device().cmd_draw(self.raw(), vertices.len() as u32, 1, vertices.start, 0) };
    }

    /// `base_vertex` is added to every index.
    pub fn draw_indexed(&mut self, indices: Range<u32>, base_vertex: u32) {
        // SAFETY: see the top of the file.
        unsafe {
            self.device().cmd_draw_indexed(self.raw(), indices.len() as u32, 1, indices.start, base_vertex as i32, 0)
        };
    }

    /// One draw, whose five arguments the GPU wrote.
    pub fn draw_indexed_indirect(&mut self, arguments: Slice) {
        // SAFETY: see the top of the file.
        unsafe { self.device().cmd_draw_indexed_indirect(self.raw(), arguments.buffer, arguments.offset, 1, 0) };
    }
}
