//! From a [`Snapshot`] to a picture. [`Renderer::record`] is the frame, top to bottom; each pass has its own file.

pub(crate) mod cache;
mod crowd;
mod data;
mod encode;
mod eraser;
mod explosion;
mod figure;
mod frame;
mod julia;
#[cfg(test)]
mod layout_tests;
mod material;
mod mesh;
mod puffs;
mod shadow;
mod shape;
pub mod skinning;
mod targets;

/// The compiled shaders, one constant for each file and variant in `shaders/`.
pub(crate) mod shaders {
    use crate::gpu::{Shader, Stage};
    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}

pub use crowd::Bucket;
pub use data::DataPixel;
pub use encode::{Encoder, Encoding};
pub use julia::JuliaPass;
pub use skinning::Strategy;
pub use targets::COLOUR;

use crate::gpu::{Commands, Error, Gpu, Image, Result, Size, Slice};
use crate::snapshot::{Snapshot, View};
use crowd::CrowdPass;
use data::DataPass;
use explosion::ExplosionPass;
use frame::Frame;
use mesh::{MeshPass, Pass};
use shadow::ShadowMap;
use shape::ShapePass;
use targets::Targets;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RenderSettings {
    pub size: Size,
    /// Samples for each pixel.
    pub msaa: u32,
    pub skinning: Strategy,
}

impl Default for RenderSettings {
    fn default() -> Self {
        Self { size: Size::new(1920, 1080), msaa: 4, skinning: Strategy::Auto }
    }
}

pub struct Renderer {
    settings: RenderSettings,
    targets: Targets,
    meshes: MeshPass,
    shadow_map: ShadowMap,
    crowds: CrowdPass,
    shapes: ShapePass,
    explosions: ExplosionPass,
    julia: JuliaPass,
    data: DataPass,
    /// The latest frame's uniforms.
    frame: Option<Slice>,
    /// [`Commands::abandoned`] as of the latest frame.
    abandoned: u64,
}

impl Renderer {
    /// Pipelines, and the images of effects, are made when a frame first needs them.
    pub fn new(gpu: &Gpu, settings: RenderSettings) -> Result<Self> {
        let (adapter, counts) = (gpu.adapter(), gpu.adapter().sample_counts());
        if !counts.contains(&settings.msaa) {
            return Err(Error::Unsupported(format!(
                "{} cannot do {}x MSAA; it offers {counts:?}",
                adapter.name, settings.msaa
            )));
        }
        let targets = Targets::new(gpu, settings.size, settings.msaa)?;
        Ok(Self {
            settings,
            meshes: MeshPass::new(gpu, targets.formats, settings.skinning)?,
            shadow_map: ShadowMap::new(gpu)?,
            crowds: CrowdPass::new(gpu, targets.formats)?,
            shapes: ShapePass::new(targets.formats),
            explosions: ExplosionPass::new(targets.formats),
            julia: JuliaPass::new(gpu)?,
            data: DataPass::default(),
            targets,
            frame: None,
            abandoned: 0,
        })
    }

    pub fn settings(&self) -> RenderSettings {
        self.settings
    }

    /// Julia feedback is lost, and must be replayed from its first step.
    pub fn resize(&mut self, gpu: &Gpu, size: Size) -> Result<()> {
        self.targets = Targets::new(gpu, size, self.settings.msaa)?;
        self.settings.size = size;
        Ok(())
    }

    pub fn set_skinning(&mut self, gpu: &Gpu, strategy: Strategy) {
        self.settings.skinning = strategy;
        self.meshes.set_strategy(gpu, strategy);
    }

