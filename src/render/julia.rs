//! Julia feedback on two images that take turns, with both barriers written by hand.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec4};

use super::cache::Cache;
use super::{shaders, targets};
use crate::gpu::{
    Attachments, Barrier, Binding, Commands, Format, Gpu, GraphicsDesc, Image, ImageDesc, ImageUsage, Pipeline,
    Resource, Result, Sampler, Sampling, Size, Use,
};
use crate::snapshot::{Julia, JuliaLook};

const GROUP: Size = Size::new(32, 4);
const STEP_BINDINGS: &[Binding] = &[Binding::StorageImage, Binding::Texture, Binding::Texture];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct JuliaStep {
    pub c: Vec2,
    pub corner: Vec2,
    pub extent: Vec2,
    pub steps: u32,
    pub hue: f32,
    pub background: Vec4,
    pub brightness: f32,
    pub fade: f32,
    pub texel: Vec2,
}

impl JuliaStep {
    fn new(julia: &Julia, size: Size, background: Vec4) -> Self {
        let extent = size.as_vec2() * Vec2::new(1.0, -1.0) * julia.span / size.min_element() as f32;
        let Julia { c, steps, hue, brightness, fade, .. } = *julia;
        Self {
            c,
            corner: julia.centre - extent / 2.0,
            extent,
            steps,
            hue,
            background,
            brightness,
            fade,
            texel: size.as_vec2().recip(),
        }
    }
}

/// The pair. Between steps both are readable.
struct PingPong {
    /// The latest picture, then the one before it.
    images: [Image; 2],
    /// How many steps the latest holds; `None` before the first picture.
    steps: Option<u32>,
}

pub struct JuliaPass {
    pair: Cache<Size, PingPong>,
    /// The classic look's map of f, in full floats: 8 or 16 bits would not tell neighbouring pixels apart.
    map: Cache<Size, (Image, Pipeline)>,
    picture: Cache<Size, Image>,
    steps: Cache<JuliaLook, Pipeline>,
    composes: Cache<JuliaLook, Pipeline>,
    smooth: Sampler,
    exact: Sampler,
}

