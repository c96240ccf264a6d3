//! A small layer over ash and gpu-allocator. It knows nothing of MMD, and holds all of Odori's `unsafe`.
//!
//! Each Vulkan object has one owner and a name. Dropping an owner is always fine: the device destroys the object
//! once the work submitted so far has finished. Barriers are the caller's job, written as "from this [`Use`] to that".
//! The layer keeps handles alive; whether commands make sense together is for the validation layer to say.

mod adapter;
mod barrier;
mod buffer;
#[cfg_attr(target_vendor = "apple", path = "no_capture.rs")]
mod capture;
mod commands;
mod device;
mod frames;
mod image;
mod instance;
mod pipeline;
mod query;
mod rendering;
mod swapchain;

use ash::vk;

pub use adapter::{Adapter, AdapterKind};
pub use ash::vk::{CullModeFlags as Cull, Format, ImageUsageFlags as ImageUsage, PrimitiveTopology as Topology};
pub use barrier::{Barrier, Use};
pub use buffer::{Buffer, Memory, Slice};
pub use capture::Capture;
pub use commands::{Commands, Resource};
pub use device::{Gpu, GpuOptions, Ticket};
pub use frames::Frames;
pub use image::{Image, ImageDesc, Sampler, Sampling};
pub use instance::Instance;
pub use pipeline::{Binding, Blend, Depth, GraphicsDesc, Pipeline, Shader, Stage, VertexLayout};
pub use query::{PassTime, PrimitiveCounter};
pub use rendering::{Area, Attachments, Load};
pub use swapchain::{Surface, Swapchain};

/// Width and height in pixels.
pub type Size = glam::UVec2;

pub const DRIVER_ADVICE: &str = "A GPU needs its maker's Vulkan driver. In a container an NVIDIA card also needs \
    NVIDIA_DRIVER_CAPABILITIES=graphics, the packages libegl1 and libxext6, and the files nvidia_icd.json and \
    10_nvidia.json. VK_LOADER_DEBUG=error shows which library is missing";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the Vulkan loader is missing ({0}); on Debian and Ubuntu install libvulkan1")]
    NoLoader(#[from] ash::LoadingError),
    #[error("no Vulkan driver would load; mesa-vulkan-drivers has one that renders on the CPU. {DRIVER_ADVICE}")]
    NoDriver,
    #[error("the validation layer is missing; on Debian and Ubuntu install vulkan-validationlayers")]
    NoValidationLayer,
    #[error("{0}")]
    Unsupported(String),
    #[error("the GPU was lost while {0}")]
    DeviceLost(&'static str),
    #[error("Vulkan failed while {action}: {result}")]
    Vulkan { action: &'static str, result: vk::Result },
    #[error("no GPU memory for {name} ({} MiB): {source}", bytes.div_ceil(1 << 20))]
    Memory { name: String, bytes: u64, source: gpu_allocator::AllocationError },
    #[error("validation failed:\n{0}")]
    Validation(String),
    #[error("{0} GPU objects were leaked")]
    Leak(usize),
}

pub type Result<T> = std::result::Result<T, Error>;

/// For `map_err`: says what was being done when Vulkan failed.
fn during(action: &'static str) -> impl Fn(vk::Result) -> Error {
    move |result| match result {
        vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost(action),
        result => Error::Vulkan { action, result },
    }
}

/// A panic elsewhere must not stop clean-up, and no lock here guards state that could be left half changed.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

fn extent(size: Size) -> vk::Extent2D {
    vk::Extent2D { width: size.x, height: size.y }
}
