//! The commands that print what is built in.

use clap::builder::PossibleValuesParser;
use clap::{Args, CommandFactory};
use odori::scene::Description;
use odori::scene::description::DEMOS;
use odori::{Error, Result};

use super::{Cli, terminal};

/// Print a demo's scene file, to start your own from
#[derive(Args)]
#[command(after_help = "Example:\n  odori scene showcase > mine.toml")]
pub struct SceneArguments {
    #[arg(default_value = "showcase", value_parser = PossibleValuesParser::new(DEMOS))]
    demo: String,
}

pub fn scene(arguments: &SceneArguments) -> Result<()> {
    Description::demo(&arguments.demo)?.source.iter().try_for_each(|source| terminal::print(&source.text))
}

pub fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "odori", &mut script);
    terminal::print(&String::from_utf8_lossy(&script))
}

/// One page, with a section for each command.
pub fn man() -> Result<()> {
    let (mut page, mut command) = (Vec::new(), Cli::command());
    command.build();
    clap_mangen::Man::new(command.clone()).render(&mut page).map_err(Error::stdout)?;
    for subcommand in
        command.get_subcommands().filter(|subcommand| !matches!(subcommand.get_name(), "help" | "play" | "man"))
    {
        let (man, mut section) = (clap_mangen::Man::new(subcommand.clone()), Vec::new());
        man.render_synopsis_section(&mut section)
            .and_then(|()| man.render_options_section(&mut section))
            .map_err(Error::stdout)?;
        page.extend(
            format!(
                ".SH \"ODORI {}\"\n{}",
                subcommand.get_name().to_uppercase(),
                String::from_utf8_lossy(&section).replace(".SH", ".SS")
            )
            .bytes(),
        );
    }
    terminal::print(&String::from_utf8_lossy(&page))
}
