use std::sync::Arc;

use clap::Args;
use odori::export::FrameList;
use odori::player::Player;
use odori::{RenderSettings, Result};

use super::options::{DeviceOptions, PictureOptions, ProfileOptions};
use super::scene::SceneOptions;
use super::terminal;

#[derive(Args)]
pub struct Arguments {
    /// The frame N to start on, or the range A..B to loop
    #[arg(long, value_name = "LIST")]
    frames: Option<FrameList>,
    /// Start paused
    #[arg(long)]
    paused: bool,
    /// Start with the panel hidden; H shows it
    #[arg(long)]
    no_panel: bool,
    #[command(flatten)]
    picture: PictureOptions,
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    device: DeviceOptions,
    #[command(flatten)]
    profile: ProfileOptions,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { frames, paused, no_panel, picture, scene: options, device, profile } = arguments;
    profile.check(false)?;
    let mut library = options.changes.reading.library();
    let (scene, shots) =
        (options.load(&mut library)?, frames.map(|frames| frames.shots(30.0)).transpose()?.unwrap_or_default());
    let player = Player {
        gpu: device.gpu_options(),
        settings: picture.settings(RenderSettings::default().size, &device),
        size: picture.size,
        first_frame: shots.first().map_or(0.0, |shot| shot.frame),
        loop_end: shots.last().filter(|_| shots.len() > 1).map(|shot| shot.frame),
        paused,
        panel: !no_panel,
        capture: profile.capture,
        profile: profile.is_on(),
        reload: Arc::new(move |library| options.describe(library)),
        stop: terminal::interruption(),
        say: terminal::say,
    };
    profile.report(&player.play(scene, library)?, false)
}
