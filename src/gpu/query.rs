//! Timestamps around passes, and a counter of primitives.

use std::ffi::CStr;
use std::time::{Duration, Instant};

use ash::vk;

use super::device::{Owned, Retired};
use super::{Commands, Error, Gpu, Result, Ticket, during};

/// Later passes of a submission are labelled but not timed.
const TIMED_PASSES: usize = 128;

/// How long one pass took.
#[derive(Clone, Copy, Debug)]
pub struct PassTime {
    pub name: &'static CStr,
    /// How many passes enclose it.
    pub depth: usize,
    /// On the device's own clock.
    pub gpu_start: Duration,
    pub gpu: Duration,
    /// When recording it began, and how long that took.
    pub cpu_start: Instant,
    pub cpu: Duration,
}

/// The timestamps of one submission.
pub(super) struct Timers {
    pool: Owned<vk::QueryPool>,
    passes: Vec<PassTime>,
    depth: usize,
}

impl Timers {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let info = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::TIMESTAMP)
            .query_count(2 * TIMED_PASSES as u32);
        // SAFETY: a plain creation.
        let pool =
            gpu.own("pass timestamps", Retired::QueryPool, unsafe { gpu.0.raw.create_query_pool(&info, None) })?;
        Ok(Self { pool, passes: Vec::with_capacity(TIMED_PASSES), depth: 0 })
    }

    pub fn reset(&mut self, commands: vk::CommandBuffer) {
        self.forget();
        // SAFETY: the command buffer is recording, and the pool's last submission has finished.
        unsafe { self.pool.gpu.0.raw.cmd_reset_query_pool(commands, self.pool.raw, 0, 2 * TIMED_PASSES as u32) };
    }

    pub fn forget(&mut self) {
        self.passes.clear();
    }

    pub fn begin(&mut self, commands: vk::CommandBuffer, name: &'static CStr) -> Option<usize> {
        let index = self.passes.len();
        if index == TIMED_PASSES {
            return None;
        }
        let none = Duration::ZERO;
        self.passes.push(PassTime {
            name,
            depth: self.depth,
            gpu_start: none,
            gpu: none,
            cpu_start: Instant::now(),
            cpu: none,
        });
        self.depth += 1;
        self.write(commands, 2 * index);
        Some(index)
    }

    pub fn end(&mut self, commands: vk::CommandBuffer, index: usize) {
        self.write(commands, 2 * index + 1);
        self.depth -= 1;
        self.passes[index].cpu = self.passes[index].cpu_start.elapsed();
    }

    fn write(&self, commands: vk::CommandBuffer, query: usize) {
        let device = &self.pool.gpu.0;
        if device.adapter.timestamp_bits > 0 {
            // SAFETY: the command buffer is recording, and the query was reset.
            unsafe {
                device.raw.cmd_write_timestamp2(
                    commands,
                    vk::PipelineStageFlags2::ALL_COMMANDS,
                    self.pool.raw,
                    query as u32,
                )
            };
        }
    }

    /// Moves the times to `times`. The submission must have finished.
    pub fn collect(&mut self, times: &mut Vec<PassTime>) -> Result<()> {
        let (device, mut ticks) = (&self.pool.gpu.0, [0u64; 2 * TIMED_PASSES]);
        let Some(unused_bits) =
            Some(64 - device.adapter.timestamp_bits).filter(|&bits| bits < 64 && !self.passes.is_empty())
        else {
            times.append(&mut self.passes);
            return Ok(());
        };
        let (ticks, flags) =
            (&mut ticks[..2 * self.passes.len()], vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT);
        // SAFETY: these queries were all written.
        unsafe { device.raw.get_query_pool_results(self.pool.raw, 0, ticks, flags) }
            .map_err(during("reading timestamps"))?;
        // Ticks are not nanoseconds, and wrap around at the number of valid bits.
        let period = f64::from(device.adapter.limits.timestamp_period);
        let duration = |ticks: u64| Duration::from_nanos(((ticks & u64::MAX >> unused_bits) as f64 * period) as u64);
        let origin = duration(ticks[0]);
        times.extend(self.passes.drain(..).zip(ticks.as_chunks::<2>().0).map(|(pass, &[start, end])| PassTime {
            gpu_start: origin + duration(start.wrapping_sub(ticks[0])),
            gpu: duration(end.wrapping_sub(start)),
            ..pass
        }));
        Ok(())
    }
}

/// A pipeline statistics query: how many primitives reached the clipper.
pub struct PrimitiveCounter(Owned<vk::QueryPool>);

impl PrimitiveCounter {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        if gpu.adapter().features.pipeline_statistics_query == vk::FALSE {
            return Err(Error::Unsupported("this GPU has no pipeline statistics".into()));
        }
        let info = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::PIPELINE_STATISTICS)
            .pipeline_statistics(vk::QueryPipelineStatisticFlags::CLIPPING_INVOCATIONS)
            .query_count(1);
        // SAFETY: the feature is enabled.
        gpu.own("primitive counter", Retired::QueryPool, unsafe { gpu.0.raw.create_query_pool(&info, None) }).map(Self)
    }

    /// Counts what `body` draws. Call it outside rendering.
    pub fn count<T>(&self, commands: &mut Commands, body: impl FnOnce(&mut Commands) -> T) -> T {
        let (device, raw) = (&self.0.gpu.0.raw, commands.raw());
        // SAFETY: the command buffer is recording.
        unsafe {
            device.cmd_reset_query_pool(raw, self.0.raw, 0, 1);
            device.cmd_begin_query(raw, self.0.raw, 0, vk::QueryControlFlags::empty());
        }
        let result = body(commands);
        // SAFETY: the query was begun above.
        unsafe { device.cmd_end_query(raw, self.0.raw, 0) };
        result
    }

    pub fn read(&self, counted_by: Ticket) -> Result<u64> {
        self.0.gpu.wait(counted_by)?;
        let (mut count, flags) = ([0], vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT);
        // SAFETY: that submission wrote the query.
        unsafe { self.0.gpu.0.raw.get_query_pool_results(self.0.raw, 0, &mut count, flags) }
            .map_err(during("reading statistics"))?;
        Ok(count[0])
    }
}
