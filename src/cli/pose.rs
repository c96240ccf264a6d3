use std::fmt::Write;

use clap::Args;
use odori::export::{FrameList, VertexReader};
use odori::glam::Vec3;
use odori::render::Strategy;
use odori::snapshot::Snapshot;
use odori::{Gpu, Result, Scene, printable};

use super::options::DeviceOptions;
use super::scene::SceneOptions;
use super::terminal;

/// Print posed bone and vertex positions
///
/// The rows are tab-separated, in world space. With several models, each frame lists them in turn.
#[derive(Args)]
#[command(after_help = "Example:\n  odori pose model.pmx dance.vmd --frames 0..30 --vertices")]
pub struct Arguments {
    /// Timeline frames, 30 a second: N, A..B (without B), or a comma list [default: all]
    #[arg(long, value_name = "LIST")]
    frames: Option<FrameList>,
    /// Print the vertices too, as --skinning makes them
    #[arg(long)]
    vertices: bool,
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    device: DeviceOptions,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let mut library = arguments.scene.changes.reading.library();
    library.skip_textures = true;
    let mut load = || arguments.scene.load(&mut library);
    if arguments.vertices && arguments.device.skinning != Strategy::Cpu {
        arguments.device.with_gpu(load, |gpu, scene| print(arguments, scene, Some(gpu)))
    } else {
        print(arguments, load()?, None)
    }
}

fn print(arguments: &Arguments, mut scene: Scene, gpu: Option<&Gpu>) -> Result<()> {
    if !scene.description().crowds.is_empty() {
        return Err(odori::Error::Usage("a crowd is posed on the GPU and has no rows to print".into()));
    }
    let shots = arguments.frames.clone().unwrap_or_else(|| FrameList::through(scene.last_frame())).shots(30.0)?;
    let mut snapshot = Snapshot::default();
    let mut reader = gpu.map(VertexReader::new).transpose()?;
    let mut rows = String::from("frame\tkind\tindex\tx\ty\tz\tname\n");
    for shot in shots {
        scene.snapshot(shot.frame, 1.0, &mut snapshot);
        let frame = ((shot.frame * 1e6).round() / 1e6).to_string();
        let mut row = |kind: &str, index: usize, Vec3 { x, y, z }: Vec3, name: &str| {
            let _ = writeln!(rows, "{frame}\t{kind}\t{index}\t{x:.5}\t{y:.5}\t{z:.5}\t{}", printable(name));
        };
        for dancer in &snapshot.dancers {
            let figure = &dancer.figure;
            for (index, bone) in figure.model.bones.iter().enumerate() {
                row("bone", index, dancer.world_from_bone(index).translation.into(), &bone.name);
            }
            if !arguments.vertices {
                continue;
            }
            let skinned = match &mut reader {
                Some(reader) => reader
                    .read(figure, arguments.device.skinning, std::slice::from_ref(&dancer.deformation), &[0])?
                    .concat(),
                None => figure.skinned(&dancer.deformation),
            };
            for (index, &slot) in figure.skin.slot_of_vertex.iter().enumerate() {
                row("vertex", index, dancer.world_from_model.transform_point3(skinned[slot as usize].position), "");
            }
        }
        terminal::print(&rows)?;
        rows.clear();
    }
    Ok(())
}
