//! What each physical device offers, and which one to use.

use std::ffi::CStr;

use ash::{khr, vk};

use super::{Error, Format, Instance, Result, Surface, during};

/// What we use of Vulkan 1.3. RenderDoc makes lavapipe report 1.2, and there these extensions serve instead.
const PARTS_OF_1_3: [&CStr; 4] = [
    khr::dynamic_rendering::NAME,
    khr::synchronization2::NAME,
    khr::maintenance4::NAME,
    ash::ext::extended_dynamic_state::NAME,
];

/// Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum AdapterKind {
    Discrete,
    Integrated,
    Virtual,
    Software,
}

/// A GPU, or a driver that stands in for one.
#[derive(Clone, Debug)]
pub struct Adapter {
    pub index: usize,
    pub name: String,
    pub uuid: String,
    pub kind: AdapterKind,
    pub driver: String,
    pub vulkan: String,
    /// Why it cannot be used. Empty if it can.
    pub problems: Vec<&'static str>,
    /// The largest heap on the device.
    pub memory_bytes: u64,
    pub limits: vk::PhysicalDeviceLimits,
    pub geometry_shader: bool,
    pub atomics_64: bool,
    /// Whether a fragment shader can run for each sample, and the samples are where the standard puts them.
    pub sample_shading: bool,
    pub vertex_stores: bool,
    pub wireframe: bool,
    pub depth_stencil_format: Format,
    pub(super) raw: vk::PhysicalDevice,
    pub(super) features: vk::PhysicalDeviceFeatures,
    pub(super) queue_family: u32,
    pub(super) timestamp_bits: u32,
    /// The extensions that stand in for Vulkan 1.3, if any are needed.
    pub(super) stand_ins: &'static [&'static CStr],
    pub(super) is_portability_subset: bool,
}

impl Adapter {
    pub fn list(instance: &Instance, surface: Option<&Surface>) -> Result<Vec<Self>> {
        // SAFETY: a plain query.
        let devices = unsafe { instance.raw.enumerate_physical_devices() }.map_err(|result| match result {
            vk::Result::ERROR_INITIALIZATION_FAILED => Error::NoDriver,
            result => during("listing devices")(result),
        })?;
        if devices.is_empty() {
            return Err(Error::NoDriver);
        }
        Ok(devices
            .into_iter()
            .enumerate()
            .map(|(index, raw)| Self::describe(&instance.raw, raw, index, surface))
            .collect())
    }

    /// The best of `adapters`, or of those that `wanted` names: by index, UUID, part of the name, or `hardware`.
    pub fn choose(adapters: Vec<Self>, wanted: Option<&str>) -> Result<Self> {
        let matches = |adapter: &&Self| match wanted.map(|wanted| wanted.trim().to_lowercase()) {
            None => true,
            Some(wanted) if wanted == "hardware" => !adapter.is_software(),
            Some(wanted) if wanted.len() < 3 && wanted.parse::<usize>().is_ok() => wanted.parse() == Ok(adapter.index),
            Some(wanted) => {
                adapter.name.to_lowercase().contains(&wanted) || wanted.trim_start_matches("gpu-") == adapter.uuid
            }
        };
        match adapters.iter().filter(matches).min_by_key(|adapter| (!adapter.problems.is_empty(), adapter.kind)) {
            Some(adapter) if adapter.problems.is_empty() => Ok(adapter.clone()),
            Some(adapter) => {
                Err(Error::Unsupported(format!("{} cannot be used: {}", adapter.name, adapter.problems.join("; "))))
            }
            None => {
                let known: Vec<_> = adapters
                    .iter()
                    .map(|adapter| format!("{} ({:?}, index {})", adapter.name, adapter.kind, adapter.index))
                    .collect();
                Err(Error::Unsupported(format!(
                    "no GPU matches \"{}\"; found only {}",
                    wanted.unwrap_or(""),
                    known.join(", ")
                )))
            }
        }
    }

    pub fn is_software(&self) -> bool {
        self.kind == AdapterKind::Software
    }

    pub fn sample_counts(&self) -> Vec<u32> {
        let limits = &self.limits;
        let counts = limits.framebuffer_color_sample_counts
            & limits.sampled_image_color_sample_counts
            & limits.framebuffer_depth_sample_counts
            & limits.framebuffer_stencil_sample_counts;
        (0..7).map(|bit| 1 << bit).filter(|count| counts.as_raw() & count != 0).collect()
    }

