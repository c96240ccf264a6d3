use std::path::PathBuf;

use clap::Args;
use odori::export::batch::{Batch, Mode, find_models};
use odori::export::{FrameList, Output, VideoFormat};
use odori::glam::UVec2;
use odori::{Error, Result};

use super::options::{DeviceOptions, PictureOptions};
use super::render::WritingOptions;
use super::scene::Changes;
use super::terminal::Progress;

const EXAMPLES: &str = "\
Examples:
  odori batch downloads/ --framing head --contact-sheet -o faces
  odori batch models.txt --mode motion --motion dance.vmd --format png --data depth,json --shard 3/8 -o set";

/// Render many models in one run
///
/// DIR/report.jsonl gets a line for each. A bad model does not end the run, but makes the exit status 1.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Models, zips, folders to search, or .txt lists with one of those on each line
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// The folder to write to
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// What to make of each model
    #[arg(long, default_value = "thumbnail")]
    mode: Mode,
    /// A motion or pose for every model
    #[arg(long, value_name = "FILE", required_if_eq("mode", "motion"))]
    motion: Vec<PathBuf>,
    /// For a turntable or a motion: png for a sequence, or a video format
    #[arg(long, default_value = "mp4", value_parser = ["png", "mp4", "webm", "mov", "gif"])]
    format: String,
    /// The frames of the motion; for a thumbnail the one to show
    #[arg(long, value_name = "LIST")]
    frames: Option<FrameList>,
    /// Take every model in a zip, not only the likely one
    #[arg(long)]
    all_models: bool,
    /// Also put the thumbnails on pages of a hundred
    #[arg(long)]
    contact_sheet: bool,
    #[command(flatten)]
    picture: PictureOptions,
    #[command(flatten)]
    writing: WritingOptions,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    device: DeviceOptions,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let batch = Batch {
        folder: arguments.output.clone(),
        mode: arguments.mode,
        video: VideoFormat::with_extension(&arguments.format),
        motions: arguments.motion.clone(),
        contact_sheet: arguments.contact_sheet,
        settings: arguments.picture.settings(UVec2::splat(512), &arguments.device),
        export: arguments.writing.export(Output::Raw, arguments.frames.clone()),
        adjust: &|description, library| arguments.changes.apply(description, library),
    };
    let (library, mut failures) = (arguments.changes.reading.library(), 0);
    arguments.device.with_gpu(
        || find_models(&arguments.inputs, arguments.all_models, &library),
        |gpu, items| {
            Progress::new("models")
                .watch(gpu, |watch| batch.run(gpu, &items, &library, watch).map(|failed| failures = failed))
        },
    )?;
    match failures {
        0 => Ok(()),
        _ => Err(Error::file(&batch.report_path(), format!("{failures} of the models failed"))),
    }
}
