//! The device: one queue, one timeline that counts its submissions, and the objects waiting to be destroyed.

use std::collections::VecDeque;
use std::ffi::{CStr, CString};
use std::sync::{Arc, Mutex};

use ash::{ext, khr, vk};
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationSizes, MemoryLocation};

use super::{Adapter, Error, Instance, Result, Surface, during, lock};

#[derive(Clone, Debug, Default)]
pub struct GpuOptions {
    /// An index, a UUID, part of a name, or `hardware`. By default the best device.
    pub device: Option<String>,
    /// Turns on the validation layer. Any message then makes the next submission, or [`Gpu::close`], fail.
    pub validate: bool,
    /// Acts as if the device had no geometry stage.
    pub no_geometry_shader: bool,
}

/// A shared handle to an open device.
#[derive(Clone)]
pub struct Gpu(pub(super) Arc<Device>);

/// Stands for one submission and all before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(u64);

/// Something whose owner was dropped.
pub(super) enum Retired {
    Buffer(vk::Buffer),
    Image(vk::Image),
    ImageView(vk::ImageView),
    Memory(Allocation),
    Sampler(vk::Sampler),
    Pipeline(vk::Pipeline),
    PipelineLayout(vk::PipelineLayout),
    SetLayout(vk::DescriptorSetLayout),
    ShaderModule(vk::ShaderModule),
    CommandPool(vk::CommandPool),
    QueryPool(vk::QueryPool),
    Semaphore(vk::Semaphore),
}

/// Owns one handle, and retires it when dropped.
pub(super) struct Owned<T: Copy> {
    pub raw: T,
    pub gpu: Gpu,
    retire: fn(T) -> Retired,
}

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        self.gpu.0.retire((self.retire)(self.raw));
    }
}

/// Owns a piece of memory likewise.
pub(super) struct OwnedMemory {
    pub allocation: Allocation,
    gpu: Gpu,
}

impl Drop for OwnedMemory {
    fn drop(&mut self) {
        self.gpu.0.retire(Retired::Memory(std::mem::take(&mut self.allocation)));
    }
}

#[derive(Default)]
pub(super) struct Queue {
    pub raw: vk::Queue,
    submitted: Ticket,
    /// The numbers of the recordings under way, oldest first, and how many there have ever been.
    recording: Vec<u64>,
    begun: u64,
    /// With how many recordings had been begun, any of which may use it.
    dropped: VecDeque<(u64, Retired)>,
    /// With the submission that must finish first.
    retired: VecDeque<(Ticket, Retired)>,
}

pub(super) struct Device {
    pub raw: ash::Device,
    pub push_descriptor: khr::push_descriptor::Device,
    pub labels: Option<ext::debug_utils::Device>,
    pub adapter: Adapter,
    pub queue: Mutex<Queue>,
    timeline: vk::Semaphore,
    /// `None` only while the device is being made or destroyed.
    allocator: Mutex<Option<Allocator>>,
    pub instance: Arc<Instance>,
}

impl Gpu {
    /// Opens a device with no window.
    pub fn new(options: &GpuOptions) -> Result<Self> {
        Self::open(Instance::new(options.validate, false)?, options, None)
    }

