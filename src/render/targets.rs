//! The images that the stage is drawn into.

use glam::Vec4;

use crate::gpu::{
    Attachments, Barrier, Commands, Format, Gpu, GraphicsDesc, Image, ImageDesc, ImageUsage, Load, Result, Size, Use,
};

/// Not sRGB: MMD blends and filters gamma values.
pub const COLOUR: Format = Format::R8G8B8A8_UNORM;

/// What a pipeline that draws on the stage must agree with.
#[derive(Clone, Copy)]
pub struct StageFormats {
    depth: Format,
    samples: u32,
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
    /// `None` without MSAA.
    samples: Option<Image>,
    depth: Image,
    stage: Image,
}

/// An image that a frame can end in.
pub fn picture(gpu: &Gpu, name: &str, size: Size) -> Result<Image> {
    Image::new(
        gpu,
        name,
        ImageDesc::new(size, COLOUR, ImageUsage::COLOR_ATTACHMENT | ImageUsage::SAMPLED | ImageUsage::TRANSFER_SRC),
    )
}

impl Targets {
    pub fn new(gpu: &Gpu, size: Size, samples: u32) -> Result<Self> {
        let formats = StageFormats { depth: gpu.adapter().depth_stencil_format, samples };
        let multisampled =
            |name, format, usage| Image::new(gpu, name, ImageDesc { samples, ..ImageDesc::new(size, format, usage) });
        Ok(Self {
            formats,
            stage: picture(gpu, "stage", size)?,
            samples: (samples > 1)
                .then(|| multisampled("stage samples", COLOUR, ImageUsage::COLOR_ATTACHMENT))
                .transpose()?,
            depth: multisampled("stage depth", formats.depth, ImageUsage::DEPTH_STENCIL_ATTACHMENT)?,
        })
    }

    /// Clears, lets `draw` draw, and resolves.
    pub fn record_stage(
        &self,
        commands: &mut Commands,
        clear: Vec4,
        draw: impl FnOnce(&mut Commands) -> Result<()>,
    ) -> Result<&Image> {
        commands.pass(c"stage", |commands| {
            // Frames in flight share these images, so this frame waits for what the one before does with them.
            commands.barrier(&[
                Barrier::image(&self.stage, Use::AnyRead, Use::ColourTarget).discarding(),
                Barrier::image(&self.depth, Use::DepthTarget, Use::DepthTarget).discarding(),
            ]);
            if let Some(samples) = &self.samples {
                commands.barrier(&[Barrier::image(samples, Use::ColourTarget, Use::ColourTarget).discarding()]);
            }
            let attachments = Attachments {
                colours: &[self.samples.as_ref().unwrap_or(&self.stage)],
                load: Load::Clear(clear),
                resolve: self.samples.as_ref().map(|_| &self.stage),
                depth: Some(&self.depth),
                area: None,
            };
            commands.render(attachments, draw)
        })?;
        Ok(&self.stage)
    }
}
