//! Benchmarks. Each warms up, repeats, and gives the median with the 99th percentile.

mod animation;
mod baselines;
mod crowd;
mod effects;
mod export;
mod report;
mod skinning;
pub mod synthetic;

use std::ffi::CStr;
use std::time::{Duration, Instant};

pub use animation::animation;
pub use crowd::crowd;
pub use effects::effects;
pub use export::export;
pub use report::{Measurement, Report};
pub use skinning::{Sweep, skinning};

use crate::Result;
use crate::gpu::{Frames, Gpu, PassTime};
use crate::render::{RenderSettings, Renderer};
use crate::snapshot::Snapshot;

/// How long one measurement may take on this device.
#[derive(Clone, Copy)]
struct Budget {
    /// Work grows until one run takes about this long. No driver takes that for a hang.
    run_seconds: f64,
    /// A GPU that has been idle takes this long to raise its clocks.
    warming: Duration,
    repeating: Duration,
    /// The most that one run writes. On a GPU that is far more than its cache holds.
    bytes: u64,
}

impl Budget {
    fn of(gpu: &Gpu) -> Self {
        let adapter = gpu.adapter();
        let most_bytes = (adapter.memory_bytes / 16).min(adapter.limits.max_storage_buffer_range.into());
        let (milliseconds, bytes) = if adapter.is_software() { ([0, 60], 128 << 20) } else { ([400, 150], 1 << 30) };
        let [warming, repeating] = milliseconds.map(Duration::from_millis);
        Self { run_seconds: 0.02, warming, repeating, bytes: most_bytes.min(bytes) }
    }

    /// The largest amount of work, up to `most`, that `run` gets through in time. It returns its seconds.
    fn size(&self, most: usize, mut run: impl FnMut(usize) -> Result<f64>) -> Result<usize> {
        // The first run compiles pipelines.
        let mut amount = run(1).map(|_| 1)?;
        while amount < most {
            let affordable = (amount as f64 * self.run_seconds / run(amount)?.max(1e-9)) as usize;
            if affordable < 2 * amount {
                break;
            }
            amount = affordable.min(8 * amount).min(most);
        }
        Ok(amount)
    }

    /// Gathers what `run` returns, at least three times, after runs that do not count.
    fn repeat<T, I: IntoIterator<Item = T>>(&self, mut run: impl FnMut() -> Result<I>) -> Result<Vec<T>> {
        run()?;
        let warm = Instant::now() + self.warming;
        while Instant::now() < warm {
            run()?;
        }
        let (start, mut samples) = (Instant::now(), Vec::new());
        for round in 0.. {
            if round >= 3 && start.elapsed() > self.repeating {
                break;
            }
            samples.extend(run()?);
        }
        Ok(samples)
    }
}

fn gpu_seconds(times: &[PassTime], pass: &CStr) -> Vec<f64> {
    times.iter().filter(|time| time.name == pass).map(|time| time.gpu.as_secs_f64()).collect()
}

fn wall_seconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64())
}

/// Draws frames and keeps none.
struct Stopwatch {
    frames: Frames,
    renderer: Renderer,
}

impl Stopwatch {
    fn new(gpu: &Gpu, settings: RenderSettings) -> Result<Self> {
        Ok(Self { frames: Frames::new(gpu)?, renderer: Renderer::new(gpu, settings)? })
    }

    /// The whole frame comes first, then its passes.
    fn passes(&mut self, snapshot: &Snapshot) -> Result<Vec<PassTime>> {
        Ok(self
            .frames
            .time(|commands| commands.pass(c"frame", |commands| self.renderer.record(commands, snapshot).map(drop)))?)
    }

    /// With frames in flight the CPU and the GPU overlap, so the slower of the two sets the pace.
    fn seconds(&mut self, snapshot: &Snapshot) -> Result<f64> {
        Ok(self.passes(snapshot)?.first().map_or(0.0, |frame| frame.gpu.max(frame.cpu).as_secs_f64()))
    }
}
