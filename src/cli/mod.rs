//! The command line: arguments, messages and exit status.

mod devices;
mod inspect;
mod options;
mod pose;
mod render;
mod terminal;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use odori::{Error, Result};

const EXAMPLES: &str = "\
Examples:
  odori                                          Play the built-in showcase
  odori model.zip dance.vmd camera.vmd song.mp3  Play a dance in a window
  odori render model.pmx dance.vmd -o dance.mp4  Make it a video
  odori inspect model.pmx dance.vmd              Find out why nothing moves";

/// Plays and renders MikuMikuDance models and dances with Vulkan.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = EXAMPLES, max_term_width = 120)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Render(render::Arguments),
    Inspect(inspect::Arguments),
    Pose(pose::Arguments),
    Devices(devices::Arguments),
}

pub fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) | Err(Error::ClosedPipe) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::say(&format!("error: {error}"));
            ExitCode::from(if matches!(error, Error::Usage(_)) { 2 } else { 1 })
        }
    }
}

fn run(cli: Cli) -> Result<()> {
    match cli.command.unwrap() {
        Command::Render(arguments) => render::run(&arguments),
        Command::Inspect(arguments) => inspect::run(&arguments),
        Command::Pose(arguments) => pose::run(&arguments),
        Command::Devices(arguments) => devices::run(&arguments),
    }
}
