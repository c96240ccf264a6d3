//! Options that several commands share.

use std::path::PathBuf;

use clap::Args;
use clap::builder::PossibleValuesParser;
use odori::files::NameEncoding;
use odori::glam::{UVec2, Vec3};
use odori::gpu::PassTime;
use odori::model::limits;
use odori::render::Strategy;
use odori::scene::description::{
    Anchor, Colour, DEMOS, ExplosionDesc, FrameTime, Framing, JuliaDesc, MOST_DANCERS, Number, ShatterDesc, Vector,
};
use odori::scene::{Description, Library, describe};
use odori::snapshot::{CrowdRaster, JuliaLook};
use odori::{Error, Gpu, GpuOptions, RenderSettings, Result, Scene, profile};

use super::terminal;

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
    #[arg(long, value_name = "N", conflicts_with_all = ["morph", "bone", "attach", "shatter", "show_bodies", "show_bones"], value_parser = clap::value_parser!(u32).range(1..=MOST_DANCERS as i64))]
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
        if let (Some(bone), Some(model)) = (&self.attach, scene.models.last_mut()) {
            model.attach = Some(Anchor { model: None, bone: bone.clone().into() });
        }

        if let Some(count) = self.crowd {
            scene.set_crowd(count, library)?;
        }
        for crowd in &mut scene.crowds {
            (crowd.raster, crowd.lod) = (self.crowd_raster.unwrap_or(crowd.raster), crowd.lod && !self.no_lod);
        }

        let load = |model: &odori::scene::description::ModelDesc| {
            library.figure(&model.file.target).map_err(|error| scene.blame(&model.file, error))
        };
        let models: Vec<_> =
            scene.models.iter().map(load).map(|figure| Ok(figure?.model.clone())).collect::<Result<_>>()?;
        // Those that pass the test; if none does, the first, so that loading says what is wrong.
        let those = |test: &dyn Fn(&odori::model::Model) -> bool| {
            let passing: Vec<usize> = (0..models.len()).filter(|&index| test(&models[index])).collect();
            if passing.is_empty() { (0..models.len().min(1)).collect() } else { passing }
        };
        let is_named =
            |wanted: &str, names: [&String; 2]| names.iter().any(|name| name.trim().eq_ignore_ascii_case(wanted));
        for (name, weight) in &self.morph {
            for index in
                those(&|model| model.morphs.iter().any(|morph| is_named(name, [&morph.name, &morph.english_name])))
            {
                scene.models[index].morphs.insert(name.clone().into(), Number(*weight).into());
            }
        }
        for (name, numbers) in &self.bone {
            for index in those(&|model| model.bones.iter().any(|bone| is_named(name, [&bone.name, &bone.english_name])))
            {
                let mut vectors = numbers.chunks(3).map(|three| Vector(Vec3::from_slice(three)).into());
                let bone = scene.models[index].bones.entry(name.clone().into()).or_default();
                (bone.rotation, bone.position) = (vectors.next(), vectors.next().or(bone.position.take()));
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

#[derive(Args)]
#[command(next_help_heading = "Device")]
pub struct DeviceOptions {
    /// An index, a UUID or part of a name from `odori devices`, or `hardware` to refuse a software driver
    #[arg(long, value_name = "INDEX|NAME")]
    gpu: Option<String>,
    /// Run the validation layer with synchronization checks. Any message fails the run
    #[arg(long)]
    validate: bool,
    /// Draw as on a device that lacks that stage
    #[arg(long)]
    no_geometry_shader: bool,
    /// How bones reach the vertices
    #[arg(long, value_name = "NAME", default_value = "auto")]
    pub skinning: Strategy,
}

impl DeviceOptions {
    pub fn gpu_options(&self) -> GpuOptions {
        GpuOptions { device: self.gpu.clone(), validate: self.validate, no_geometry_shader: self.no_geometry_shader }
    }

    pub fn warn_if_slow(&self, gpu: &Gpu) {
        if gpu.adapter().is_software() && self.gpu.is_none() {
            terminal::warn(&format!("no GPU was found, so {} renders on the CPU", gpu.adapter().name));
        }
    }

    /// Runs `work` with the device, and then fails on any leak or validation message.
    ///
    /// Drivers are slow to start, so `prepare` runs meanwhile.
    pub fn with_gpu<T>(
        &self,
        prepare: impl FnOnce() -> Result<T>,
        work: impl FnOnce(&Gpu, T) -> Result<()>,
    ) -> Result<()> {
        let (prepared, gpu) = std::thread::scope(|threads| {
            let gpu = threads.spawn(|| Gpu::new(&self.gpu_options()));
            (prepare(), gpu.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let (prepared, gpu) = (prepared?, gpu?);
        self.warn_if_slow(&gpu);
        work(&gpu, prepared)?;
        Ok(gpu.close()?)
    }
}

#[derive(Args)]
pub struct PictureOptions {
    /// Width and height in pixels [default: 1920x1080; for a window 1280x720; for a batch 512x512]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<UVec2>,
    /// Samples for each pixel
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = samples)]
    msaa: u32,
}

impl PictureOptions {
    pub fn settings(&self, default_size: UVec2, device: &DeviceOptions) -> RenderSettings {
        RenderSettings { size: self.size.unwrap_or(default_size), msaa: self.msaa, skinning: device.skinning }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Profiling")]
pub struct ProfileOptions {
    /// Under RenderDoc, capture this frame
    #[arg(long, value_name = "FRAME", value_parser = frame)]
    pub capture: Option<f64>,
    /// Print each pass's GPU and CPU time at the end
    #[arg(long)]
    profile: bool,
    /// Also write them as a Chrome trace
    #[arg(long, value_name = "FILE.json")]
    trace: Option<PathBuf>,
}

impl ProfileOptions {
    pub fn is_on(&self) -> bool {
        self.profile || self.trace.is_some()
    }

    /// Before the run, so that it is not wasted.
    pub fn check(&self, overwrite: bool) -> Result<()> {
        self.trace.iter().try_for_each(|path| refuse_existing(path, overwrite))
    }

    pub fn report(&self, times: &[PassTime], overwrite: bool) -> Result<()> {
        if self.is_on() {
            terminal::say(&profile::table(times));
        }
        let write = |path: &PathBuf| {
            odori::export::write_file(path, overwrite, |file| {
                Ok(serde_json::to_writer(file, &profile::chrome_trace(times))?)
            })
        };
        self.trace.iter().try_for_each(write)
    }
}

pub fn refuse_existing(path: &std::path::Path, overwrite: bool) -> Result<()> {
    if !overwrite && path.exists() {
        Err(Error::file(path, "it exists; add --overwrite to replace it"))
    } else {
        Ok(())
    }
}

type Parsed<T> = std::result::Result<T, String>;

pub fn number<const LOW: i32, const HIGH: i32>(text: &str) -> Parsed<f32> {
    let value: f32 = text.trim().parse().map_err(|_| format!("`{text}` is not a number"))?;
    Number::<LOW, HIGH>::try_from(value).map(|number| number.0)
}

fn frame(text: &str) -> Parsed<f64> {
    let frame: f64 = text.trim().parse().map_err(|_| format!("`{text}` is not a frame"))?;
    FrameTime::try_from(frame as f32).map(|_| frame)
}

pub fn fps(text: &str) -> Parsed<f64> {
    text.trim()
        .parse()
        .ok()
        .filter(|fps| (0.01..=1000.0).contains(fps))
        .ok_or("expected a rate from 0.01 to 1000".into())
}

fn samples(text: &str) -> Parsed<u32> {
    text.trim()
        .parse()
        .ok()
        .filter(|count: &u32| count.is_power_of_two() && *count <= 64)
        .ok_or("expected 1, 2, 4, 8 or so".into())
}

fn size(text: &str) -> Parsed<UVec2> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=limits::IMAGE_SIDE).contains(side));
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or_else(|| format!("expected a size such as 1280x720, with sides from 1 to {}", limits::IMAGE_SIDE))
}

fn morph(text: &str) -> Parsed<(String, f32)> {
    let (name, weight) = text.rsplit_once('=').ok_or("expected NAME=WEIGHT")?;
    Ok((name.trim().into(), number::<-100, 100>(weight)?))
}

fn bone(text: &str) -> Parsed<(String, Vec<f32>)> {
    let (name, numbers) = text.rsplit_once('=').ok_or("expected NAME=X,Y,Z")?;
    let numbers: Vec<f32> = numbers.split(',').map(number::<-100_000, 100_000>).collect::<Parsed<_>>()?;
    if matches!(numbers.len(), 3 | 6) {
        Ok((name.trim().into(), numbers))
    } else {
        Err("expected three angles, or three angles and three distances".into())
    }
}
