//! The images that the stage is drawn into.

use glam::Vec4;

use super::eraser::Eraser;
use super::shaders;
use crate::gpu::{
    Attachments, Barrier, Commands, Format, Gpu, GraphicsDesc, Image, ImageDesc, ImageUsage, Load, Resource, Result,
    Size, Use,
};

/// Not sRGB: MMD blends and filters gamma values.
pub const COLOUR: Format = Format::R8G8B8A8_UNORM;

/// What a pipeline that draws on the stage must agree with.
#[derive(Clone, Copy)]
pub struct StageFormats {
    depth: Format,
    pub samples: u32,
}

impl StageFormats {
    pub fn desc(self) -> GraphicsDesc<'static> {
        GraphicsDesc {
            colour_formats: &[COLOUR],
            depth_format: self.depth,
            samples: self.samples,
            ..GraphicsDesc::default()
        }
    }
}

pub struct Targets {
    pub formats: StageFormats,
    samples: Image,
    depth: Image,
    /// The samples, resolved.
    stage: Image,
    eraser: Eraser,
}

/// An image that a frame can end in.
pub fn picture(gpu: &Gpu, name: &str, size: Size) -> Result<Image> {
    let usage = ImageUsage::COLOR_ATTACHMENT | ImageUsage::STORAGE | ImageUsage::SAMPLED | ImageUsage::TRANSFER_SRC;
    Image::new(gpu, name, ImageDesc::new(size, COLOUR, usage))
}

impl Targets {
    pub fn new(gpu: &Gpu, size: Size, samples: u32) -> Result<Self> {
        let formats = StageFormats { depth: gpu.adapter().depth_stencil_format, samples };
        let multisampled =
            |name, format, usage| Image::new(gpu, name, ImageDesc { samples, ..ImageDesc::new(size, format, usage) });
        let resolve = if samples > 1 { &shaders::RESOLVE_COMP_MULTISAMPLED } else { &shaders::RESOLVE_COMP_SINGLE };
        Ok(Self {
            formats,
            stage: picture(gpu, "stage", size)?,
            samples: multisampled("stage samples", COLOUR, ImageUsage::COLOR_ATTACHMENT | ImageUsage::SAMPLED)?,
            depth: multisampled("stage depth", formats.depth, ImageUsage::DEPTH_STENCIL_ATTACHMENT)?,
            eraser: Eraser::new(gpu, size, resolve, formats.desc())?,
        })
    }

    /// Lets `draw` draw on an empty stage, and resolves it over `background`. Returns it as [`Use::AnyRead`].
    pub fn record_stage(
        &mut self,
        commands: &mut Commands,
        background: Vec4,
        draw: impl FnOnce(&mut Commands) -> Result<()>,
    ) -> Result<&Image> {
        let (load, Self { samples, depth, stage, eraser, .. }) = (self.eraser.begin(), self);
        commands.pass(c"stage", |commands| {
            // Frames in flight share these images, so this frame waits for what the one before does with them.
            commands.barrier(&[
                Barrier::image(samples, Use::ComputeRead, Use::ColourTarget).for_load(load),
                Barrier::image(depth, Use::DepthTarget, Use::DepthTarget).for_load(load),
            ]);
            commands.render(Attachments { colour: Some(samples), depth: Some(depth), load }, |commands| {
                if load == Load::Keep {
                    eraser.erase(commands);
                }
                draw(commands)
            })
        })?;
        commands.pass(c"resolve", |commands| {
            commands.barrier(&[
                Barrier::image(samples, Use::ColourTarget, Use::ComputeRead),
                Barrier::image(stage, Use::AnyRead, Use::ComputeWrite).discarding(),
            ]);
            eraser.scan(commands, samples, |commands| {
                commands.bind(2, &[Resource::StorageImage(stage)]);
                commands.push(&background);
            });
            commands.barrier(&[Barrier::image(stage, Use::ComputeWrite, Use::AnyRead)]);
        });
        Ok(stage)
    }
}
