//! What is on the stage and what it does: the content of a scene file, which the command line builds too.
//!
//! `docs/scene-file.md` explains every key.

mod crowd;
mod effects;
mod file;
mod values;

use std::collections::BTreeMap;
use std::path::PathBuf;

use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};

pub use crowd::{Cast, CrowdDesc, Formation, MOST_DANCERS};
pub use effects::{ExplosionDesc, JuliaDesc, MOST_PARTICLES, ShapesDesc, ShatterDesc};
pub use file::{DEMOS, Source, likely};
pub use values::{Colour, Count, Ease, Fraction, FrameNumber, FrameTime, Keyed, Number, Positive, Reference, Vector};

pub type Name = Reference<String>;
pub type File = Reference<PathBuf>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Description {
    pub version: u32,
    /// By default that of the last key.
    pub last_frame: Option<FrameNumber>,
    pub background: Keyed<Colour>,
    pub physics: bool,
    pub show_bodies: bool,
    pub show_bones: bool,
    pub wireframe: bool,
    pub music: Option<MusicDesc>,
    pub camera: CameraDesc,
    pub light: LightDesc,
    #[serde(rename = "model", skip_serializing_if = "Vec::is_empty")]
    pub models: Vec<ModelDesc>,
    #[serde(rename = "crowd", skip_serializing_if = "Vec::is_empty")]
    pub crowds: Vec<CrowdDesc>,
    pub julia: Option<JuliaDesc>,
    #[serde(rename = "explosion", skip_serializing_if = "Vec::is_empty")]
    pub explosions: Vec<ExplosionDesc>,
    pub shapes: Option<ShapesDesc>,
    #[serde(skip)]
    pub source: Option<Source>,
}

impl Default for Description {
    fn default() -> Self {
        Self {
            version: file::VERSION,
            last_frame: None,
            background: Colour(Vec4::ONE).into(),
            physics: true,
            show_bodies: false,
            show_bones: false,
            wireframe: false,
            music: None,
            camera: CameraDesc::default(),
            light: LightDesc::default(),
            models: Vec::new(),
            crowds: Vec::new(),
            julia: None,
            explosions: Vec::new(),
            shapes: None,
            source: None,
        }
    }
}

impl Description {
    pub fn is_transparent(&self) -> bool {
        self.background.values().any(|colour| colour.0.w < 1.0)
    }

    /// Each model and each of the crowds' casts, with its motions.
    pub fn performers(&self) -> impl Iterator<Item = (&File, &[File])> {
        let casts = self.crowds.iter().flat_map(|crowd| &crowd.cast).map(|cast| (&cast.file, &cast.motions[..]));
        self.models.iter().map(|model| (&model.file, &model.motions[..])).chain(casts)
    }

