//! Showing an offscreen image in a window.

use std::sync::Arc;

use ash::{khr, vk};
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use winit::window::Window;

use super::device::{Owned, Retired};
use super::{Barrier, Commands, Error, Format, Gpu, Image, Instance, Result, Size, Ticket, Use, during, extent, lock};

/// A hidden Wayland window never gives an image back, and must not freeze the program.
const ACQUIRE_NANOSECONDS: u64 = 100_000_000;

pub struct Surface {
    raw: vk::SurfaceKHR,
    functions: khr::surface::Instance,
    window: Arc<Window>,
    _instance: Arc<Instance>,
}

impl Surface {
    pub fn new(instance: &Arc<Instance>, window: Arc<Window>) -> Result<Self> {
        let handles =
            window.display_handle().and_then(|display| Ok((display.as_raw(), window.window_handle()?.as_raw())));
        let (display, handle) = handles.map_err(|error| Error::Unsupported(error.to_string()))?;
        let needed = ash_window::enumerate_required_extensions(display).map_err(during("creating a surface"))?;
        // SAFETY: ash-window lists pointers to its own static names.
        if !needed.iter().all(|&name| instance.has_extension(unsafe { std::ffi::CStr::from_ptr(name) })) {
            return Err(Error::Unsupported("no Vulkan driver here can draw to a window; use `odori render`".into()));
        }
        // SAFETY: the extensions are enabled, and the surface keeps both the window and the instance alive.
        let raw = unsafe { ash_window::create_surface(&instance.entry, &instance.raw, display, handle, None) }
            .map_err(during("creating a surface"))?;
        Ok(Self {
            raw,
            functions: khr::surface::Instance::new(&instance.entry, &instance.raw),
            window,
            _instance: instance.clone(),
        })
    }

    pub(super) fn accepts(&self, adapter: vk::PhysicalDevice, queue_family: u32) -> bool {
        // SAFETY: a plain query.
        unsafe { self.functions.get_physical_device_surface_support(adapter, queue_family, self.raw) }.unwrap_or(false)
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: a swapchain owns its surface, and is destroyed first.
        unsafe { self.functions.destroy_surface(self.raw, None) };
    }
}

pub struct Swapchain {
    gpu: Gpu,
    functions: khr::swapchain::Device,
    raw: vk::SwapchainKHR,
    /// Each image with the semaphore that drawing signals and presenting waits for. Only getting that image back
    /// shows that its semaphore is free again, so it cannot belong to a frame in flight.
    images: Vec<(vk::Image, Owned<vk::Semaphore>)>,
    /// What acquiring signals, oldest first, each free again once the submission that waited for it has finished.
    acquired: Vec<(Owned<vk::Semaphore>, Ticket)>,
    size: Size,
    /// The window's size when the images were made; zero if they are out of date.
    window_size: Size,
    surface: Surface,
}

impl Swapchain {
    pub fn new(gpu: &Gpu, surface: Surface) -> Result<Self> {
        let acquired =
            (0..4).map(|_| Ok((semaphore(gpu, "image acquired")?, Ticket::default()))).collect::<Result<_>>()?;
        let (functions, raw) = (khr::swapchain::Device::new(&gpu.0.instance.raw, &gpu.0.raw), vk::SwapchainKHR::null());
        Ok(Self {
            gpu: gpu.clone(),
            functions,
            raw,
            images: Vec::new(),
            acquired,
            size: Size::ZERO,
            window_size: Size::ZERO,
            surface,
        })
    }

    /// Follows the window's size, and returns it; `None` while there is nothing to draw to.
    pub fn prepare(&mut self) -> Result<Option<Size>> {
        let window_size = Size::from(<[u32; 2]>::from(self.surface.window.inner_size()));
        // Wayland reports no out-of-date result after a resize, so the sizes are compared too.
        if window_size != self.window_size && window_size.min_element() > 0 {
            self.rebuild(window_size)?;
        }
        Ok((window_size == self.window_size && window_size.min_element() > 0).then_some(self.size))
    }

