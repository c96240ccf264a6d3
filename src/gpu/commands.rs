//! Recording: passes, barriers, bindings, dispatches and copies. Drawing is in `rendering`.
//!
//! Every `unsafe` here rests on the same two facts. The command buffer is recording and belongs to this thread, and
//! whatever it names is destroyed only after the submission has finished.

use std::ffi::CStr;

use ash::vk;
use bytemuck::Pod;

use super::frames::Slot;
use super::pipeline::{Interface, PUSH_CONSTANT_BYTES};
use super::{
    Barrier, Binding, Buffer, Error, Gpu, Image, Memory, Pipeline, Result, Sampler, Size, Slice, Ticket, Use, during,
    extent,
};

/// The most barriers or descriptors in one call, so that none allocates.
const MOST: usize = 16;

#[derive(Clone, Copy)]
pub enum Resource<'a> {
    Buffer(Slice),
    Texture(&'a Image, &'a Sampler),
    StorageImage(&'a Image),
}

impl From<Slice> for Resource<'_> {
    fn from(slice: Slice) -> Self {
        Self::Buffer(slice)
    }
}

impl From<&Buffer> for Resource<'_> {
    fn from(buffer: &Buffer) -> Self {
        Self::Buffer(buffer.slice())
    }
}

/// A command buffer being recorded.
pub struct Commands<'a> {
    pub(super) gpu: &'a Gpu,
    slot: &'a mut Slot,
    abandoned: &'a mut u64,
    /// Among the device's recordings.
    number: u64,
    pipeline: vk::Pipeline,
    interface: Interface,
    pub(super) is_rendering: bool,
    /// The bytes of a binding that the device cannot take, which fails the submission.
    oversized: Option<u64>,
}

impl<'a> Commands<'a> {
    pub(super) fn new(gpu: &'a Gpu, slot: &'a mut Slot, abandoned: &'a mut u64) -> Result<Self> {
        let number = gpu.0.begin_recording()?;
        Ok(Self {
            gpu,
            slot,
            abandoned,
            number,
            pipeline: vk::Pipeline::null(),
            interface: Interface::default(),
            is_rendering: false,
            oversized: None,
        })
    }

