//! Recording draws. The `unsafe` here rests on the same facts as in `commands`.

use std::ops::Range;

use ash::vk;

use super::{Commands, Cull, Image, Size, Slice, Use, extent};

/// What the attachments hold when drawing starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Load {
    /// Every pixel will be drawn.
    #[default]
    Anything,
    Keep,
    /// Zero: no colour, and the far plane.
    Clear,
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
    pub colour: Option<&'a Image>,
    pub depth: Option<&'a Image>,
    pub load: Load,
}

impl Commands<'_> {
    /// Draws into `attachments`, with a viewport over all of them and no culling to begin with.
    pub fn render<T>(&mut self, attachments: Attachments, body: impl FnOnce(&mut Self) -> T) -> T {
        let Attachments { colour, depth, load } = attachments;
        let load_op = match load {
            Load::Anything => vk::AttachmentLoadOp::DONT_CARE,
            Load::Keep => vk::AttachmentLoadOp::LOAD,
            Load::Clear => vk::AttachmentLoadOp::CLEAR,
        };
        let attachment = |image: &Image, usage: Use| {
            vk::RenderingAttachmentInfo::default()
                .image_view(image.view.raw)
                .image_layout(usage.layout())
                .load_op(load_op)
                .store_op(vk::AttachmentStoreOp::STORE)
        };
        let (colour_info, depth_info) = (
            colour.map(|image| attachment(image, Use::ColourTarget)),
            depth.map(|image| attachment(image, Use::DepthTarget)),
        );
        let whole = Area::whole(colour.or(depth).map_or(Size::ONE, Image::size));
        let mut info = vk::RenderingInfo::default()
            .render_area(whole.rect())
            .layer_count(1)
            .color_attachments(colour_info.as_slice());
        if let Some((depth, depth_info)) = depth.zip(depth_info.as_ref()) {
            info = info.depth_attachment(depth_info);
            if depth.range.aspect_mask.contains(vk::ImageAspectFlags::STENCIL) {
                info = info.stencil_attachment(depth_info);
            }
        }
        // SAFETY: see the top of the file.
        unsafe { self.device().cmd_begin_rendering(self.raw(), &info) };
        self.set_viewport(whole);
        self.set_scissor(whole);
        self.set_cull(Cull::NONE);
        self.is_rendering = true;
        let result = body(self);
        self.is_rendering = false;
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

    /// One draw, whose four arguments the GPU wrote.
    pub fn draw_indirect(&mut self, arguments: Slice) {
        // SAFETY: see the top of the file.
        unsafe { self.device().cmd_draw_indirect(self.raw(), arguments.buffer, arguments.offset, 1, 0) };
    }

    /// One draw, whose five arguments the GPU wrote.
    pub fn draw_indexed_indirect(&mut self, arguments: Slice) {
        // SAFETY: see the top of the file.
        unsafe { self.device().cmd_draw_indexed_indirect(self.raw(), arguments.buffer, arguments.offset, 1, 0) };
    }
}
