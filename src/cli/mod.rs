//! The command line: arguments, messages and exit status.

mod batch;
mod bench;
mod devices;
mod inspect;
mod manual;
mod options;
mod play;
mod pose;
mod render;
mod scene;
mod terminal;
mod values;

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
    #[command(flatten)]
    play: play::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Play in a window, as Odori does with no command
    Play(play::Arguments),
    Render(render::Arguments),
    Inspect(inspect::Arguments),
    Pose(pose::Arguments),
    Batch(batch::Arguments),
    Bench(bench::Arguments),
    Devices(devices::Arguments),
    Scene(manual::SceneArguments),
    /// Print a shell's completion script
    Completions {
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    Man,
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
    match cli.command.unwrap_or(Command::Play(cli.play)) {
        Command::Play(arguments) => play::run(arguments),
        Command::Batch(arguments) => batch::run(&arguments),
        Command::Scene(arguments) => manual::scene(&arguments),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::man(),
        Command::Render(arguments) => render::run(&arguments),
        Command::Inspect(arguments) => inspect::run(&arguments),
        Command::Pose(arguments) => pose::run(&arguments),
        Command::Bench(arguments) => bench::run(&arguments),
        Command::Devices(arguments) => devices::run(&arguments),
    }
}
