//! The files and options that make a scene.

use std::path::PathBuf;

use clap::Args;
use clap::builder::PossibleValuesParser;
use odori::files::NameEncoding;
use odori::glam::Vec3;
use odori::model::Model;
use odori::scene::description::{
    Anchor, Colour, DEMOS, ExplosionDesc, Framing, JuliaDesc, MOST_DANCERS, ModelDesc, Number, ShatterDesc, Vector,
};
use odori::scene::{Description, Library, describe};
use odori::snapshot::{CrowdRaster, JuliaLook};
use odori::{Error, Result, Scene};

use super::terminal;
use super::values::{bone, frame, morph, number};

#[derive(Args)]
pub struct SceneOptions {
    /// Models, motions, poses, sounds, zips, folders or a scene file. A motion goes to the model before it
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// A built-in scene. A model and a motion that are also given take the place of its own
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(DEMOS))]
    pub demo: Option<String>,
    #[command(flatten)]
    pub changes: Changes,
}

/// The simple cases of what a scene file can say.
#[derive(Args, Clone)]
#[command(next_help_heading = "Scene")]
pub struct Changes {
    /// #rrggbb or transparent [default: white]
    #[arg(long, value_name = "COLOUR")]
    background: Option<Colour>,
    /// Keys and IK only
    #[arg(long)]
    no_physics: bool,
    /// Shade by the toon ramps alone
    #[arg(long)]
    no_self_shadow: bool,
    /// Cast no shadow on the floor
    #[arg(long)]
    no_ground_shadow: bool,
    /// What the view fits when no motion moves the camera
    #[arg(long, value_name = "PART")]
    framing: Option<Framing>,
    /// Set a morph of each model that has it
    #[arg(long, value_name = "NAME=WEIGHT", value_parser = morph)]
    morph: Vec<(String, f32)>,
    /// Turn a bone by degrees about X, Y and Z; three more numbers move it
    #[arg(long, value_name = "NAME=X,Y,Z", value_parser = bone)]
    bone: Vec<(String, Vec<f32>)>,
    /// Put the last model on a bone of another
    #[arg(long, value_name = "BONE")]
    attach: Option<String>,
    /// Stand the dancers side by side, this far apart; one is about 20 tall
    #[arg(long, value_name = "DISTANCE", allow_negative_numbers = true, value_parser = number::<-1000, 1000>)]
    apart: Option<f32>,
    /// Shatter the dancers by this amount
    #[arg(long, value_name = "AMOUNT", allow_negative_numbers = true, value_parser = number::<-1000, 1000>)]
    shatter: Option<f32>,
    /// Put Julia feedback behind the stage
    #[arg(long, value_name = "LOOK")]
    julia: Option<JuliaLook>,
    /// Set off an explosion on the dancer on these frames
    #[arg(long, value_name = "FRAME", value_delimiter = ',', value_parser = frame)]
    explode: Vec<f64>,
    /// N copies of the dancers, each at its own place and time
    #[arg(long, value_name = "N", conflicts_with_all = ["morph", "bone", "attach", "apart", "shatter", "show_bodies", "show_bones"], value_parser = clap::value_parser!(u32).range(1..=MOST_DANCERS as i64))]
    pub crowd: Option<u32>,
    /// What rasterises a crowd [default: auto]
    #[arg(long, value_name = "NAME")]
    pub crowd_raster: Option<CrowdRaster>,
    /// Draw a crowd in full detail at every distance
    #[arg(long)]
    no_lod: bool,
    /// Draw the rigid bodies over each model
    #[arg(long)]
    show_bodies: bool,
    /// Draw the bones over each model
    #[arg(long)]
    show_bones: bool,
    /// Start the music this much later; if negative, skip its beginning
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, value_parser = number::<-14_400, 14_400>)]
    music_offset: Option<f32>,
    #[command(flatten)]
    pub reading: ReadingOptions,
}

#[derive(Args, Clone)]
pub struct ReadingOptions {
    /// The encoding of names in a zip, such as shift_jis or gbk [default: told from the names]
    #[arg(long, value_name = "NAME")]
    zip_encoding: Option<NameEncoding>,
}

impl ReadingOptions {
    pub fn library(&self) -> Library {
        let mut library = Library::default();
        library.zip_names = self.zip_encoding.unwrap_or_default();
        library
    }
}

impl SceneOptions {
    pub fn describe(&self, library: &mut Library) -> Result<Description> {
        self.describe_files(&self.files, library)
    }