    pub fn gpu(&self) -> &'a Gpu {
        self.gpu
    }

    /// How many earlier recordings of these frames failed. The uploads and barriers in them never happened.
    pub fn abandoned(&self) -> u64 {
        *self.abandoned
    }

    pub(super) fn raw(&self) -> vk::CommandBuffer {
        self.slot.commands
    }

    pub(super) fn device(&self) -> &'a ash::Device {
        &self.gpu.0.raw
    }

    pub fn submit(self) -> Result<Ticket> {
        self.submit_between(None)
    }

    pub(super) fn submit_between(self, swapchain: Option<[vk::Semaphore; 2]>) -> Result<Ticket> {
        if let Some(bytes) = self.oversized {
            let (needed, most) = (bytes.div_ceil(1 << 20), self.most_bound_bytes() >> 20);
            let problem = format!("the scene needs a buffer of {needed} MiB, and this GPU binds at most {most}");
            return Err(Error::Unsupported(problem));
        }
        // SAFETY: see the top of the file.
        unsafe { self.device().end_command_buffer(self.raw()) }.map_err(during("recording a frame"))?;
        Ok(*self.slot.ticket.insert(self.gpu.0.submit(self.slot.commands, swapchain)?))
    }

    /// Labels and times what `body` records. Passes nest.
    pub fn pass<T>(&mut self, name: &'static CStr, body: impl FnOnce(&mut Self) -> T) -> T {
        let (raw, labels) = (self.raw(), self.gpu.0.labels.as_ref());
        // SAFETY: see the top of the file.
        labels.inspect(|labels| unsafe {
            labels.cmd_begin_debug_utils_label(raw, &vk::DebugUtilsLabelEXT::default().label_name(name))
        });
        let timer = self.slot.timers.begin(raw, name);
        self.flush_timestamp();
        let result = body(self);
        timer.inspect(|&timer| self.slot.timers.end(raw, timer));
        self.flush_timestamp();
        // SAFETY: the label was begun above.
        labels.inspect(|labels| unsafe { labels.cmd_end_debug_utils_label(raw) });
        result
    }

    /// Lavapipe queues a timestamp with its drawing, and runs compute and copies ahead of that queue. Any barrier
    /// empties the queue, and one that names nothing hides no fault from validation.
    fn flush_timestamp(&mut self) {
        if self.gpu.adapter().is_software() && !self.is_rendering {
            self.barrier(&[]);
        }
    }

    /// Room for `count` values that live as long as this submission. The memory may be uncached: write, never read.
    pub fn reserve<T: Pod>(&mut self, count: usize) -> Result<(Slice, &mut [T])> {
        let (slice, bytes) = self.slot.arena.take(self.gpu, count * size_of::<T>())?;
        Ok((slice, bytemuck::cast_slice_mut(bytes)))
    }

    /// Data for this submission only. It needs no barrier.
    pub fn upload<T: Pod>(&mut self, values: &[T]) -> Result<Slice> {
        let (slice, room) = self.reserve(values.len())?;
        room.copy_from_slice(values);
        Ok(slice)
    }

    /// Like `upload`, for data that comes once and would leave the frame's own memory too large.
    fn stage(&self, bytes: &[u8]) -> Result<Buffer> {
        let mut staging = Buffer::new(self.gpu, "staging", bytes.len() as u64, Memory::Upload)?;
        staging.mapped()[..bytes.len()].copy_from_slice(bytes);
        Ok(staging)
    }

    /// A new buffer on the device, last used as [`Use::TransferWrite`].
    pub fn create_buffer<T: Pod>(&mut self, name: &str, values: &[T]) -> Result<Buffer> {
        let staging = self.stage(bytemuck::cast_slice(values))?;
        let buffer = Buffer::new(self.gpu, name, staging.size(), Memory::Device)?;
        self.copy_buffer(staging.slice(), buffer.slice());
        Ok(buffer)
    }

    /// Fills a new image and all its mip levels, and leaves it as [`Use::AnyRead`].
    pub fn fill_image(&mut self, image: &Image, pixels: &[u8]) -> Result<()> {
        self.barrier(&[Barrier::image(image, Use::Nothing, Use::TransferWrite)]);
        let staging = self.stage(pixels)?;
        self.copy_to_image(staging.slice(), image);
        for level in 0..image.range.level_count {
            let mut finished = Barrier::image(image, Use::TransferWrite, Use::TransferRead);
            finished.image = Some((image.handle.raw, image.range.base_mip_level(level).level_count(1)));
            self.barrier(&[finished]);
            if level + 1 < image.range.level_count {
                let [from, to] = [level, level + 1]
                    .map(|level| (image.handle.raw, image.level(level), (image.size() >> level).max(Size::ONE)));
                self.blit(from, to);
            }
        }
        self.barrier(&[Barrier::image(image, Use::TransferRead, Use::AnyRead)]);
        Ok(())
    }

    pub(super) fn blit(
        &mut self,
        from: (vk::Image, vk::ImageSubresourceLayers, Size),
        to: (vk::Image, vk::ImageSubresourceLayers, Size),
    ) {
        let corners = |size: Size| [vk::Offset3D::default(), vk::Offset3D { x: size.x as i32, y: size.y as i32, z: 1 }];
        let region = vk::ImageBlit {
            src_subresource: from.1,
            src_offsets: corners(from.2),
            dst_subresource: to.1,
            dst_offsets: corners(to.2),
        };
        let (read, write) = (Use::TransferRead.layout(), Use::TransferWrite.layout());
        // SAFETY: see the top of the file.
        unsafe { self.device().cmd_blit_image(self.raw(), from.0, read, to.0, write, &[region], vk::Filter::LINEAR) };
    }

    pub fn barrier(&mut self, barriers: &[Barrier]) {
        let (mut memory, mut images) =
            ([vk::MemoryBarrier2::default(); MOST], [vk::ImageMemoryBarrier2::default(); MOST]);
        let (mut memory_count, mut image_count) = (0, 0);
        for barrier in barriers {
            match barrier.for_image() {
                Some(image) => (images[image_count], image_count) = (image, image_count + 1),
                None => (memory[memory_count], memory_count) = (barrier.for_memory(), memory_count + 1),
            }
        }
        let info = vk::DependencyInfo::default()
            .memory_barriers(&memory[..memory_count])
            .image_memory_barriers(&images[..image_count]);
        // SAFETY: see the top of the file.
        unsafe { self.device().cmd_pipeline_barrier2(self.raw(), &info) };
    }

    pub fn use_pipeline(&mut self, pipeline: &Pipeline) {
        if self.pipeline != pipeline.handle.raw {
            (self.pipeline, self.interface) = (pipeline.handle.raw, pipeline.interface);
            // SAFETY: see the top of the file.
            unsafe { self.device().cmd_bind_pipeline(self.raw(), self.interface.bind_point, self.pipeline) };
        }
    }

    fn most_bound_bytes(&self) -> u64 {
        self.gpu.adapter().limits.max_storage_buffer_range.into()
    }

    /// Gives the current pipeline's bindings these resources, from number `first` on.
    pub fn bind(&mut self, first: u32, resources: &[Resource]) {
        let (mut buffers, mut images) =
            ([[vk::DescriptorBufferInfo::default()]; MOST], [[vk::DescriptorImageInfo::default()]; MOST]);
        for ((resource, [buffer]), [image]) in resources.iter().zip(&mut buffers).zip(&mut images) {
            match *resource {
                Resource::Buffer(slice) => {
                    let range = slice.size.min(self.most_bound_bytes());
                    self.oversized = self.oversized.or((range < slice.size).then_some(slice.size));
                    *buffer = buffer.buffer(slice.buffer).offset(slice.offset).range(range);
                }
                Resource::Texture(source, sampler) => {
                    *image =
                        image.image_view(source.view.raw).sampler(sampler.0.raw).image_layout(Use::AnyRead.layout());
                }
                Resource::StorageImage(target) => {
                    *image = image.image_view(target.view.raw).image_layout(Use::ComputeWrite.layout())
                }
            }
        }
        let mut writes = [vk::WriteDescriptorSet::default(); MOST];
        for (index, kind) in self.interface.bindings[first as usize..][..resources.len()].iter().enumerate() {
            let write = writes[index].dst_binding(first + index as u32).descriptor_type(kind.descriptor_type());
            writes[index] = match kind {
                Binding::Uniform | Binding::Storage => write.buffer_info(&buffers[index]),
                Binding::Texture | Binding::StorageImage => write.image_info(&images[index]),
            };
        }
        let Interface { bind_point, layout, .. } = self.interface;
        // SAFETY: see the top of the file.
        unsafe {
            self.gpu.0.push_descriptor.cmd_push_descriptor_set(
                self.raw(),
                bind_point,
                layout,
                0,
                &writes[..resources.len()],
            )
        };
    }

    /// Sets the current pipeline's push constants.
    pub fn push<T: Pod>(&mut self, constants: &T) {
        const { assert!(size_of::<T>() <= PUSH_CONSTANT_BYTES as usize) };
        let Interface { layout, stages, .. } = self.interface;
        // SAFETY: see the top of the file.
        unsafe { self.device().cmd_push_constants(self.raw(), layout, stages, 0, bytemuck::bytes_of(constants)) };
    }

    pub fn dispatch(&mut self, groups_x: u32, groups_y: u32) {
        // SAFETY: see the top of the file.
        unsafe { self.device().cmd_dispatch(self.raw(), groups_x, groups_y, 1) };
    }

    pub fn dispatch_indirect(&mut self, arguments: Slice) {
        // SAFETY: see the top of the file.
        unsafe { self.device().cmd_dispatch_indirect(self.raw(), arguments.buffer, arguments.offset) };
    }

    pub fn fill_buffer(&mut self, target: Slice, word: u32) {
        // SAFETY: see the top of the file.
        unsafe { self.device().cmd_fill_buffer(self.raw(), target.buffer, target.offset, target.size, word) };
    }

    /// Copies as much as fits in both.
    pub fn copy_buffer(&mut self, from: Slice, to: Slice) {
        let region = vk::BufferCopy { src_offset: from.offset, dst_offset: to.offset, size: from.size.min(to.size) };
        // SAFETY: see the top of the file.
        unsafe { self.device().cmd_copy_buffer(self.raw(), from.buffer, to.buffer, &[region]) };
    }

    pub fn copy_to_image(&mut self, from: Slice, to: &Image) {
        let layout = Use::TransferWrite.layout();
        // SAFETY: see the top of the file.
        unsafe {
            self.device().cmd_copy_buffer_to_image(self.raw(), from.buffer, to.handle.raw, layout, &[whole(to, from)])
        };
    }

    pub fn copy_from_image(&mut self, from: &Image, to: Slice) {
        let layout = Use::TransferRead.layout();
        // SAFETY: see the top of the file.
        unsafe {
            self.device().cmd_copy_image_to_buffer(self.raw(), from.handle.raw, layout, to.buffer, &[whole(from, to)])
        };
    }

    /// Stretches one image over another.
    pub fn blit_image(&mut self, from: &Image, to: &Image) {
        let [from, to] = [from, to].map(|image| (image.handle.raw, image.level(0), image.size()));
        self.blit(from, to);
    }

    /// To black.
    pub fn clear_image(&mut self, image: &Image) {
        let (layout, black) = (Use::TransferWrite.layout(), vk::ClearColorValue::default());
        // SAFETY: see the top of the file.
        unsafe { self.device().cmd_clear_color_image(self.raw(), image.handle.raw, layout, &black, &[image.range]) };
    }

    /// To the top left corner of an image of the same format, and at least the same size.
    pub fn copy_image(&mut self, from: &Image, to: &Image) {
        let region = vk::ImageCopy::default()
            .src_subresource(from.level(0))
            .dst_subresource(to.level(0))
            .extent(extent(from.size()).into());
        let (read, write) = (Use::TransferRead.layout(), Use::TransferWrite.layout());
        // SAFETY: see the top of the file.
        unsafe { self.device().cmd_copy_image(self.raw(), from.handle.raw, read, to.handle.raw, write, &[region]) };
    }
}

impl Drop for Commands<'_> {
    fn drop(&mut self) {
        *self.abandoned += u64::from(self.slot.ticket.is_none());
        self.gpu.0.end_recording(self.number);
    }
}

/// The image's top level, tightly packed in `buffer`.
fn whole(image: &Image, buffer: Slice) -> vk::BufferImageCopy {
    vk::BufferImageCopy::default()
        .buffer_offset(buffer.offset)
        .image_subresource(image.level(0))
        .image_extent(extent(image.size()).into())
}