    /// Opens a device that can also draw to `surface`.
    pub fn open(instance: Arc<Instance>, options: &GpuOptions, surface: Option<&Surface>) -> Result<Self> {
        let mut adapter = Adapter::choose(Adapter::list(&instance, surface)?, options.device.as_deref())?;
        adapter.geometry_shader &= !options.no_geometry_shader;
        let raw = create_device(&instance.raw, &adapter, surface.is_some())?;
        // SAFETY: the device was made with this queue.
        let queue = unsafe { raw.get_device_queue(adapter.queue_family, 0) };
        let mut device = Device {
            push_descriptor: khr::push_descriptor::Device::new(&instance.raw, &raw),
            labels: instance
                .has_extension(ext::debug_utils::NAME)
                .then(|| ext::debug_utils::Device::new(&instance.raw, &raw)),
            queue: Mutex::new(Queue { raw: queue, ..Queue::default() }),
            timeline: vk::Semaphore::null(),
            allocator: Mutex::new(None),
            raw,
            adapter,
            instance,
        };
        let mut counting = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut counting);
        // SAFETY: a plain creation.
        let timeline = unsafe { device.raw.create_semaphore(&info, None) };
        device.timeline = timeline.map_err(during("creating the timeline"))?;
        device.name(device.timeline, "timeline");
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: device.instance.raw.clone(),
            device: device.raw.clone(),
            physical_device: device.adapter.raw,
            debug_settings: Default::default(),
            buffer_device_address: false,
            // Smaller blocks than the default, since drivers take time to map and clear each.
            allocation_sizes: AllocationSizes::new(64 << 20, 16 << 20),
        });
        device.allocator = Mutex::new(Some(allocator.map_err(|source| Error::Memory {
            name: "the allocator".into(),
            bytes: 0,
            source,
        })?));
        Ok(Self(Arc::new(device)))
    }

    pub fn adapter(&self) -> &Adapter {
        &self.0.adapter
    }

    /// Blocks until that submission has finished. Any thread may wait.
    pub fn wait(&self, ticket: Ticket) -> Result<()> {
        let (semaphores, values) = ([self.0.timeline], [ticket.0]);
        // SAFETY: every ticket belongs to a submission that was made.
        unsafe {
            self.0
                .raw
                .wait_semaphores(&vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values), u64::MAX)
        }
        .map_err(during("waiting for a frame"))
    }

    pub fn allocated_bytes(&self) -> u64 {
        lock(&self.0.allocator).as_ref().map_or(0, |allocator| allocator.generate_report().total_allocated_bytes)
    }

    /// Destroys the device. Fails if anything made from it is still alive, or if validation has said anything.
    pub fn close(self) -> Result<()> {
        let messages = self.0.instance.messages.clone();
        drop(Arc::try_unwrap(self.0).map_err(|device| Error::Leak(Arc::strong_count(&device) - 1))?);
        messages.check()
    }

    /// Takes charge of what a `create_` call returned, and names it.
    pub(super) fn own<T: vk::Handle + Copy>(
        &self,
        name: &str,
        retire: fn(T) -> Retired,
        created: ash::prelude::VkResult<T>,
    ) -> Result<Owned<T>> {
        let raw = created.map_err(during("creating an object"))?;
        self.0.name(raw, name);
        Ok(Owned { raw, gpu: self.clone(), retire })
    }

    pub(super) fn allocate(
        &self,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        image: Option<AllocationScheme>,
    ) -> Result<OwnedMemory> {
        let desc = AllocationCreateDesc {
            name,
            requirements,
            location,
            linear: image.is_none(),
            allocation_scheme: image.unwrap_or(AllocationScheme::GpuAllocatorManaged),
        };
        let allocation = lock(&self.0.allocator)
            .as_mut()
            .map_or(Err(gpu_allocator::AllocationError::OutOfMemory), |a| a.allocate(&desc));
        let allocation =
            allocation.map_err(|source| Error::Memory { name: name.into(), bytes: requirements.size, source })?;
        Ok(OwnedMemory { allocation, gpu: self.clone() })
    }
}

