use std::path::PathBuf;

use clap::{Args, ValueEnum};
use odori::bench::{self, Report, Sweep};
use odori::export::{FrameList, write_file};
use odori::render::Strategy;
use odori::scene::{Description, Library};
use odori::{Gpu, RenderSettings, Result, Scene};

use super::options::{DeviceOptions, PictureOptions, refuse_existing};
use super::scene::SceneOptions;
use super::terminal;

const EXAMPLES: &str = "\
Examples:
  odori bench skinning model.pmx dance.vmd --chart skinning.svg
  odori bench skinning --skinning compute --sweep bones --csv
  odori bench export model.pmx dance.vmd --json";

/// Measure this machine
///
/// With no files it measures the built-in dancer. A model without a motion gets the built-in dance.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    suite: Suite,
    /// Print JSON
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Print CSV
    #[arg(long)]
    csv: bool,
    /// Also draw the results
    #[arg(long, value_name = "FILE.svg")]
    chart: Option<PathBuf>,
    /// Replace the chart if it exists
    #[arg(long)]
    overwrite: bool,
    /// For skinning: only these sweeps [default: all]
    #[arg(long, value_name = "WHAT", value_delimiter = ',', conflicts_with = "no_sweep")]
    sweep: Vec<Sweep>,
    /// For skinning: measure only the model
    #[arg(long)]
    no_sweep: bool,
    /// For export: the frames to render
    #[arg(long, value_name = "LIST")]
    frames: Option<FrameList>,
    #[command(flatten)]
    picture: PictureOptions,
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    device: DeviceOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Suite {
    /// Every strategy, or the one that --skinning names, against the memory's limit and a textbook kernel
    Skinning,
    /// Posing, physics, skinning and parsing on one thread
    Animation,
    /// Julia feedback, particles and shatter
    Effects,
    /// Both paths on the same frames, at several sizes or the one that --crowd gives
    Crowd,
    /// Raw frames, PNG and MP4
    Export,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    arguments.chart.iter().try_for_each(|path| refuse_existing(path, arguments.overwrite))?;
    let mut library = arguments.scene.changes.reading.library();
    let mut description = if arguments.scene.files.is_empty() && arguments.scene.demo.is_none() {
        arguments.scene.describe_files(&["builtin:dance.vmd".into()], &mut library)?
    } else {
        arguments.scene.describe(&mut library)?
    };
    let casts = description.crowds.iter_mut().flat_map(|crowd| &mut crowd.cast).map(|cast| &mut cast.motions);
    let first = casts.chain(description.models.iter_mut().map(|model| &mut model.motions)).next();
    if let Some(motions) = first.filter(|motions| motions.is_empty() && arguments.scene.demo.is_none()) {
        motions.push(PathBuf::from("builtin:dance.vmd").into());
    }
    if arguments.suite == Suite::Crowd && description.crowds.is_empty() {
        let one = arguments.scene.changes.with_crowd(1);
        one.apply(&mut description, &mut library)?;
    }
    library.warnings.iter().for_each(|warning| terminal::warn(warning));
    if arguments.suite == Suite::Animation {
        return show(arguments, &bench::animation(&description, &mut library)?);
    }
    arguments
        .device
        .with_gpu(|| Ok(()), |gpu, ()| show(arguments, &measure(arguments, gpu, description, &mut library)?))
}

fn measure(arguments: &Arguments, gpu: &Gpu, description: Description, library: &mut Library) -> Result<Report> {
    let settings = arguments.picture.settings(RenderSettings::default().size, &arguments.device);
    let without_physics = Description { physics: false, ..description.clone() };
    match arguments.suite {
        Suite::Effects => {
            bench::effects(gpu, &arguments.device.gpu_options(), &mut Scene::load(without_physics, library)?, settings)
        }
        Suite::Crowd => {
            let changes = &arguments.scene.changes;
            bench::crowd(
                gpu,
                &description,
                library,
                settings,
                (changes.crowd, changes.crowd_raster.unwrap_or_default()),
            )
        }
        Suite::Export => bench::export(gpu, &description, library, settings, arguments.frames.clone()),
        Suite::Skinning | Suite::Animation => {
            let strategies =
                if settings.skinning == Strategy::Auto { &Strategy::ALL[..] } else { &[settings.skinning] };
            let sweeps = if arguments.sweep.is_empty() && !arguments.no_sweep {
                Sweep::value_variants()
            } else {
                &arguments.sweep
            };
            bench::skinning(gpu, &mut Scene::load(without_physics, library)?, strategies, sweeps)
        }
    }
}

fn show(arguments: &Arguments, report: &Report) -> Result<()> {
    arguments
        .chart
        .iter()
        .try_for_each(|path| write_file(path, arguments.overwrite, |file| file.write_all(report.chart().as_bytes())))?;
    match (arguments.json, arguments.csv) {
        (true, _) => terminal::print_json(&serde_json::json!(report)),
        (_, true) => terminal::print(&report.csv()),
        _ => terminal::print(&report.table()),
    }
}
