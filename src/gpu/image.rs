//! Two-dimensional images, and samplers.

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::AllocationScheme;

use super::device::{Owned, OwnedMemory, Retired};
use super::{Error, Format, Gpu, ImageUsage, Result, Size, during, extent};

#[derive(Clone, Copy, Debug)]
pub struct ImageDesc {
    pub size: Size,
    pub format: Format,
    pub usage: ImageUsage,
    pub samples: u32,
    pub mipmapped: bool,
    /// `Some` makes it an array.
    pub layers: Option<u32>,
}

impl ImageDesc {
    pub fn new(size: Size, format: Format, usage: ImageUsage) -> Self {
        Self { size, format, usage, samples: 1, mipmapped: false, layers: None }
    }
}

/// An image with a view of all of it.
pub struct Image {
    pub(super) view: Owned<vk::ImageView>,
    pub(super) handle: Owned<vk::Image>,
    _memory: OwnedMemory,
    pub(super) range: vk::ImageSubresourceRange,
    size: Size,
}

impl Image {
    pub fn new(gpu: &Gpu, name: &str, desc: ImageDesc) -> Result<Self> {
        let ImageDesc { size, format, usage, samples, mipmapped, layers } = desc;
        let limits = &gpu.adapter().limits;
        let is_target = usage.intersects(ImageUsage::COLOR_ATTACHMENT | ImageUsage::DEPTH_STENCIL_ATTACHMENT);
        let drawable =
            if is_target { limits.max_framebuffer_width.min(limits.max_framebuffer_height) } else { u32::MAX };
        let limit = limits.max_image_dimension2_d.min(drawable);
        if size.min_element() == 0 || size.max_element() > limit {
            return Err(Error::Unsupported(format!(
                "{name} is {}x{}; this GPU takes 1 to {limit} pixels a side",
                size.x, size.y
            )));
        }
        let aspect = match format {
            Format::D16_UNORM | Format::D32_SFLOAT => vk::ImageAspectFlags::DEPTH,
            Format::D24_UNORM_S8_UINT | Format::D32_SFLOAT_S8_UINT => {
                vk::ImageAspectFlags::DEPTH | vk::ImageAspectFlags::STENCIL
            }
            _ => vk::ImageAspectFlags::COLOR,
        };
        let levels = if mipmapped { size.max_element().ilog2() + 1 } else { 1 };
        let range = vk::ImageSubresourceRange::default()
            .aspect_mask(aspect)
            .level_count(levels)
            .layer_count(layers.unwrap_or(1));
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(extent(size).into())
            .mip_levels(levels)
            .array_layers(range.layer_count)
            .samples(vk::SampleCountFlags::from_raw(samples))
            .usage(usage);
        let device = &gpu.0.raw;
        // SAFETY: the memory is allocated to the new image's own requirements, and bound before the view is made.
        unsafe {
            let handle = gpu.own(name, Retired::Image, device.create_image(&info, None))?;
            // Drivers prefer a target to have its memory to itself, and a resize then gives it back at once.
            let scheme = if is_target {
                AllocationScheme::DedicatedImage(handle.raw)
            } else {
                AllocationScheme::GpuAllocatorManaged
            };
            let memory = gpu.allocate(
                name,
                device.get_image_memory_requirements(handle.raw),
                MemoryLocation::GpuOnly,
                Some(scheme),
            )?;
            device
                .bind_image_memory(handle.raw, memory.allocation.memory(), memory.allocation.offset())
                .map_err(during("binding memory"))?;
            let info = vk::ImageViewCreateInfo::default()
                .image(handle.raw)
                .view_type(if layers.is_some() { vk::ImageViewType::TYPE_2D_ARRAY } else { vk::ImageViewType::TYPE_2D })
                .format(format);
            let view =
                gpu.own(name, Retired::ImageView, device.create_image_view(&info.subresource_range(range), None))?;
            Ok(Self { view, handle, _memory: memory, range, size })
        }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub(super) fn level(&self, level: u32) -> vk::ImageSubresourceLayers {
        vk::ImageSubresourceLayers::default()
            .aspect_mask(self.range.aspect_mask)
            .mip_level(level)
            .layer_count(self.range.layer_count)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampling {
    /// Unfiltered and clamped.
    Exact,
    /// Trilinear and clamped.
    Smooth,
    /// Trilinear and repeating; anisotropic on real GPUs.
    Tiled,
    /// Filters the results of "is this depth at least the stored one".
    Shadow,
}

pub struct Sampler(pub(super) Owned<vk::Sampler>);

impl Sampler {
    pub fn new(gpu: &Gpu, sampling: Sampling) -> Result<Self> {
        let adapter = gpu.adapter();
        let filter = if sampling == Sampling::Exact { vk::Filter::NEAREST } else { vk::Filter::LINEAR };
        let is_mipmapped = matches!(sampling, Sampling::Smooth | Sampling::Tiled);
        let is_tiled = sampling == Sampling::Tiled;
        let address = if is_tiled { vk::SamplerAddressMode::REPEAT } else { vk::SamplerAddressMode::CLAMP_TO_EDGE };
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(filter)
            .min_filter(filter)
            .mipmap_mode(if is_mipmapped { vk::SamplerMipmapMode::LINEAR } else { vk::SamplerMipmapMode::NEAREST })
            .max_lod(vk::LOD_CLAMP_NONE)
            .address_mode_u(address)
            .address_mode_v(address)
            .anisotropy_enable(is_tiled && adapter.features.sampler_anisotropy == vk::TRUE && !adapter.is_software())
            .max_anisotropy(adapter.limits.max_sampler_anisotropy.min(16.0))
            .compare_enable(sampling == Sampling::Shadow)
            .compare_op(vk::CompareOp::GREATER_OR_EQUAL);
        // SAFETY: a plain creation.
        gpu.own(&format!("{sampling:?} sampler"), Retired::Sampler, unsafe { gpu.0.raw.create_sampler(&info, None) })
            .map(Self)
    }
}
