//! Brings a picture to the CPU, in the form that a file or a video encoder takes.

use super::cache::Cache;
use super::shaders;
use super::targets::COLOUR;
use crate::gpu::{
    Attachments, Barrier, Binding, Commands, Format, Gpu, GraphicsDesc, Image, ImageDesc, ImageUsage, Pipeline,
    Resource, Result, Sampler, Sampling, Size, Slice, Use,
};

/// Rows are tightly packed, top row first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// RGBA8 of a picture that is opaque, and so needs no conversion.
    Opaque,
    /// RGBA8 with straight alpha.
    Straight,
    /// Likewise, with the colour of each edge spread into the transparent pixels beside it.
    Bled,
    /// 4:2:0 video in BT.709, limited range. Both sides must be even.
    Nv12,
}

impl Encoding {
    pub fn bytes(self, size: Size) -> usize {
        let pixels = size.x as usize * size.y as usize;
        if self == Self::Nv12 { pixels * 3 / 2 } else { pixels * 4 }
    }
}

pub struct Encoder {
    conversion: Cache<(Encoding, Size), (Pipeline, Image)>,
    sampler: Sampler,
}

impl Encoder {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { conversion: Cache::default(), sampler: Sampler::new(gpu, Sampling::Smooth)? })
    }

    /// Takes `picture` as the renderer leaves it.
    pub fn record(
        &mut self,
        commands: &mut Commands,
        picture: &Image,
        encoding: Encoding,
        output: Slice,
    ) -> Result<()> {
        let (gpu, size) = (commands.gpu(), picture.size());
        let (shader, format, target_size) = match encoding {
            Encoding::Opaque => {
                read_back(commands, (picture, Use::AnyRead), output);
                return Ok(());
            }
            Encoding::Straight => (&shaders::ENCODE_FRAG_STRAIGHT, COLOUR, size),
            Encoding::Bled => (&shaders::ENCODE_FRAG_BLED, COLOUR, size),
            Encoding::Nv12 => (&shaders::ENCODE_FRAG_NV12, Format::R8_UNORM, Size::new(size.x, size.y * 3 / 2)),
        };
        let (pipeline, target) = &*self.conversion.only((encoding, size), || {
            let shaders = &[&shaders::FULLSCREEN_VERT, shader];
            let desc = GraphicsDesc {
                shaders,
                bindings: &[Binding::Texture],
                colour_formats: &[format],
                ..GraphicsDesc::default()
            };
            let usage = ImageUsage::COLOR_ATTACHMENT | ImageUsage::TRANSFER_SRC;
            Ok((
                Pipeline::graphics(gpu, &desc)?,
                Image::new(gpu, "encoded picture", ImageDesc::new(target_size, format, usage))?,
            ))
        })?;
        commands.pass(c"encode", |commands| {
            commands.barrier(&[Barrier::image(target, Use::TransferRead, Use::ColourTarget).discarding()]);
            commands.render(Attachments { colour: Some(target), ..Attachments::default() }, |commands| {
                commands.use_pipeline(pipeline);
                commands.bind(0, &[Resource::Texture(picture, &self.sampler)]);
                commands.draw(0..3);
            });
        });
        read_back(commands, (target, Use::ColourTarget), output);
        Ok(())
    }
}

/// Copies an image, after that use, to where the CPU can read it.
pub fn read_back(commands: &mut Commands, (image, last_use): (&Image, Use), output: Slice) {
    commands.pass(c"read back", |commands| {
        // The CPU has waited for the last copy into `output`, but only a barrier tells the GPU so.
        commands.barrier(&[
            Barrier::image(image, last_use, Use::TransferRead),
            Barrier::buffers(Use::TransferWrite, Use::TransferWrite),
        ]);
        commands.copy_from_image(image, output);
        commands.barrier(&[Barrier::buffers(Use::TransferWrite, Use::HostRead)]);
    });
}