impl JuliaPass {
    pub const FORMAT: Format = Format::R16G16B16A16_SFLOAT;

    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            pair: Cache::default(),
            map: Cache::default(),
            picture: Cache::default(),
            steps: Cache::default(),
            composes: Cache::default(),
            smooth: Sampler::new(gpu, Sampling::Smooth)?,
            exact: Sampler::new(gpu, Sampling::Exact)?,
        })
    }

    /// The latest picture, as [`Use::AnyRead`]. `shaders/julia_step.comp` says what its channels hold.
    pub fn image(&self) -> Option<&Image> {
        self.pair.first().map(|pair| &pair.images[0])
    }

    /// Takes the step that `julia` is at, unless it was taken already. The echo reads `stage`.
    pub fn advance(&mut self, commands: &mut Commands, julia: &Julia, stage: &Image) -> Result<()> {
        self.step(commands, julia, stage.size(), Some(stage))
    }

    /// Likewise, for the looks that need no stage.
    pub fn advance_alone(&mut self, commands: &mut Commands, julia: &Julia, size: Size) -> Result<()> {
        self.step(commands, julia, size, None)
    }

    fn step(&mut self, commands: &mut Commands, julia: &Julia, size: Size, stage: Option<&Image>) -> Result<()> {
        let gpu = commands.gpu();
        let usage = ImageUsage::STORAGE | ImageUsage::SAMPLED | ImageUsage::TRANSFER_SRC;
        let pair = self.pair.only(size, || {
            let image = |name| Image::new(gpu, name, ImageDesc::new(size, Self::FORMAT, usage));
            let images = [image("julia ping")?, image("julia pong")?];
            commands.barrier(&[Barrier::image(&images[0], Use::Nothing, Use::AnyRead)]);
            Ok(PingPong { images, steps: None })
        })?;
        if pair.steps.replace(julia.steps) == Some(julia.steps) && julia.steps > 0 {
            return Ok(());
        }
        let (constants, groups) = (JuliaStep::new(julia, size, Vec4::ZERO), (size + GROUP - 1) / GROUP);
        let [history, output] = &pair.images;
        let mut source = Resource::Texture(stage.unwrap_or(history), &self.smooth);

        if julia.look == JuliaLook::Classic {
            let (map, pipeline) = &*self.map.only(size, || {
                let map = Image::new(gpu, "julia map", ImageDesc::new(size, Format::R32G32B32A32_SFLOAT, usage))?;
                Ok((map, Pipeline::compute(gpu, &shaders::JULIA_STEP_COMP_MAP, STEP_BINDINGS, &[])?))
            })?;
            commands.pass(c"julia map", |commands| {
                commands.barrier(&[Barrier::image(map, Use::ComputeRead, Use::ComputeWrite).discarding()]);
                commands.use_pipeline(pipeline);
                commands.bind(0, &[Resource::StorageImage(map)]);
                commands.push(&constants);
                commands.dispatch(groups.x, groups.y);
                commands.barrier(&[Barrier::image(map, Use::ComputeWrite, Use::ComputeRead)]);
            });
            source = Resource::Texture(map, &self.exact);
        }

        let make = || Pipeline::compute(gpu, &shaders::JULIA_STEP_COMP_STEP, STEP_BINDINGS, &[julia.look as u32]);
        let pipeline = self.steps.get_or_make(julia.look, make)?;
        commands.pass(c"julia step", |commands| {
            // Write after read. The step before read this image as its history, and the frame before that showed it.
            // Both may belong to submissions still in flight: submitting later orders nothing, but a barrier reaches
            // back to all earlier work on the queue.
            commands.barrier(&[Barrier::image(output, Use::AnyRead, Use::ComputeWrite).discarding()]);
            commands.use_pipeline(pipeline);
            commands.bind(0, &[Resource::StorageImage(output), Resource::Texture(history, &self.smooth), source]);
            commands.push(&constants);
            commands.dispatch(groups.x, groups.y);
            // Read after write: this frame's fragment shader shows the image, and the next step's compute reads it.
            commands.barrier(&[Barrier::image(output, Use::ComputeWrite, Use::AnyRead)]);
        });
        pair.images.swap(0, 1);
        Ok(())
    }

    /// After a step: draws the backdrop behind `stage`, and returns the picture.
    pub fn compose<'a>(
        &'a mut self,
        commands: &mut Commands,
        julia: &Julia,
        background: Vec4,
        stage: &'a Image,
    ) -> Result<&'a Image> {
        let (gpu, size) = (commands.gpu(), stage.size());
        let feedback = self.pair.first().map_or(stage, |pair| &pair.images[0]);
        let picture = &*self.picture.only(size, || targets::picture(gpu, "picture", size))?;
        let pipeline = self.composes.get_or_make(julia.look, || {
            let desc = GraphicsDesc {
                shaders: &[&shaders::FULLSCREEN_VERT, &shaders::JULIA_COMPOSE_FRAG],
                constants: &[julia.look as u32],
                bindings: &[Binding::Texture; 2],
                colour_formats: &[targets::COLOUR],
                ..GraphicsDesc::default()
            };
            Pipeline::graphics(gpu, &desc)
        })?;
        commands.pass(c"julia backdrop", |commands| {
            commands.barrier(&[Barrier::image(picture, Use::AnyRead, Use::ColourTarget).discarding()]);
            commands.render(Attachments { colour: Some(picture), ..Attachments::default() }, |commands| {
                commands.use_pipeline(pipeline);
                commands.bind(0, &[Resource::Texture(feedback, &self.exact), Resource::Texture(stage, &self.exact)]);
                commands.push(&JuliaStep::new(julia, size, background));
                commands.draw(0..3);
            });
            commands.barrier(&[Barrier::image(picture, Use::ColourTarget, Use::AnyRead)]);
        });
        Ok(picture)
    }
}
