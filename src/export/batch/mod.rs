//! Many models in one run. Each thread loads, renders and writes one model at a time, all on one device.

mod contact_sheet;
mod inputs;

use std::collections::HashSet;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use glam::Vec3;
use serde::{Deserialize, Serialize};

pub use inputs::{Item, find_models};

use super::{Export, FrameList, Offscreen, Output, Progress, Shard, VideoFormat, Watch, data, write_file};
use crate::gpu::{self, Gpu};
use crate::render::RenderSettings;
use crate::scene::description::{Count, Keyed, ModelDesc, Number, Vector};
use crate::scene::{Description, Library, Scene};
use crate::{Error, Result};

/// Four seconds for one turn.
const TURN_FRAMES: u32 = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Mode {
    /// One picture
    Thumbnail,
    /// The camera goes round once
    Turntable,
    /// The motions, played
    Motion,
}

pub struct Batch<'a> {
    pub folder: PathBuf,
    pub mode: Mode,
    /// For a turntable or a motion. `None` is a PNG sequence.
    pub video: Option<VideoFormat>,
    pub motions: Vec<PathBuf>,
    pub contact_sheet: bool,
    pub settings: RenderSettings,
    /// Its output is ignored, and its shard is one of the models. A thumbnail or a turntable shows its first frame.
    pub export: Export,
    /// Applied to each model's scene.
    pub adjust: &'a (dyn Fn(&mut Description, &mut Library) -> Result<()> + Sync),
}

/// One line of the report.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    /// Among all models, from 0.
    pub index: usize,
    pub input: String,
    pub ok: bool,
    /// Within the batch's folder.
    pub output: Option<String>,
    pub error: Option<String>,
    pub warnings: Vec<String>,
    pub seconds: f64,
}