fn create_device(instance: &ash::Instance, adapter: &Adapter, presents: bool) -> Result<ash::Device> {
    let offered = &adapter.features;
    let features = vk::PhysicalDeviceFeatures {
        geometry_shader: adapter.geometry_shader.into(),
        shader_int64: adapter.atomics_64.into(),
        sampler_anisotropy: offered.sampler_anisotropy,
        pipeline_statistics_query: offered.pipeline_statistics_query,
        vertex_pipeline_stores_and_atomics: offered.vertex_pipeline_stores_and_atomics,
        fill_mode_non_solid: offered.fill_mode_non_solid,
        sample_rate_shading: offered.sample_rate_shading,
        ..Default::default()
    };
    let mut features_12 = vk::PhysicalDeviceVulkan12Features::default()
        .timeline_semaphore(true)
        .shader_buffer_int64_atomics(adapter.atomics_64);
    let mut rendering = vk::PhysicalDeviceDynamicRenderingFeatures::default().dynamic_rendering(true);
    let mut synchronization = vk::PhysicalDeviceSynchronization2Features::default().synchronization2(true);
    let mut maintenance = vk::PhysicalDeviceMaintenance4Features::default().maintenance4(true);
    let mut dynamic_state = vk::PhysicalDeviceExtendedDynamicStateFeaturesEXT::default().extended_dynamic_state(true);
    let mut extensions = vec![khr::push_descriptor::NAME.as_ptr()];
    extensions.extend(adapter.stand_ins.iter().map(|name| name.as_ptr()));
    extensions.extend(presents.then_some(khr::swapchain::NAME.as_ptr()));
    extensions.extend(adapter.is_portability_subset.then_some(khr::portability_subset::NAME.as_ptr()));
    let queues =
        [vk::DeviceQueueCreateInfo::default().queue_family_index(adapter.queue_family).queue_priorities(&[1.0])];
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extensions)
        .enabled_features(&features)
        .push_next(&mut features_12)
        .push_next(&mut rendering)
        .push_next(&mut synchronization)
        .push_next(&mut maintenance);
    // A layered driver such as MoltenVK makes even comparing samplers optional. All that it has is turned on.
    let mut portability = vk::PhysicalDevicePortabilitySubsetFeaturesKHR::default();
    let info = if adapter.is_portability_subset {
        // SAFETY: the device has the extension that knows this structure.
        unsafe {
            instance.get_physical_device_features2(
                adapter.raw,
                &mut vk::PhysicalDeviceFeatures2::default().push_next(&mut portability),
            )
        };
        info.push_next(&mut portability)
    } else {
        info
    };
    let info = if adapter.stand_ins.is_empty() { info } else { info.push_next(&mut dynamic_state) };
    // SAFETY: the adapter offers all that is asked for, and an extension's function has its core twin's signature.
    unsafe {
        let handle = instance.create_device(adapter.raw, &info, None).map_err(during("opening the device"))?.handle();
        let find = |name: &CStr, suffix: &[u8]| {
            instance.get_device_proc_addr(handle, CString::new([name.to_bytes(), suffix].concat()).ok()?.as_ptr())
        };
        let load = |name: &CStr| {
            [&b""[..], b"KHR", b"EXT"]
                .into_iter()
                .find_map(|suffix| find(name, suffix))
                .map_or(std::ptr::null(), |function| function as _)
        };
        Ok(ash::Device::load_with(load, handle))
    }
}

impl Device {
    pub fn name(&self, handle: impl vk::Handle, name: &str) {
        if let (Some(labels), Ok(name)) = (&self.labels, CString::new(name.replace('\0', ""))) {
            let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(&name);
            // SAFETY: the handle was just made, so no other thread uses it. A name that fails to stick does no harm.
            let _ = unsafe { labels.set_debug_utils_object_name(&info) };
        }
    }

    fn retire(&self, object: Retired) {
        let mut queue = lock(&self.queue);
        let begun = queue.begun;
        queue.dropped.push_back((begun, object));
        queue.schedule();
    }

    /// Destroys what the GPU has finished with, and holds back what is dropped until `end_recording`.
    pub fn begin_recording(&self) -> Result<u64> {
        // SAFETY: a plain query.
        let finished =
            unsafe { self.raw.get_semaphore_counter_value(self.timeline) }.map_err(during("starting a frame"))?;
        let mut queue = lock(&self.queue);
        while let Some((_, object)) = queue.retired.pop_front_if(|(ticket, _)| ticket.0 <= finished) {
            self.destroy(object);
        }
        let number = queue.begun;
        queue.recording.push(number);
        queue.begun += 1;
        Ok(number)
    }