    /// Records one frame, and returns its picture: RGBA8, premultiplied, ready for [`Use::AnyRead`](crate::gpu::Use).
    ///
    /// The picture is the caller's to read until the next call.
    pub fn record(&mut self, commands: &mut Commands, snapshot: &Snapshot) -> Result<&Image> {
        self.recover(commands)?;
        let view = View::new(&snapshot.camera, self.settings.size);
        let shadows = shadow::Fit::new(snapshot);
        let frame = *self.frame.insert(commands.upload(&[Frame::new(snapshot, &view, &shadows)])?);

        self.meshes.prepare(commands, snapshot, shadows.is_on())?;
        self.shapes.prepare(commands, &snapshot.shapes)?;
        self.explosions.prepare(commands, &snapshot.bursts)?;

        let shadow_map = self.shadow_map.record(commands, &shadows, |commands, map| {
            self.meshes.draw(commands, snapshot, frame, Pass::ShadowMap(map), |_| true)
        })?;

        self.crowds.prepare(commands, snapshot, view.size, [frame.into(), shadow_map])?;

        // A backdrop goes behind the finished stage, so that the echo can read the stage by itself.
        let background = if snapshot.julia.is_some() { glam::Vec4::ZERO } else { snapshot.background };
        let stage = self.targets.record_stage(commands, background, |commands| {
            let surfaces = Pass::Surface(shadow_map);
            commands.pass(c"scenery", |commands| {
                self.meshes.draw(commands, snapshot, frame, surfaces, |dancer| dancer.is_scenery)
            })?;
            self.crowds.draw(commands, snapshot, [frame.into(), shadow_map])?;
            if snapshot.has_ground_shadow() {
                let casts = |dancer: &crate::snapshot::Dancer| !dancer.is_scenery;
                commands.pass(c"ground shadow", |commands| {
                    self.meshes.draw(commands, snapshot, frame, Pass::GroundShadow(shadow_map), casts)
                })?;
            }
            commands.pass(c"dancers", |commands| {
                self.meshes.draw(commands, snapshot, frame, surfaces, |dancer| !dancer.is_scenery)
            })?;
            if snapshot.wireframe {
                commands.pass(c"wireframe", |commands| {
                    self.meshes.draw(commands, snapshot, frame, Pass::Wire(shadow_map), |_| true)
                })?;
            }
            self.shapes.draw(commands, frame, &snapshot.shapes)?;
            self.explosions.draw(commands, frame, &snapshot.bursts)
        })?;

        let Some(julia) = &snapshot.julia else { return Ok(stage) };
        self.julia.advance(commands, julia, stage)?;
        self.julia.compose(commands, julia, snapshot.background, stage)
    }

    /// After a frame that failed, the caches hold things that were never uploaded, so everything starts afresh.
    fn recover(&mut self, commands: &Commands) -> Result<()> {
        if self.abandoned != commands.abandoned() {
            *self = Self { abandoned: commands.abandoned(), ..Self::new(commands.gpu(), self.settings)? };
        }
        Ok(())
    }

    /// Records only what later frames need of this one: a step of Julia feedback.
    pub fn record_lead_in(&mut self, commands: &mut Commands, snapshot: &Snapshot) -> Result<()> {
        self.recover(commands)?;
        match &snapshot.julia {
            Some(julia) if julia.look == crate::snapshot::JuliaLook::Echo => self.record(commands, snapshot).map(drop),
            Some(julia) => self.julia.advance_alone(commands, julia, self.settings.size),
            None => Ok(()),
        }
    }

    /// After [`record`](Self::record): copies each crowd's [`Bucket`]s to `output`, to show what culling chose.
    pub fn record_crowd_counts(&self, commands: &mut Commands, snapshot: &Snapshot, output: Slice) {
        self.crowds.copy_buckets(commands, snapshot, output);
    }

    /// After [`record`](Self::record), in the same submission: writes a [`DataPixel`] for each pixel to `output`.
    pub fn record_data(&mut self, commands: &mut Commands, snapshot: &Snapshot, output: Slice) -> Result<()> {
        let frame = self.frame.ok_or_else(|| Error::Unsupported("the data pass needs a recorded frame".into()))?;
        self.data.record(commands, self.settings.size, output, |commands| {
            self.meshes.draw(commands, snapshot, frame, Pass::Data, |_| true)
        })
    }
}