    /// The last frame on which one of its own settings changes.
    pub fn last_key(&self) -> u32 {
        let CameraDesc { target, angles, distance, fov, .. } = &self.camera;
        let vectors = [target, angles, &self.light.direction].into_iter().flatten().map(Keyed::last_frame);
        let others = [
            Some(self.background.last_frame()),
            distance.as_ref().map(Keyed::last_frame),
            fov.as_ref().map(Keyed::last_frame),
            self.light.colour.as_ref().map(Keyed::last_frame),
            self.julia.as_ref().map(JuliaDesc::last_key),
            self.shapes.as_ref().map(ShapesDesc::last_key),
        ];
        let lists =
            self.models.iter().map(ModelDesc::last_key).chain(self.explosions.iter().map(ExplosionDesc::last_key));
        vectors.chain(others.into_iter().flatten()).chain(lists).fold(0, u32::max)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MusicDesc {
    pub file: File,
    /// When on the timeline it starts, in seconds.
    #[serde(default)]
    pub offset: Number,
}

/// Each setting that is given overrides the motions, or the automatic framing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CameraDesc {
    pub motions: Vec<File>,
    pub framing: Framing,
    /// With this, `target` counts from that bone.
    pub follow: Option<Anchor>,
    pub target: Option<Keyed<Vector<Vec3>>>,
    /// In degrees.
    pub angles: Option<Keyed<Vector<Vec3>>>,
    /// Positive in front of the target, as MMD's panel shows it.
    pub distance: Option<Keyed<Number>>,
    pub fov: Option<Keyed<Number<1, 175>>>,
    pub perspective: Option<bool>,
}

/// What the view fits when no motion moves the camera.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Framing {
    #[default]
    Body,
    Head,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LightDesc {
    pub colour: Option<Keyed<Colour>>,
    pub direction: Option<Keyed<Vector<Vec3>>>,
    pub self_shadow: Option<bool>,
    pub ground_shadow: bool,
}

impl Default for LightDesc {
    fn default() -> Self {
        Self { colour: None, direction: None, self_shadow: None, ground_shadow: true }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelDesc {
    pub file: File,
    /// For others to refer to. By default the file's name without its extension.
    pub name: Option<String>,
    #[serde(default)]
    pub motions: Vec<File>,
    /// The frame on which its motions begin.
    #[serde(default)]
    pub start: Number<-432_000, 432_000>,
    #[serde(default, rename = "loop")]
    pub loops: bool,
    #[serde(default)]
    pub position: Keyed<Vector<Vec3>>,
    /// In degrees.
    #[serde(default)]
    pub rotation: Keyed<Vector<Vec3>>,
    #[serde(default = "one")]
    pub scale: Keyed<Number<0, 10_000>>,
    #[serde(default = "yes")]
    pub visible: Keyed<bool>,
    pub attach: Option<Anchor>,
    /// Frames on which its rigid bodies are put back on their bones.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub physics_resets: Vec<FrameNumber>,
    /// From a motion's name for a bone or morph to the model's.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub rename: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub morphs: BTreeMap<Name, Keyed<Number<-100, 100>>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub bones: BTreeMap<Name, BoneDesc>,
    pub shatter: Option<ShatterDesc>,
}

fn one<const HIGH: i32>() -> Keyed<Number<0, HIGH>> {
    Number(1.0).into()
}

fn yes() -> Keyed<bool> {
    true.into()
}

impl ModelDesc {
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self {
            file: file.into().into(),
            name: None,
            motions: Vec::new(),
            start: Number(0.0),
            loops: false,
            position: Keyed::default(),
            rotation: Keyed::default(),
            scale: one(),
            visible: yes(),
            attach: None,
            physics_resets: Vec::new(),
            rename: BTreeMap::new(),
            morphs: BTreeMap::new(),
            bones: BTreeMap::new(),
            shatter: None,
        }
    }

    pub fn name(&self) -> String {
        let stem = self.file.target.file_stem().unwrap_or_default().to_string_lossy();
        self.name.as_deref().map_or_else(|| stem.trim_start_matches(crate::files::BUILTIN), str::trim).to_owned()
    }

    fn last_key(&self) -> u32 {
        let bones = self.bones.values().flat_map(|bone| [&bone.position, &bone.rotation]).flatten();
        let vectors = bones.chain([&self.position, &self.rotation]).map(Keyed::last_frame);
        let others = [
            self.scale.last_frame(),
            self.visible.last_frame(),
            self.shatter.as_ref().map_or(0, ShatterDesc::last_key),
        ];
        vectors.chain(others).chain(self.morphs.values().map(Keyed::last_frame)).fold(0, u32::max)
    }
}

/// Replaces what the motions say about one bone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BoneDesc {
    /// From rest.
    pub position: Option<Keyed<Vector<Vec3>>>,
    /// In degrees.
    pub rotation: Option<Keyed<Vector<Vec3>>>,
}

/// A bone that something rides on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Anchor {
    /// By default the first model that has the bone.
    pub model: Option<Name>,
    pub bone: Name,
}
