//! Options about the device, the picture and profiling, which several commands share.

use std::path::PathBuf;

use clap::Args;
use odori::glam::UVec2;
use odori::gpu::PassTime;
use odori::render::Strategy;
use odori::{Error, Gpu, GpuOptions, RenderSettings, Result, profile};

use super::terminal;
use super::values::{frame, samples, size};

#[derive(Args)]
#[command(next_help_heading = "Device")]
pub struct DeviceOptions {
    /// An index, a UUID or part of a name from `odori devices`, or `hardware` to refuse a software driver
    #[arg(long, value_name = "INDEX|NAME")]
    gpu: Option<String>,
    /// Run the validation layer with synchronization checks. Any message fails the run
    #[arg(long)]
    validate: bool,
    /// Draw as on a device that lacks that stage
    #[arg(long)]
    no_geometry_shader: bool,
    /// How bones reach the vertices
    #[arg(long, value_name = "NAME", default_value = "auto")]
    pub skinning: Strategy,
}

impl DeviceOptions {
    pub fn gpu_options(&self) -> GpuOptions {
        GpuOptions { device: self.gpu.clone(), validate: self.validate, no_geometry_shader: self.no_geometry_shader }
    }

    pub fn warn_if_slow(&self, gpu: &Gpu) {
        if gpu.adapter().is_software() && self.gpu.is_none() {
            terminal::warn(&format!("no GPU was found, so {} renders on the CPU", gpu.adapter().name));
        }
    }

    /// Runs `work` with the device, and then fails on any leak or validation message.
    ///
    /// Drivers are slow to start, so `prepare` runs meanwhile.
    pub fn with_gpu<T>(
        &self,
        prepare: impl FnOnce() -> Result<T>,
        work: impl FnOnce(&Gpu, T) -> Result<()>,
    ) -> Result<()> {
        let (prepared, gpu) = std::thread::scope(|threads| {
            let gpu = threads.spawn(|| Gpu::new(&self.gpu_options()));
            (prepare(), gpu.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let (prepared, gpu) = (prepared?, gpu?);
        self.warn_if_slow(&gpu);
        work(&gpu, prepared)?;
        Ok(gpu.close()?)
    }
}

#[derive(Args)]
pub struct PictureOptions {
    /// Width and height in pixels [default: 1920x1080; for a window 1280x720; for a batch 512x512]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<UVec2>,
    /// Samples for each pixel
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = samples)]
    msaa: u32,
}

impl PictureOptions {
    pub fn settings(&self, default_size: UVec2, device: &DeviceOptions) -> RenderSettings {
        RenderSettings { size: self.size.unwrap_or(default_size), msaa: self.msaa, skinning: device.skinning }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Profiling")]
pub struct ProfileOptions {
    /// Under RenderDoc, capture this frame
    #[arg(long, value_name = "FRAME", value_parser = frame)]
    pub capture: Option<f64>,
    /// Print each pass's GPU and CPU time at the end
    #[arg(long)]
    profile: bool,
    /// Also write them as a Chrome trace
    #[arg(long, value_name = "FILE.json")]
    trace: Option<PathBuf>,
}

impl ProfileOptions {
    pub fn is_on(&self) -> bool {
        self.profile || self.trace.is_some()
    }

    /// Before the run, so that it is not wasted.
    pub fn check(&self, overwrite: bool) -> Result<()> {
        self.trace.iter().try_for_each(|path| refuse_existing(path, overwrite))
    }

    pub fn report(&self, times: &[PassTime], overwrite: bool) -> Result<()> {
        if self.is_on() {
            terminal::say(&profile::table(times));
        }
        let write = |path: &PathBuf| {
            odori::export::write_file(path, overwrite, |file| {
                Ok(serde_json::to_writer(file, &profile::chrome_trace(times))?)
            })
        };
        self.trace.iter().try_for_each(write)
    }
}

pub fn refuse_existing(path: &std::path::Path, overwrite: bool) -> Result<()> {
    if !overwrite && path.exists() {
        Err(Error::file(path, "it exists; add --overwrite to replace it"))
    } else {
        Ok(())
    }
}