    pub fn describe_files(&self, files: &[PathBuf], library: &mut Library) -> Result<Description> {
        let demo = self.demo.as_deref().or((files.is_empty() && self.changes.crowd.is_some()).then_some("crowd"));
        let mut description = describe(files, demo, library)?;
        self.changes.apply(&mut description, library)?;
        Ok(description)
    }

    /// Loads the scene, and prints the warnings.
    pub fn load(&self, library: &mut Library) -> Result<Scene> {
        let scene = self.describe(library).and_then(|description| Scene::load(description, library));
        library.warnings.iter().for_each(|warning| terminal::warn(warning));
        scene
    }
}

impl Changes {
    pub fn with_crowd(&self, count: u32) -> Self {
        Self { crowd: Some(count), ..self.clone() }
    }

    pub fn apply(&self, scene: &mut Description, library: &mut Library) -> Result<()> {
        scene.physics &= !self.no_physics;
        scene.light.ground_shadow &= !self.no_ground_shadow;
        scene.light.self_shadow = if self.no_self_shadow { Some(false) } else { scene.light.self_shadow };
        scene.show_bodies |= self.show_bodies;
        scene.show_bones |= self.show_bones;
        scene.camera.framing = self.framing.unwrap_or(scene.camera.framing);
        if let Some(colour) = self.background {
            scene.background = colour.into();
        }
        if let Some(look) = self.julia {
            scene.julia.get_or_insert_with(JuliaDesc::backdrop).look = look;
        }
        if let Some(offset) = self.music_offset {
            scene
                .music
                .as_mut()
                .ok_or_else(|| Error::Usage("--music-offset needs a sound among the files".into()))?
                .offset = Number(offset);
        }
        if let Some(bone) = &self.attach {
            let [_, .., model] = &mut scene.models[..] else {
                return Err(Error::Usage("--attach needs two models: a dancer, and then what it carries".into()));
            };
            model.attach = Some(Anchor { model: None, bone: bone.clone().into() });
        }

        if let Some(count) = self.crowd {
            scene.set_crowd(count, library)?;
        }
        for crowd in &mut scene.crowds {
            (crowd.raster, crowd.lod) = (self.crowd_raster.unwrap_or(crowd.raster), crowd.lod && !self.no_lod);
        }
        self.apply_to_models(scene, library)
    }

    fn apply_to_models(&self, scene: &mut Description, library: &mut Library) -> Result<()> {
        let load =
            |model: &ModelDesc| library.figure(&model.file.target).map_err(|error| scene.blame(&model.file, error));
        let models: Vec<_> =
            scene.models.iter().map(load).map(|figure| Ok(figure?.model.clone())).collect::<Result<_>>()?;
        // Those that pass the test; if none does, the first, so that loading says what is wrong.
        let those = |test: &dyn Fn(&Model) -> bool| {
            let passing: Vec<usize> = (0..models.len()).filter(|&index| test(&models[index])).collect();
            if passing.is_empty() { (0..models.len().min(1)).collect() } else { passing }
        };
        for (name, weight) in &self.morph {
            for index in those(&|model| model.has_morph(name)) {
                scene.models[index].morphs.insert(name.clone().into(), Number(*weight).into());
            }
        }
        for (name, numbers) in &self.bone {
            for index in those(&|model| model.has_bone(name)) {
                let mut vectors = numbers.chunks(3).map(|three| Vector(Vec3::from_slice(three)).into());
                let bone = scene.models[index].bones.entry(name.clone().into()).or_default();
                (bone.rotation, bone.position) = (vectors.next(), vectors.next().or(bone.position.take()));
            }
        }
        if let Some(distance) = self.apart {
            let dancers = those(&|model| model.is_character());
            for (place, &index) in dancers.iter().enumerate() {
                let x = distance * (place as f32 - (dancers.len() - 1) as f32 / 2.0);
                scene.models[index].position = Vector(Vec3::X * x).into();
            }
        }
        if let Some(amount) = self.shatter {
            for index in those(&|model| model.is_character()) {
                scene.models[index].shatter.get_or_insert_with(ShatterDesc::default).amount = Number(amount).into();
            }
        }
        let has_chest = models.iter().any(|model| model.bone_named(ExplosionDesc::CHEST).is_some());
        scene.explosions.extend(self.explode.iter().map(|&frame| ExplosionDesc::on_dancer(frame, has_chest)));
        Ok(())
    }
}