    fn describe(instance: &ash::Instance, raw: vk::PhysicalDevice, index: usize, surface: Option<&Surface>) -> Self {
        // SAFETY: plain queries about a device of this instance.
        let (properties, features, memory, families, extensions) = unsafe {
            (
                instance.get_physical_device_properties(raw),
                instance.get_physical_device_features(raw),
                instance.get_physical_device_memory_properties(raw),
                instance.get_physical_device_queue_family_properties(raw),
                instance.enumerate_device_extension_properties(raw).unwrap_or_default(),
            )
        };
        let has_depth = |format| {
            // SAFETY: as above.
            let offered = unsafe { instance.get_physical_device_format_properties(raw, format) };
            offered.optimal_tiling_features.contains(vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT)
        };
        let is_recent = properties.api_version >= vk::API_VERSION_1_2;
        let (mut ids, mut driver) =
            (vk::PhysicalDeviceIDProperties::default(), vk::PhysicalDeviceDriverProperties::default());
        let mut features_12 = vk::PhysicalDeviceVulkan12Features::default();
        if is_recent {
            let mut more_properties =
                vk::PhysicalDeviceProperties2::default().push_next(&mut ids).push_next(&mut driver);
            let mut more_features = vk::PhysicalDeviceFeatures2::default().push_next(&mut features_12);
            // SAFETY: the device's version knows these structures.
            unsafe {
                instance.get_physical_device_properties2(raw, &mut more_properties);
                instance.get_physical_device_features2(raw, &mut more_features);
            }
        }

        let has = |name: &CStr| extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name));
        let queue = families
            .iter()
            .zip(0..)
            .find(|(family, _)| family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE));
        let presents = |surface: &Surface| {
            has(khr::swapchain::NAME) && queue.is_some_and(|(_, family)| surface.accepts(raw, family))
        };
        let stand_ins: &[_] = if properties.api_version < vk::API_VERSION_1_3 { &PARTS_OF_1_3 } else { &[] };
        let limits = properties.limits;
        let requirements = [
            (is_recent && stand_ins.iter().all(|name| has(name)), "its driver is older than Vulkan 1.3"),
            (has(khr::push_descriptor::NAME), "it lacks VK_KHR_push_descriptor"),
            (queue.is_some(), "it has no queue for graphics and compute"),
            // Vulkan 1.3 promises less than these three.
            (limits.max_compute_work_group_invocations >= 256, "its workgroups hold fewer than 256 threads"),
            (limits.max_per_stage_descriptor_storage_buffers >= 16, "its shaders take fewer than 16 storage buffers"),
            (has_depth(Format::D32_SFLOAT), "it cannot draw to 32-bit depth"),
            (surface.is_none_or(presents), "it cannot draw to this window"),
        ];
        let text = |text: std::result::Result<&CStr, _>| text.unwrap_or_default().to_string_lossy().into_owned();
        let hex = |range: std::ops::Range<usize>| {
            ids.device_uuid[range].iter().map(|byte| format!("{byte:02x}")).collect::<String>()
        };
        let heaps =
            memory.memory_heaps_as_slice().iter().filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        let has_packed_depth = has_depth(Format::D24_UNORM_S8_UINT);
        Self {
            index,
            name: text(properties.device_name_as_c_str()),
            uuid: [0..4, 4..6, 6..8, 8..10, 10..16].map(hex).join("-"),
            kind: match properties.device_type {
                vk::PhysicalDeviceType::DISCRETE_GPU => AdapterKind::Discrete,
                vk::PhysicalDeviceType::INTEGRATED_GPU => AdapterKind::Integrated,
                vk::PhysicalDeviceType::CPU => AdapterKind::Software,
                _ => AdapterKind::Virtual,
            },
            driver: format!("{} {}", text(driver.driver_name_as_c_str()), text(driver.driver_info_as_c_str())),
            vulkan: [vk::api_version_major, vk::api_version_minor, vk::api_version_patch]
                .map(|part| part(properties.api_version).to_string())
                .join("."),
            problems: requirements.into_iter().filter(|(is_met, _)| !is_met).map(|(_, problem)| problem).collect(),
            memory_bytes: heaps.map(|heap| heap.size).max().unwrap_or(0),
            limits,
            geometry_shader: features.geometry_shader == vk::TRUE,
            atomics_64: features.shader_int64 & features_12.shader_buffer_int64_atomics == vk::TRUE,
            sample_shading: features.sample_rate_shading & limits.standard_sample_locations == vk::TRUE,
            vertex_stores: features.vertex_pipeline_stores_and_atomics == vk::TRUE,
            wireframe: features.fill_mode_non_solid == vk::TRUE,
            // Vulkan promises one of the two.
            depth_stencil_format: if has_packed_depth { Format::D24_UNORM_S8_UINT } else { Format::D32_SFLOAT_S8_UINT },
            raw,
            features,
            queue_family: queue.map_or(0, |(_, family)| family),
            timestamp_bits: queue.map_or(0, |(family, _)| family.timestamp_valid_bits),
            stand_ins,
            is_portability_subset: has(khr::portability_subset::NAME),
        }
    }
}
