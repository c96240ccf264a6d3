use std::io::IsTerminal;
use std::path::PathBuf;

use clap::Args;
use odori::export::{DataKind, FrameList, Output, Shard};
use odori::{Error, Export, Offscreen, RenderSettings, Result};

use super::options::{DeviceOptions, PictureOptions, ProfileOptions};
use super::scene::SceneOptions;
use super::terminal::{self, Progress};
use super::values::fps;

const EXAMPLES: &str = "\
Examples:
  odori render -o showcase.mp4
  odori render model.pmx dance.vmd camera.vmd song.wav -o dance.mp4
  odori render model.zip pose.vpd --background transparent -o pose.png
  odori render scene.toml --shard 2/8 --resume -o frames/%05d.png";

/// Render to pictures or video, with no display
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// x.png, dir/%04d.png, x.mp4, x.webm, x.mov, x.gif, or - for raw RGBA8 frames on standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Timeline frames, 30 a second: N, A..B (without B), or a comma list [default: all; for one picture 0]
    #[arg(long, value_name = "LIST")]
    frames: Option<FrameList>,
    #[command(flatten)]
    picture: PictureOptions,
    #[command(flatten)]
    writing: WritingOptions,
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    device: DeviceOptions,
    #[command(flatten)]
    profile: ProfileOptions,
}

#[derive(Args)]
pub struct WritingOptions {
    /// Output frames a second
    #[arg(long, value_name = "N", default_value_t = 30.0, value_parser = fps)]
    fps: f64,
    /// Replace files that exist
    #[arg(long, conflicts_with = "resume")]
    overwrite: bool,
    /// Keep the files that exist, and render the rest
    #[arg(long)]
    resume: bool,
    /// Do only part K, counted from 1, of N equal parts
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Write these beside each PNG
    #[arg(long, value_name = "KINDS", value_delimiter = ',')]
    data: Vec<DataKind>,
    /// ffmpeg options that follow Odori's own, split at spaces, such as "-crf 23 -preset slow"
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true)]
    encoder: Option<String>,
}

impl WritingOptions {
    pub fn export(&self, output: Output, frames: Option<FrameList>) -> Export {
        Export {
            frames,
            fps: self.fps,
            shard: self.shard.unwrap_or_default(),
            overwrite: self.overwrite,
            resume: self.resume,
            data: self.data.clone(),
            encoder_arguments: self
                .encoder
                .iter()
                .flat_map(|options| options.split_whitespace())
                .map(Into::into)
                .collect(),
            ..Export::to(output)
        }
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { output, frames, picture, writing, scene, device, profile } = arguments;
    let export = Export { capture: profile.capture, ..writing.export(Output::named(output)?, frames.clone()) };
    if export.output == Output::Raw && std::io::stdout().is_terminal() {
        return Err(Error::Usage("raw frames are not for a terminal; pipe them to a program or a file".into()));
    }
    profile.check(export.overwrite)?;
    let settings = picture.settings(RenderSettings::default().size, device);
    let load = || {
        let scene = scene.load(&mut scene.changes.reading.library())?;
        export.plan(&scene, settings.size).map(|_| scene)
    };
    device.with_gpu(load, |gpu, mut scene| {
        let (mut offscreen, progress) = (Offscreen::new(gpu, settings)?, Progress::new("frames"));
        if profile.is_on() {
            offscreen.take_times()?;
        }
        let exported = progress.watch(gpu, |watch| export.run(&mut offscreen, &mut scene, watch));
        let done = progress.done();
        drop(progress);
        if exported.is_err() && done > 0 && matches!(export.output, Output::Sequence(_)) {
            terminal::say(&format!("{done} finished frames were kept; add --resume to go on"));
        }
        exported?;
        profile.report(&offscreen.take_times()?, export.overwrite)
    })
}
