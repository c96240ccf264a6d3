//! The Vulkan instance, and the validation layer's messages.

use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex};

use ash::{ext, khr, vk};

use super::{Error, Result, during, lock};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
const SURFACE_EXTENSIONS: [&CStr; 6] = [
    khr::surface::NAME,
    khr::xlib_surface::NAME,
    khr::xcb_surface::NAME,
    khr::wayland_surface::NAME,
    khr::win32_surface::NAME,
    ext::metal_surface::NAME,
];

/// What the validation layer has said. It outlives the instance, whose destruction is when leaks are reported.
#[derive(Default)]
pub(super) struct Messages(Mutex<Vec<String>>);

impl Messages {
    pub fn check(&self) -> Result<()> {
        let messages = lock(&self.0);
        if messages.is_empty() { Ok(()) } else { Err(Error::Validation(messages.join("\n"))) }
    }
}

pub struct Instance {
    pub(super) entry: ash::Entry,
    pub(super) raw: ash::Instance,
    pub(super) messages: Arc<Messages>,
    extensions: Vec<&'static CStr>,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
}

impl Instance {
    /// With `validate`, the validation layer and its synchronization checks must be there, and are turned on.
    pub fn new(validate: bool, for_windows: bool) -> Result<Arc<Self>> {
        // SAFETY: this runs the system's Vulkan loader, which every Vulkan program trusts.
        let entry = unsafe { ash::Entry::load() }?;
        // SAFETY: a plain query.
        let offered =
            unsafe { entry.enumerate_instance_extension_properties(None) }.map_err(during("listing extensions"))?;
        let mut extensions = vec![ext::debug_utils::NAME, khr::portability_enumeration::NAME];
        extensions.extend(SURFACE_EXTENSIONS.into_iter().filter(|_| for_windows));
        extensions.retain(|&name| offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name)));
        extensions.extend(validate.then_some(ext::validation_features::NAME));

        let messages = Arc::new(Messages::default());
        let mut messenger_info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(
                vk::DebugUtilsMessageSeverityFlagsEXT::WARNING | vk::DebugUtilsMessageSeverityFlagsEXT::ERROR,
            )
            .message_type(
                vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION | vk::DebugUtilsMessageTypeFlagsEXT::PERFORMANCE,
            )
            .pfn_user_callback(Some(record_message))
            .user_data(Arc::as_ptr(&messages).cast_mut().cast());
        let standing_messenger_info = messenger_info;
        let mut checks = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
        let application = vk::ApplicationInfo::default().application_name(c"Odori").api_version(vk::API_VERSION_1_3);
        let (names, layers): (Vec<_>, _) =
            (extensions.iter().map(|name| name.as_ptr()).collect(), [VALIDATION_LAYER.as_ptr()]);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application).enabled_extension_names(&names);
        if extensions.contains(&khr::portability_enumeration::NAME) {
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        if validate {
            info = info.enabled_layer_names(&layers).push_next(&mut messenger_info).push_next(&mut checks);
        }
        // SAFETY: all that `info` points to outlives the call, and `messages` outlives the instance.
        let raw = unsafe { entry.create_instance(&info, None) }.map_err(|result| match result {
            vk::Result::ERROR_LAYER_NOT_PRESENT => Error::NoValidationLayer,
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => Error::NoDriver,
            result => during("starting")(result),
        })?;

        let mut instance = Self { entry, raw, messages, extensions, messenger: None };
        if validate {
            // SAFETY: as above.
            let messenger =
                unsafe { instance.debug_utils().create_debug_utils_messenger(&standing_messenger_info, None) };
            instance.messenger = Some(messenger.map_err(during("starting validation"))?);
        }
        Ok(Arc::new(instance))
    }

    /// RenderDoc, for one, hides Wayland.
    pub fn offers_wayland(&self) -> bool {
        self.has_extension(khr::wayland_surface::NAME)
    }

    pub(super) fn has_extension(&self, name: &CStr) -> bool {
        self.extensions.contains(&name)
    }

    fn debug_utils(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.raw)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: every device and surface holds the instance, so none is left.
        unsafe {
            if let Some(messenger) = self.messenger {
                self.debug_utils().destroy_debug_utils_messenger(messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

unsafe extern "system" fn record_message(
    _severity: vk::DebugUtilsMessageSeverityFlagsEXT,
    _kind: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and our own pointer to `Messages`.
    let (text, messages) = unsafe { ((*data).message_as_c_str(), &*messages.cast::<Messages>()) };
    let mut messages = lock(&messages.0);
    // One fault repeats for every draw.
    if messages.len() < 5 {
        messages.push(text.unwrap_or_default().to_string_lossy().into_owned());
    }
    vk::FALSE
}
