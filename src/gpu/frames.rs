//! Frames in flight: the CPU records one submission while the GPU works on earlier ones.

use ash::vk;

use super::device::{Owned, Retired};
use super::query::Timers;
use super::{Buffer, Commands, Gpu, Memory, PassTime, Result, Slice, Ticket, during};

const IN_FLIGHT: usize = 3;

pub struct Frames {
    gpu: Gpu,
    /// Oldest first.
    slots: Vec<Slot>,
    times: Vec<PassTime>,
    keeps_times: bool,
    /// Recordings that were begun and never submitted.
    abandoned: u64,
}

/// What one submission owns until it has finished.
pub(super) struct Slot {
    pool: Owned<vk::CommandPool>,
    pub commands: vk::CommandBuffer,
    pub arena: Arena,
    pub timers: Timers,
    /// `None` while recording, and after a recording that failed.
    pub ticket: Option<Ticket>,
}

impl Frames {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let slots =
            (0..IN_FLIGHT).map(|index| Slot::new(gpu, &format!("frame in flight {index}"))).collect::<Result<_>>()?;
        Ok(Self { gpu: gpu.clone(), slots, times: Vec::new(), keeps_times: false, abandoned: 0 })
    }

    /// Waits until the oldest submission has finished, and starts recording in its place.
    pub fn begin(&mut self) -> Result<Commands<'_>> {
        self.finish_slot(0)?;
        self.slots.rotate_left(1);
        let (slot, device) = (&mut self.slots[IN_FLIGHT - 1], &self.gpu.0.raw);
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the slot's last submission has finished.
        unsafe {
            device
                .reset_command_pool(slot.pool.raw, Default::default())
                .and_then(|()| device.begin_command_buffer(slot.commands, &once))
        }
        .map_err(during("starting a frame"))?;
        slot.arena.reset();
        slot.timers.reset(slot.commands);
        Commands::new(&self.gpu, slot, &mut self.abandoned)
    }

    /// Records with `record`, and submits.
    pub fn submit(&mut self, record: impl FnOnce(&mut Commands) -> Result<()>) -> Result<Ticket> {
        let mut commands = self.begin()?;
        record(&mut commands)?;
        commands.submit()
    }

    /// Waits for every submission.
    pub fn finish(&mut self) -> Result<()> {
        (0..IN_FLIGHT).try_for_each(|index| self.finish_slot(index))
    }

    /// Waits for every submission, and then does as [`take_times`](Self::take_times).
    pub fn finished_times(&mut self) -> Result<Vec<PassTime>> {
        self.finish()?;
        Ok(self.take_times().collect())
    }

    /// Submits with nothing else in flight, waits, and returns the times of that submission's passes.
    pub fn time(&mut self, record: impl FnOnce(&mut Commands) -> Result<()>) -> Result<Vec<PassTime>> {
        self.finished_times()?;
        self.submit(record)?;
        self.finished_times()
    }

    /// Hands over the times of the passes that have finished since the last call. Nothing is kept before the first.
    pub fn take_times(&mut self) -> std::vec::Drain<'_, PassTime> {
        self.keeps_times = true;
        self.times.drain(..)
    }

    fn finish_slot(&mut self, index: usize) -> Result<()> {
        let slot = &mut self.slots[index];
        if let Some(ticket) = slot.ticket.take() {
            self.gpu.wait(ticket)?;
            if self.keeps_times {
                slot.timers.collect(&mut self.times)?;
            }
        }
        slot.timers.forget();
        Ok(())
    }
}

impl Slot {
    fn new(gpu: &Gpu, name: &str) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.adapter().queue_family);
        // SAFETY: a plain creation.
        let pool = gpu.own(name, Retired::CommandPool, unsafe { gpu.0.raw.create_command_pool(&info, None) })?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool.raw).command_buffer_count(1);
        // SAFETY: no other thread knows the pool.
        let commands =
            unsafe { gpu.0.raw.allocate_command_buffers(&info) }.map_err(during("creating a command buffer"))?[0];
        gpu.0.name(commands, name);
        Ok(Self { pool, commands, arena: Arena::default(), timers: Timers::new(gpu)?, ticket: None })
    }
}

/// Mapped memory for data that lives one submission. It grows to a frame's needs and then allocates no more.
#[derive(Default)]
pub(super) struct Arena {
    buffer: Option<Buffer>,
    used: u64,
}

impl Arena {
    /// The largest offset alignment that a device may ask for.
    const ALIGNMENT: u64 = 256;

    fn reset(&mut self) {
        self.used = 0;
    }

    pub fn take(&mut self, gpu: &Gpu, bytes: usize) -> Result<(Slice, &mut [u8])> {
        let size = (bytes as u64).max(64);
        let buffer = match self.buffer.take() {
            Some(buffer) if self.used + size <= buffer.size() => buffer,
            // The full buffer lives on until this submission has finished.
            full => {
                self.used = 0;
                Buffer::new(
                    gpu,
                    "frame uploads",
                    size.max(full.map_or(1 << 20, |full| 2 * full.size())),
                    Memory::Upload,
                )?
            }
        };
        let (buffer, offset) = (self.buffer.insert(buffer), self.used);
        self.used = (offset + size).next_multiple_of(Self::ALIGNMENT);
        Ok((buffer.slice().part(offset, size), &mut buffer.mapped()[offset as usize..][..bytes]))
    }
}
