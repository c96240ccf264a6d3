use ash::vk;
use gpu_allocator::MemoryLocation;

use super::device::{Owned, OwnedMemory, Retired};
use super::{Gpu, Result, Ticket, during};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    Device,
    /// The CPU writes it and the GPU reads it.
    Upload,
    /// The GPU writes it and the CPU reads it.
    Readback,
}

/// A buffer that serves every use, since no driver rewards a narrower one.
pub struct Buffer {
    handle: Owned<vk::Buffer>,
    memory: OwnedMemory,
    size: u64,
}

/// A range of a buffer, for the recording under way. It must not be kept for a later one.
#[derive(Clone, Copy, Debug)]
pub struct Slice {
    pub(super) buffer: vk::Buffer,
    pub(super) offset: u64,
    pub(super) size: u64,
}

impl Buffer {
    pub fn new(gpu: &Gpu, name: &str, size: u64, memory: Memory) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        // Vulkan has no empty buffers, and a model may well have no morphs.
        let size = size.max(64);
        let usage = Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER;
        let usage = usage | Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::INDIRECT_BUFFER;
        let location = match memory {
            Memory::Device => MemoryLocation::GpuOnly,
            Memory::Upload => MemoryLocation::CpuToGpu,
            Memory::Readback => MemoryLocation::GpuToCpu,
        };
        let device = &gpu.0.raw;
        // SAFETY: the memory is allocated to the new buffer's own requirements, and bound to nothing else.
        unsafe {
            let handle = gpu.own(
                name,
                Retired::Buffer,
                device.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None),
            )?;
            let mut requirements = device.get_buffer_memory_requirements(handle.raw);
            // So that the mapped bytes can be seen as SIMD vectors.
            requirements.alignment = requirements.alignment.max(64);
            let memory = gpu.allocate(name, requirements, location, None)?;
            device
                .bind_buffer_memory(handle.raw, memory.allocation.memory(), memory.allocation.offset())
                .map_err(during("binding memory"))?;
            Ok(Self { handle, memory, size })
        }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn slice(&self) -> Slice {
        Slice { buffer: self.handle.raw, offset: 0, size: self.size }
    }

    /// Waits for the submission that wrote this readback buffer, and returns its bytes.
    pub fn read(&self, written_by: Ticket) -> Result<&[u8]> {
        self.handle.gpu.wait(written_by)?;
        Ok(self.memory.allocation.mapped_slice().unwrap_or_default())
    }

    pub(super) fn mapped(&mut self) -> &mut [u8] {
        self.memory.allocation.mapped_slice_mut().unwrap_or_default()
    }
}

impl Slice {
    pub fn size(self) -> u64 {
        self.size
    }

    /// `size` bytes from `offset` on.
    pub fn part(self, offset: u64, size: u64) -> Self {
        assert!(offset + size <= self.size, "bytes {offset}..+{size} are outside a slice of {}", self.size);
        Self { offset: self.offset + offset, size, ..self }
    }

    /// The `index`th of equal parts of `size` bytes.
    pub fn nth(self, index: usize, size: u64) -> Self {
        self.part(index as u64 * size, size)
    }
}