impl Batch<'_> {
    pub fn report_path(&self) -> PathBuf {
        self.folder.join(format!("report{}.jsonl", self.export.shard.suffix()))
    }

    /// Renders this shard of `items`, and returns how many failed.
    pub fn run(&self, gpu: &Gpu, items: &[Item], library: &Library, watch: Watch) -> Result<usize> {
        let mut library = library.clone();
        self.motions.iter().try_for_each(|motion| library.motion(motion).map(drop))?;
        let shard: Vec<_> = self.export.shard.of(&items.iter().enumerate().collect::<Vec<_>>()).to_vec();
        let (report, done) = self.open_report()?;
        let waiting: Vec<_> = shard.iter().filter(|(_, item)| !done.contains(&self.output_name(item))).collect();
        (watch.progress)(Progress::Started(waiting.len()));

        let (next, failures, is_fatal) = (AtomicUsize::new(0), AtomicUsize::new(0), AtomicBool::new(false));
        let work = || -> Result<()> {
            let mut offscreen = Offscreen::new(gpu, self.settings)?;
            while let Some(&&(index, item)) =
                waiting.get(next.fetch_add(1, Relaxed)).filter(|_| !is_fatal.load(Relaxed))
            {
                let outcome = self.attempt(index, item, &mut offscreen, library.clone(), watch)?;
                failures.fetch_add((!outcome.ok).into(), Relaxed);
                outcome.error.iter().for_each(|error| (watch.progress)(Progress::Warning(error.clone())));
                // One write to a file that appends, so lines never mix.
                (&report)
                    .write_all(line(&outcome).as_bytes())
                    .map_err(|error| Error::file(&self.report_path(), error))?;
                (watch.progress)(Progress::FrameDone);
            }
            Ok(())
        };
        // Moving pictures keep the cores busy by themselves, and each holds a ring of frames.
        let threads = if self.mode == Mode::Thumbnail {
            rayon::current_num_threads()
        } else {
            rayon::current_num_threads().min(4)
        };
        let affordable =
            gpu.adapter().memory_bytes / 4 / (64 * u64::from(self.settings.size.element_product()) + (128 << 20));
        std::thread::scope(|scope| {
            let start = |_| scope.spawn(|| work().inspect_err(|_| is_fatal.store(true, Relaxed)));
            let threads: Vec<_> = (0..threads.min(waiting.len()).min(affordable.max(1) as usize)).map(start).collect();
            threads
                .into_iter()
                .try_for_each(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })?;
        if self.contact_sheet {
            let pictures: Vec<_> =
                shard.iter().map(|(_, item)| self.folder.join(format!("{}.png", item.name))).collect();
            contact_sheet::write(&pictures, &self.folder.join(format!("contact-sheet{}", self.export.shard.suffix())))?;
        }
        Ok(failures.into_inner())
    }

    /// Opens the report for appending. On resuming it keeps the lines of what is done, and returns those outputs.
    fn open_report(&self) -> Result<(std::fs::File, HashSet<String>)> {
        let path = self.report_path();
        if path.exists() && !self.export.resume && !self.export.overwrite {
            return Err(Error::file(
                &path,
                "it exists; add --resume to go on with that batch, or --overwrite to do it again",
            ));
        }
        let earlier = if self.export.resume { std::fs::read(&path).unwrap_or_default() } else { Vec::new() };
        // A sequence's pattern is no file, so it is always taken up again, and only its missing frames are rendered.
        let is_there = |output: &String| {
            data::paths(self.folder.join(output), &self.export.data).iter().all(|path| path.is_file())
        };
        let outcomes =
            earlier.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice::<Outcome>(line).ok());
        let done: Vec<_> = outcomes.filter(|outcome| outcome.output.as_ref().is_some_and(is_there)).collect();
        write_file(&path, true, |file| done.iter().try_for_each(|outcome| file.write_all(line(outcome).as_bytes())))?;
        let file = std::fs::File::options().append(true).open(&path).map_err(|error| Error::file(&path, error))?;
        Ok((file, done.into_iter().filter_map(|outcome| outcome.output).collect()))
    }

    fn output_name(&self, item: &Item) -> String {
        match (self.mode, self.video) {
            (Mode::Thumbnail, _) => format!("{}.png", item.name),
            (_, Some(format)) => format!("{}.{}", item.name, format.extension()),
            (_, None) => format!("{}/%05d.png", item.name),
        }
    }

    /// Fails only on what no other model would survive either.
    fn attempt(
        &self,
        index: usize,
        item: &Item,
        offscreen: &mut Offscreen,
        mut library: Library,
        watch: Watch,
    ) -> Result<Outcome> {
        let (start, output, quiet) =
            (Instant::now(), self.output_name(item), Watch { progress: &|_| {}, stop: watch.stop });
        let mut render = |mode, name: &str| {
            let export = Export {
                output: Output::named(&self.folder.join(name))?,
                shard: Shard::default(),
                ..self.export.clone()
            };
            let (description, frames) = self.describe(item, mode, &mut library)?;
            Export { frames, ..export }.run(offscreen, &mut Scene::load(description, &mut library)?, quiet)
        };
        let both = AssertUnwindSafe(|| {
            if self.contact_sheet && self.mode != Mode::Thumbnail {
                render(Mode::Thumbnail, &format!("{}.png", item.name))?;
            }
            render(self.mode, &output)
        });
        let error = match catch_unwind(both)
            .unwrap_or_else(|_| Err(Error::file(&item.path, "Odori failed unexpectedly on it")))
        {
            Err(error @ (Error::Interrupted | Error::Gpu(gpu::Error::DeviceLost(_) | gpu::Error::Validation(_)))) => {
                return Err(error);
            }
            Err(error @ Error::File { .. }) => Some(error.to_string()),
            Err(error) => Some(Error::file(&item.path, error).to_string()),
            Ok(()) => None,
        };
        let (ok, input, seconds) =
            (error.is_none(), item.path.to_string_lossy().into(), start.elapsed().as_millis() as f64 / 1e3);
        Ok(Outcome { index, input, ok, output: ok.then_some(output), error, warnings: library.warnings, seconds })
    }

    fn describe(&self, item: &Item, mode: Mode, library: &mut Library) -> Result<(Description, Option<FrameList>)> {
        let mut model = ModelDesc {
            motions: self.motions.iter().map(|motion| motion.clone().into()).collect(),
            ..ModelDesc::new(&item.path)
        };
        let mut description = Description::default();
        if mode != Mode::Motion {
            // Starting the motion early frames and settles just that pose, with no run-up to it.
            model.start = Number(
                -self.export.frames.as_ref().map_or(Ok(0.0), |frames| frames.shots(30.0).map(|shots| shots[0].frame))?
                    as f32,
            );
            description.last_frame = Some(Count(if mode == Mode::Turntable { TURN_FRAMES - 1 } else { 0 }));
        }
        if mode == Mode::Turntable {
            description.camera.angles = Some(
                Keyed::from(Vector(Vec3::new(-5.0, 0.0, 0.0))).with(TURN_FRAMES, Vector(Vec3::new(-5.0, 360.0, 0.0))),
            );
        }
        description.models.push(model);
        (self.adjust)(&mut description, library)?;
        Ok((description, self.export.frames.clone().filter(|_| mode == Mode::Motion)))
    }
}

fn line(outcome: &Outcome) -> String {
    format!("{}\n", serde_json::json!(outcome))
}
