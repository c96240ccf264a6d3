//! Readers: bytes in, model types out. None of them touches the file system.

mod physics;
mod pmd;
mod pmx;
mod reader;
mod text;
pub mod texture;
mod texture_names;
mod vmd;
mod vpd;
mod x;

use crate::model::{Model, Motion};

/// What is wrong with a file, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{section}, at byte {offset}: {problem}")]
    Binary { section: &'static str, offset: usize, problem: String },
    #[error("line {line}: {problem}")]
    Text { line: usize, problem: String },
    #[error("{0}")]
    Unsupported(&'static str),
}

type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Pmd,
    Pmx,
    X,
    Vmd,
    Vpd,
}

impl Format {
    /// Tells the format from a file's first bytes.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let text = text::decode(&bytes[..bytes.len().min(128)]);
        match bytes {
            [b'P', b'm', b'd', ..] => Some(Self::Pmd),
            // Some models are locked against editors by changing the fourth byte.
            [b'P', b'M', b'X', ..] => Some(Self::Pmx),
            _ if bytes.starts_with(vmd::SIGNATURE) => Some(Self::Vmd),
            _ if text.trim_start().starts_with(vpd::SIGNATURE) => Some(Self::Vpd),
            _ if text.trim_start().starts_with("xof ") => Some(Self::X),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Pmd => "pmd",
            Self::Pmx => "pmx",
            Self::X => "x",
            Self::Vmd => "vmd",
            Self::Vpd => "vpd",
        }
    }

    pub fn is_model(self) -> bool {
        matches!(self, Self::Pmd | Self::Pmx | Self::X)
    }
}

/// A file's content with what reading it found out.
#[derive(Clone, Debug)]
pub struct Parsed<T> {
    pub format: Format,
    pub content: T,
    /// Counts as the file stores them, before duplicates and damaged entries were dropped.
    pub counts: Vec<(&'static str, usize)>,
    pub warnings: Vec<String>,
}

/// Reads a PMD, PMX or text X file.
pub fn read_model(bytes: &[u8]) -> Result<Parsed<Model>> {
    let mut warnings = Vec::new();
    let (format, data) = match Format::of(bytes) {
        Some(format @ Format::Pmd) => (format, pmd::read(bytes, &mut warnings)?),
        Some(format @ Format::Pmx) => (format, pmx::read(bytes, &mut warnings)?),
        Some(format @ Format::X) => (format, x::read(bytes)?),
        _ => return Err(Error::Unsupported("not a PMD, PMX or X model")),
    };
    let counts = vec![
        ("vertices", data.vertices.len()),
        ("triangles", data.indices.len() / 3),
        ("materials", data.materials.len()),
        ("bones", data.bones.len()),
        ("morphs", data.morphs.len()),
        ("rigid_bodies", data.bodies.len()),
        ("joints", data.joints.len()),
    ];
    Ok(Parsed { format, content: Model::new(data, &mut warnings), counts, warnings })
}

/// Reads a VMD motion, or a VPD pose as a motion with one frame.
pub fn read_motion(bytes: &[u8]) -> Result<Parsed<Motion>> {
    let mut warnings = Vec::new();
    let (format, (content, [bone_keys, morph_keys, camera_keys])) = match Format::of(bytes) {
        Some(format @ Format::Vmd) => (format, vmd::read(bytes, &mut warnings)?),
        Some(format @ Format::Vpd) => (format, vpd::read(bytes)?),
        _ => return Err(Error::Unsupported("not a VMD motion or a VPD pose")),
    };
    let counts = vec![
        ("bone_keys", bone_keys),
        ("morph_keys", morph_keys),
        ("camera_keys", camera_keys),
        ("light_keys", content.light.len()),
        ("shadow_keys", content.self_shadow.len()),
        ("switch_keys", content.visibility.len()),
        ("last_frame", content.last_frame() as usize),
    ];
    Ok(Parsed { format, content, counts, warnings })
}