    pub fn end_recording(&self, number: u64) {
        let mut queue = lock(&self.queue);
        queue.recording.retain(|&open| open != number);
        queue.schedule();
    }

    /// `swapchain` is the semaphore that acquiring signals, and the one that presenting waits for.
    pub fn submit(&self, commands: vk::CommandBuffer, swapchain: Option<[vk::Semaphore; 2]>) -> Result<Ticket> {
        self.instance.messages.check()?;
        let mut queue = lock(&self.queue);
        let ticket = Ticket(queue.submitted.0 + 1);
        let at = |semaphore, stage| vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(stage);
        let ([acquired, drawn], extra) = (swapchain.unwrap_or_default(), usize::from(swapchain.is_some()));
        let waits = [at(acquired, vk::PipelineStageFlags2::ALL_TRANSFER)];
        let all = vk::PipelineStageFlags2::ALL_COMMANDS;
        let signals = [at(self.timeline, all).value(ticket.0), at(drawn, all)];
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(commands)];
        let info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(&waits[..extra])
            .command_buffer_infos(&buffers)
            .signal_semaphore_infos(&signals[..1 + extra]);
        // SAFETY: the lock gives this thread the queue, and the command buffer has been ended.
        unsafe { self.raw.queue_submit2(queue.raw, &[info], vk::Fence::null()) }
            .map_err(during("submitting a frame"))?;
        queue.submitted = ticket;
        Ok(ticket)
    }

    /// A lost device counts as idle.
    pub fn wait_idle(&self) {
        // SAFETY: the lock gives this thread the queue.
        let _ = unsafe { self.raw.queue_wait_idle(lock(&self.queue).raw) };
    }

    fn destroy(&self, object: Retired) {
        // SAFETY: the object's one owner is gone, and the GPU has finished all work that could use it.
        unsafe {
            match object {
                Retired::Buffer(raw) => self.raw.destroy_buffer(raw, None),
                Retired::Image(raw) => self.raw.destroy_image(raw, None),
                Retired::ImageView(raw) => self.raw.destroy_image_view(raw, None),
                Retired::Memory(allocation) => {
                    drop(lock(&self.allocator).as_mut().map(|allocator| allocator.free(allocation)))
                }
                Retired::Sampler(raw) => self.raw.destroy_sampler(raw, None),
                Retired::Pipeline(raw) => self.raw.destroy_pipeline(raw, None),
                Retired::PipelineLayout(raw) => self.raw.destroy_pipeline_layout(raw, None),
                Retired::SetLayout(raw) => self.raw.destroy_descriptor_set_layout(raw, None),
                Retired::ShaderModule(raw) => self.raw.destroy_shader_module(raw, None),
                Retired::CommandPool(raw) => self.raw.destroy_command_pool(raw, None),
                Retired::QueryPool(raw) => self.raw.destroy_query_pool(raw, None),
                Retired::Semaphore(raw) => self.raw.destroy_semaphore(raw, None),
            }
        }
    }
}

impl Queue {
    fn schedule(&mut self) {
        let oldest = self.recording.first().copied().unwrap_or(u64::MAX);
        while let Some((_, object)) = self.dropped.pop_front_if(|(begun, _)| *begun <= oldest) {
            self.retired.push_back((self.submitted, object));
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.wait_idle();
        lock(&self.queue).retired.drain(..).for_each(|(_, object)| self.destroy(object));
        self.destroy(Retired::Semaphore(self.timeline));
        lock(&self.allocator).take();
        // SAFETY: every object holds the device, so none is left.
        unsafe { self.raw.destroy_device(None) };
    }
}
