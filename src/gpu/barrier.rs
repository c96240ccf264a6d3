//! Barriers as "from this use to that use". One table says what each use means to Vulkan.

use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stages};

use super::Image;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// Before a resource's first use.
    Nothing,
    HostRead,
    TransferRead,
    TransferWrite,
    /// Sampled, or read as a buffer.
    ComputeRead,
    /// Written, and perhaps read, as storage.
    ComputeWrite,
    IndirectRead,
    /// As indices, attributes, or anything that a vertex shader reads.
    VertexRead,
    VertexWrite,
    FragmentRead,
    /// Read by whichever stage wants it.
    AnyRead,
    /// Drawn to or blended.
    ColourTarget,
    DepthTarget,
    Present,
}

impl Use {
    fn meaning(self) -> (Stages, Access, Layout) {
        let vertex = Stages::VERTEX_INPUT | Stages::VERTEX_SHADER;
        let vertex_reads = Access::INDEX_READ | Access::VERTEX_ATTRIBUTE_READ | Access::SHADER_READ;
        match self {
            Self::Nothing => (Stages::NONE, Access::NONE, Layout::UNDEFINED),
            Self::HostRead => (Stages::HOST, Access::HOST_READ, Layout::GENERAL),
            Self::TransferRead => (Stages::ALL_TRANSFER, Access::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL),
            Self::TransferWrite => (Stages::ALL_TRANSFER, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL),
            Self::ComputeRead => (Stages::COMPUTE_SHADER, Access::SHADER_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
            Self::ComputeWrite => (Stages::COMPUTE_SHADER, Access::SHADER_READ | Access::SHADER_WRITE, Layout::GENERAL),
            Self::IndirectRead => (Stages::DRAW_INDIRECT, Access::INDIRECT_COMMAND_READ, Layout::UNDEFINED),
            Self::VertexRead => (vertex, vertex_reads, Layout::SHADER_READ_ONLY_OPTIMAL),
            Self::VertexWrite => (Stages::VERTEX_SHADER, Access::SHADER_WRITE, Layout::GENERAL),
            Self::FragmentRead => (Stages::FRAGMENT_SHADER, Access::SHADER_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
            Self::AnyRead => (Stages::ALL_COMMANDS, Access::MEMORY_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
            Self::ColourTarget => (
                Stages::COLOR_ATTACHMENT_OUTPUT,
                Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE,
                Layout::COLOR_ATTACHMENT_OPTIMAL,
            ),
            Self::DepthTarget => (
                Stages::EARLY_FRAGMENT_TESTS | Stages::LATE_FRAGMENT_TESTS,
                Access::DEPTH_STENCIL_ATTACHMENT_READ | Access::DEPTH_STENCIL_ATTACHMENT_WRITE,
                Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
            ),
            // The semaphores around presenting are tied to the transfer stage, where the window is written.
            Self::Present => (Stages::ALL_TRANSFER, Access::NONE, Layout::PRESENT_SRC_KHR),
        }
    }

    pub(super) fn layout(self) -> Layout {
        self.meaning().2
    }
}

#[derive(Clone, Copy)]
pub struct Barrier {
    from: Use,
    to: Use,
    pub(super) image: Option<(vk::Image, vk::ImageSubresourceRange)>,
    keeps_content: bool,
}

impl Barrier {
    /// For all buffers at once: GPUs flush whole caches, so naming one buys nothing.
    pub fn buffers(from: Use, to: Use) -> Self {
        Self { from, to, image: None, keeps_content: true }
    }

    pub fn image(image: &Image, from: Use, to: Use) -> Self {
        Self { image: Some((image.handle.raw, image.range)), ..Self::buffers(from, to) }
    }

    /// Still waits for the earlier use, but lets the content go, so the image may be in any layout or new.
    pub fn discarding(self) -> Self {
        Self { keeps_content: false, ..self }
    }

    /// Discards the content unless it is to be loaded.
    pub fn for_load(self, load: super::Load) -> Self {
        Self { keeps_content: load == super::Load::Keep, ..self }
    }

    pub(super) fn for_memory(&self) -> vk::MemoryBarrier2<'static> {
        let ((src_stage_mask, src_access_mask, _), (dst_stage_mask, dst_access_mask, _)) =
            (self.from.meaning(), self.to.meaning());
        vk::MemoryBarrier2 { src_stage_mask, src_access_mask, dst_stage_mask, dst_access_mask, ..Default::default() }
    }

    pub(super) fn for_image(&self) -> Option<vk::ImageMemoryBarrier2<'static>> {
        let ((image, range), memory) = (self.image?, self.for_memory());
        let barrier = vk::ImageMemoryBarrier2::default()
            .src_stage_mask(memory.src_stage_mask)
            .src_access_mask(memory.src_access_mask)
            .dst_stage_mask(memory.dst_stage_mask)
            .dst_access_mask(memory.dst_access_mask)
            .old_layout(if self.keeps_content { self.from.layout() } else { Layout::UNDEFINED })
            .new_layout(self.to.layout());
        Some(barrier.image(image).subresource_range(range))
    }
}
