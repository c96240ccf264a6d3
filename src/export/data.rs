//! The files beside a picture that say what is in it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use glam::{Mat3, Mat4, Vec3, Vec3Swizzles};
use png::{BitDepth, ColorType};
use serde_json::{Value, json};

use super::pictures::write_png;
use super::write_file;
use crate::Result;
use crate::gpu::Size;
use crate::render::DataPixel;
use crate::snapshot::{Dancer, Snapshot, View};

/// Bones lie under the skin, so one counts as visible up to this far behind its own model's surface.
const FLESH: f32 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DataKind {
    /// NAME.depth.npy: 32-bit floats, the distance along the view
    Depth,
    /// NAME.normal.png: world-space normals in 16 bits
    Normal,
    /// NAME.model.png: each pixel's model, counted from 1
    Model,
    /// NAME.material.png: each pixel's material, counted from 1
    Material,
    /// NAME.json: the camera's matrices, and each bone in 3D and in the picture
    Json,
}

impl DataKind {
    fn path(self, picture: &Path) -> PathBuf {
        picture.with_extension(match self {
            Self::Depth => "depth.npy",
            Self::Normal => "normal.png",
            Self::Model => "model.png",
            Self::Material => "material.png",
            Self::Json => "json",
        })
    }
}

/// `picture` and all that goes beside it.
pub fn paths(picture: PathBuf, kinds: &[DataKind]) -> Vec<PathBuf> {
    kinds.iter().map(|kind| kind.path(&picture)).chain([picture.clone()]).collect()
}

pub fn write(
    picture: &Path,
    kinds: &[DataKind],
    (snapshot, size): (&Snapshot, Size),
    pixels: &[DataPixel],
    overwrite: bool,
) -> Result<()> {
    let ids = |file: &mut dyn Write, id: fn(&DataPixel) -> u32| {
        let bytes: Vec<u8> = pixels.iter().flat_map(|pixel| (id(pixel) as u16).to_be_bytes()).collect();
        write_png(file, size, (ColorType::Grayscale, BitDepth::Sixteen), &bytes)
    };
    for (index, kind) in kinds.iter().enumerate().filter(|(index, kind)| !kinds[..*index].contains(kind)) {
        write_file(&kinds[index].path(picture), overwrite, |file| match kind {
            DataKind::Depth => write_depth(file, size, pixels),
            DataKind::Normal => {
                let channels = pixels.iter().flat_map(|pixel| ((pixel.normal() + 1.0) * 32767.5).round().to_array());
                let bytes: Vec<u8> = channels.flat_map(|channel| (channel as u16).to_be_bytes()).collect();
                write_png(file, size, (ColorType::Rgb, BitDepth::Sixteen), &bytes)
            }
            DataKind::Model => ids(file, |pixel| pixel.model),
            DataKind::Material => ids(file, |pixel| pixel.material),
            DataKind::Json => Ok(serde_json::to_writer(file, &describe(snapshot, size, pixels))?),
        })?;
    }
    Ok(())
}

/// NumPy's format: a signature, the header's length, and a header that pads the start to 128 bytes.
fn write_depth(file: &mut dyn Write, size: Size, pixels: &[DataPixel]) -> io::Result<()> {
    file.write_all(b"\x93NUMPY\x01\x00\x76\x00")?;
    writeln!(
        file,
        "{:117}",
        format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", size.y, size.x)
    )?;
    file.write_all(&pixels.iter().flat_map(|pixel| pixel.depth.to_le_bytes()).collect::<Vec<u8>>())
}

fn describe(snapshot: &Snapshot, size: Size, pixels: &[DataPixel]) -> Value {
    let view = View::new(&snapshot.camera, size);
    let (focal, centre) = (view.pixel_size().recip(), size.as_vec2() / 2.0);
    let intrinsics = Mat3::from_cols(Vec3::X * focal, Vec3::NEG_Y * focal, centre.extend(1.0));
    let rows = |matrix: Mat4| matrix.transpose().to_cols_array_2d();
    let model = |(dancer, id): (&Dancer, u32)| {
        let bone = |(index, bone): (usize, &crate::model::Bone)| {
            let position = Vec3::from(dancer.world_from_bone(index).translation);
            let projected = view.project(position);
            let inside =
                projected.filter(|at| at.xy().cmpge(glam::Vec2::ZERO).all() && at.xy().cmplt(size.as_vec2()).all());
            let is_visible = inside.is_some_and(|at| {
                let surface = pixels[at.y as usize * size.x as usize + at.x as usize];
                let allowance = if surface.model == id { FLESH * dancer.world_from_model.x_axis.length() } else { 0.0 };
                dancer.visible && (surface.model == 0 || at.z <= surface.depth + allowance)
            });
            let (pixel, depth) = (projected.map(Vec3::xy), projected.map(|at| at.z));
            json!({ "name": bone.name, "parent": bone.parent, "position": position, "pixel": pixel, "depth": depth, "in_frame": inside.is_some(), "visible": is_visible })
        };
        let model = &dancer.figure.model;
        let materials: Vec<_> = model.materials.iter().map(|material| &material.name).collect();
        json!({ "id": id, "name": model.name, "materials": materials, "bones": model.bones.iter().enumerate().map(bone).collect::<Vec<_>>() })
    };
    json!({
        "frame": snapshot.frame,
        "size": size,
        "camera": {
            "perspective": snapshot.camera.perspective,
            "view_from_world": rows(view.view_from_world),
            "clip_from_view": rows(view.clip_from_view),
            "intrinsics": intrinsics.transpose().to_cols_array_2d(),
        },
        "models": snapshot.dancers.iter().zip(1..).map(model).collect::<Vec<_>>(),
    })
}