    fn rebuild(&mut self, window_size: Size) -> Result<()> {
        let (Surface { raw: surface, functions, .. }, adapter) = (&self.surface, self.gpu.adapter().raw);
        // This comes first, since a window that is being dragged changes size while we wait.
        self.gpu.0.wait_idle();
        // SAFETY: plain queries.
        let (formats, capabilities) = unsafe {
            (
                functions.get_physical_device_surface_formats(adapter, *surface),
                functions.get_physical_device_surface_capabilities(adapter, *surface),
            )
        };
        let (formats, capabilities) =
            formats.and_then(|formats| Ok((formats, capabilities?))).map_err(during("asking about the window"))?;
        // The picture holds gamma values already, which a blit to an sRGB format would encode again.
        let plain = [
            Format::B8G8R8A8_UNORM,
            Format::R8G8B8A8_UNORM,
            Format::A2R10G10B10_UNORM_PACK32,
            Format::A2B10G10R10_UNORM_PACK32,
        ];
        let format = plain.iter().find_map(|&plain| {
            formats.iter().find(|offer| offer.format == plain && offer.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR)
        });
        let format = format.filter(|_| capabilities.supported_usage_flags.contains(vk::ImageUsageFlags::TRANSFER_DST));
        let format =
            format.ok_or_else(|| Error::Unsupported("the window offers no plain colour format to copy to".into()))?;
        let size_of = |extent: vk::Extent2D| Size::new(extent.width, extent.height);
        let size = match size_of(capabilities.current_extent) {
            Size::MAX => {
                window_size.max(size_of(capabilities.min_image_extent)).min(size_of(capabilities.max_image_extent))
            }
            size => size,
        };
        if size.min_element() == 0 {
            return Ok(());
        }
        let most_images = if capabilities.max_image_count == 0 { u32::MAX } else { capabilities.max_image_count };
        let alpha = capabilities.supported_composite_alpha.as_raw();
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(*surface)
            .min_image_count(capabilities.min_image_count.max(3).min(most_images))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(extent(size))
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(capabilities.current_transform)
            // The lowest bit, which is "opaque" wherever that is offered.
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha & alpha.wrapping_neg()))
            .present_mode(vk::PresentModeKHR::FIFO)
            .clipped(true)
            .old_swapchain(self.raw);
        // SAFETY: the queue is idle, so nothing uses the old swapchain.
        let images = unsafe {
            let raw = self.functions.create_swapchain(&info, None).map_err(during("creating the swapchain"))?;
            self.functions.destroy_swapchain(std::mem::replace(&mut self.raw, raw), None);
            self.functions.get_swapchain_images(raw).map_err(during("creating the swapchain"))?
        };
        images.iter().for_each(|&image| self.gpu.0.name(image, "window"));
        self.images =
            images.into_iter().map(|image| Ok((image, semaphore(&self.gpu, "image drawn")?))).collect::<Result<_>>()?;
        (self.size, self.window_size) = (size, window_size);
        Ok(())
    }

    /// Submits `commands` and shows `picture`, which they leave as [`Use::TransferRead`].
    ///
    /// Returns whether it was shown. If not, the commands still ran, and it is worth trying again later.
    pub fn present(&mut self, mut commands: Commands, picture: &Image) -> Result<bool> {
        let (acquired, last_waited_by) = (self.acquired[0].0.raw, self.acquired[0].1);
        self.gpu.wait(last_waited_by)?;
        // SAFETY: nothing signals or waits for the semaphore any more.
        let index = match unsafe {
            self.functions.acquire_next_image(self.raw, ACQUIRE_NANOSECONDS, acquired, vk::Fence::null())
        } {
            Ok((index, _)) => index,
            Err(result) => return commands.submit().and_then(|_| self.recover(result)),
        };
        let (image, drawn) = (self.images[index as usize].0, self.images[index as usize].1.raw);
        commands.pass(c"present", |commands| {
            let window = |from, to| {
                let mut barrier = Barrier::buffers(from, to);
                barrier.image = Some((image, picture.range));
                barrier
            };
            commands.barrier(&[window(Use::Present, Use::TransferWrite).discarding()]);
            commands.blit((picture.handle.raw, picture.level(0), picture.size()), (image, picture.level(0), self.size));
            commands.barrier(&[window(Use::TransferWrite, Use::Present)]);
        });
        self.acquired[0].1 = commands.submit_between(Some([acquired, drawn]))?;
        self.acquired.rotate_left(1);

        let (waits, swapchains, indices) = ([drawn], [self.raw], [index]);
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&swapchains).image_indices(&indices);
        self.surface.window.pre_present_notify();
        // SAFETY: the lock gives this thread the queue, and the image was acquired above.
        let presented = unsafe { self.functions.queue_present(lock(&self.gpu.0.queue).raw, &info) };
        match presented {
            Ok(false) => Ok(true),
            Ok(true) => self.recover(vk::Result::SUBOPTIMAL_KHR).map(|_| true),
            Err(result) => self.recover(result),
        }
    }

    fn recover(&mut self, result: vk::Result) -> Result<bool> {
        match result {
            vk::Result::ERROR_OUT_OF_DATE_KHR | vk::Result::SUBOPTIMAL_KHR => self.window_size = Size::ZERO,
            vk::Result::TIMEOUT | vk::Result::NOT_READY => {}
            result => return Err(during("presenting")(result)),
        }
        Ok(false)
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.gpu.0.wait_idle();
        // SAFETY: the queue is idle.
        unsafe { self.functions.destroy_swapchain(self.raw, None) };
    }
}

fn semaphore(gpu: &Gpu, name: &str) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: a plain creation.
    gpu.own(name, Retired::Semaphore, unsafe { gpu.0.raw.create_semaphore(&vk::SemaphoreCreateInfo::default(), None) })
}
