//! Rendering with no window: to memory with [`Offscreen`], or to pictures, video and pipes with [`Export`].

pub mod batch;
mod data;
mod ffmpeg;
mod frames;
mod offscreen;
mod output;
mod pictures;
mod pipeline;
mod skinned;

use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

pub use data::DataKind;
pub use frames::{FrameList, Shard, Shot};
pub use offscreen::Offscreen;
pub use output::{Output, VideoFormat, write_file};
pub use skinned::VertexReader;

use crate::render::Encoding;
use crate::scene::Scene;
use crate::{Error, Result};
use ffmpeg::Video;
use pictures::PictureFiles;
use pipeline::{Sink, Stream};

/// What to render, and where to.
#[derive(Clone, Debug)]
pub struct Export {
    pub output: Output,
    /// By default the whole timeline, or frame 0 for one picture.
    pub frames: Option<FrameList>,
    pub fps: f64,
    pub shard: Shard,
    pub overwrite: bool,
    /// Skips the files that are there.
    pub resume: bool,
    /// Written beside each picture.
    pub data: Vec<DataKind>,
    /// Given to ffmpeg after our own settings, so they win.
    pub encoder_arguments: Vec<String>,
    /// The frame that RenderDoc captures.
    pub capture: Option<f64>,
}

/// How an export is getting on.
#[derive(Clone, Debug)]
pub enum Progress {
    /// With the number of frames to render.
    Started(usize),
    FrameDone,
    Captured(PathBuf),
    Warning(String),
}

/// What a caller can do while an export runs.
#[derive(Clone, Copy)]
pub struct Watch<'a> {
    /// Called from several threads.
    pub progress: &'a (dyn Fn(Progress) + Sync),
    /// Once set, the export ends with [`Error::Interrupted`].
    pub stop: &'a AtomicBool,
}

impl Default for Watch<'_> {
    fn default() -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Self { progress: &|_| {}, stop: &NEVER }
    }
}

impl Export {
    pub fn to(output: Output) -> Self {
        let (data, encoder_arguments, shard) = (Vec::new(), Vec::new(), Shard::default());
        Self {
            output,
            frames: None,
            fps: 30.0,
            shard,
            overwrite: false,
            resume: false,
            data,
            encoder_arguments,
            capture: None,
        }
    }

    /// The frames that are still to be rendered. Fails on whatever can be seen to be wrong before starting.
    pub fn plan(&self, scene: &Scene, size: crate::gpu::Size) -> Result<Vec<Shot>> {
        let is_picture = matches!(self.output, Output::Picture(_));
        let whole = if is_picture {
            FrameList::single(self.capture.unwrap_or(0.0))
        } else {
            FrameList::through(scene.last_frame())
        };
        let mut shots = self.frames.as_ref().unwrap_or(&whole).shots(self.fps)?;
        if !self.data.is_empty() && !scene.description().crowds.is_empty() {
            return Err(Error::Usage("the data passes cannot show a crowd".into()));
        }
        self.output.check((&shots, self.fps), size, scene.description().is_transparent(), !self.data.is_empty())?;
        shots = self.shard.of(&shots).to_vec();
        if shots.is_empty() && matches!(self.output, Output::Video(..)) {
            return Err(Error::Usage("this shard has no frames, and a video needs one".into()));
        }
        if self.capture.is_some_and(|frame| shots.iter().all(|shot| shot.frame != frame)) {
            return Err(Error::Usage("the frame to capture is not among those to render".into()));
        }
        let files = |shot: &Shot| self.output.path_of(shot).into_iter().flat_map(|path| data::paths(path, &self.data));
        if self.resume {
            let earlier = shots
                .iter()
                .filter_map(|shot| self.output.path_of(shot))
                .find_map(|path| Some((image::image_dimensions(&path).ok()?, path)));
            if let Some(((width, height), path)) = earlier.filter(|(found, _)| *found != size.into()) {
                return Err(Error::file(&path, format!("it is {width}x{height}, so resume with that size")));
            }
            shots.retain(|shot| self.output == Output::Raw || !files(shot).all(|path| path.is_file()));
        } else if let Some(path) =
            shots.iter().flat_map(files).find(|path| !self.overwrite && path.symlink_metadata().is_ok())
        {
            let resume = if matches!(self.output, Output::Sequence(_)) {
                ", or --resume to render only what is missing"
            } else {
                ""
            };
            return Err(Error::file(&path, format!("it exists; add --overwrite to replace it{resume}")));
        }
        Ok(shots)
    }

    /// Renders, and instead of writing hands each frame's bytes to `consume`, in order.
    pub fn stream(
        &self,
        offscreen: &mut Offscreen,
        scene: &mut Scene,
        encoding: Encoding,
        consume: impl Fn(&[u8]) -> Result<()> + Sync,
    ) -> Result<()> {
        let shots = self.plan(scene, offscreen.size())?;
        pipeline::run(offscreen, scene, &shots, (encoding, &Stream(consume)), self, Watch::default())
    }

    /// Renders and writes. No file gets its final name before it is whole.
    pub fn run(&self, offscreen: &mut Offscreen, scene: &mut Scene, watch: Watch) -> Result<()> {
        let (size, is_transparent) = (offscreen.size(), scene.description().is_transparent());
        let shots = self.plan(scene, size)?;
        (watch.progress)(Progress::Started(shots.len()));
        if shots.is_empty() {
            return Ok(());
        }
        let late = shots.iter().find(|shot| shot.frame > f64::from(scene.last_frame()) + 1000.0);
        if let Some(late) = late.filter(|_| scene.description().physics) {
            (watch.progress)(Progress::Warning(format!(
                "frame {} is far past the last key, on {}; physics runs all the way there",
                late.frame,
                scene.last_frame()
            )));
        }
        if self.frames.is_none() && scene.last_frame() == 0 && matches!(self.output, Output::Video(..)) {
            let warning =
                "nothing moves, so the video has one frame; add a motion, or a length such as --frames 0..300";
            (watch.progress)(Progress::Warning(warning.into()));
        }
        let rgba = if is_transparent { Encoding::Straight } else { Encoding::Opaque };
        let mut run = |scene: &mut Scene, encoding, sink: &dyn Sink| {
            pipeline::run(offscreen, scene, &shots, (encoding, sink), self, watch)
        };
        match &self.output {
            Output::Raw => {
                output::widen_pipe(std::io::stdout());
                let print = |pixels: &[u8]| {
                    let mut stdout = std::io::stdout().lock();
                    stdout.write_all(pixels).and_then(|()| stdout.flush()).map_err(Error::stdout)
                };
                run(scene, rgba, &Stream(print))
            }
            Output::Picture(_) | Output::Sequence(_) => {
                run(scene, rgba, &PictureFiles { export: self, size, is_transparent })
            }
            Output::Video(path, format) => {
                let video = Video::start(path, *format, self, scene, (&shots, size), watch)?;
                run(scene, format.encoding(is_transparent), &video)?;
                video.finish(watch)
            }
        }
    }
}
