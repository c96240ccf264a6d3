//! Work that must not hold up the picture: loading and exporting.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread::JoinHandle;

use crate::export::{FrameList, Output, Progress, Watch};
use crate::render::RenderSettings;
use crate::scene::{Description, Library};
use crate::{Error, Export, Gpu, Offscreen, Result, Scene};

/// A thread whose result is collected once it is there.
pub struct Job<T>(Option<JoinHandle<Result<T>>>);

impl<T> Default for Job<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Send + 'static> Job<T> {
    pub fn start(work: impl FnOnce() -> Result<T> + Send + 'static) -> Self {
        Self(Some(std::thread::spawn(work)))
    }

    pub fn is_running(&self) -> bool {
        self.0.is_some()
    }

    pub fn take_finished(&mut self) -> Option<Result<T>> {
        let thread = self.0.take_if(|thread| thread.is_finished())?;
        Some(thread.join().unwrap_or_else(|_| Err(Error::System("it failed unexpectedly".into()))))
    }
}

#[derive(Default)]
pub struct Tally {
    pub done: AtomicUsize,
    pub total: AtomicUsize,
    pub stop: AtomicBool,
}

/// An export on the window's own device, with a scene and a renderer of its own.
#[derive(Default)]
pub struct Exporting {
    pub job: Job<PathBuf>,
    pub tally: Arc<Tally>,
}

impl Exporting {
    pub fn start(
        gpu: &Gpu,
        (description, mut library): (Description, Library),
        settings: RenderSettings,
        path: PathBuf,
        (frames, fps): (Option<FrameList>, f64),
    ) -> Self {
        let (gpu, tally) = (gpu.clone(), Arc::<Tally>::default());
        let shared = tally.clone();
        let job = Job::start(move || {
            // The dialog has asked before replacing a file, but it knows nothing of a sequence's files.
            let output = Output::named(&path)?;
            let export =
                Export { frames, fps, overwrite: !matches!(output, Output::Sequence(_)), ..Export::to(output) };
            let progress = |progress| match progress {
                Progress::Started(frames) => shared.total.store(frames, Relaxed),
                Progress::FrameDone => _ = shared.done.fetch_add(1, Relaxed),
                Progress::Captured(_) | Progress::Warning(_) => {}
            };
            let (mut offscreen, mut scene) = (Offscreen::new(&gpu, settings)?, Scene::load(description, &mut library)?);
            export.run(&mut offscreen, &mut scene, Watch { progress: &progress, stop: &shared.stop }).map(|()| path)
        });
        Self { job, tally }
    }
}

impl Drop for Exporting {
    /// Waiting lets it remove its unfinished file.
    fn drop(&mut self) {
        self.tally.stop.store(true, Relaxed);
        self.job.0.take().map(JoinHandle::join);
    }
}
