//! Stands in for the Vulkan loader, which `LOADER` names, and loses the device after ten submissions.

use std::ffi::{CStr, c_char, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

type Pointer = *const c_void;
type Find = unsafe extern "C" fn(Pointer, *const c_char) -> Pointer;
type Submit = unsafe extern "C" fn(Pointer, u32, Pointer, u64) -> i32;

const ERROR_DEVICE_LOST: i32 = -4;
static FIND_FOR_DEVICE: OnceLock<Find> = OnceLock::new();
static SUBMIT: OnceLock<Submit> = OnceLock::new();
static SUBMISSIONS: AtomicU32 = AtomicU32::new(0);

unsafe extern "C" {
    fn dlopen(path: *const u8, flags: i32) -> Pointer;
    fn dlsym(library: Pointer, name: *const c_char) -> Find;
}

#[unsafe(no_mangle)]
unsafe extern "C" fn vkGetInstanceProcAddr(instance: Pointer, name: *const c_char) -> Pointer {
    unsafe {
        let loader = dlopen(concat!(env!("LOADER"), "\0").as_ptr(), 1);
        FIND_FOR_DEVICE.get_or_init(|| dlsym(loader, c"vkGetDeviceProcAddr".as_ptr()));
        match CStr::from_ptr(name).to_bytes() {
            b"vkGetDeviceProcAddr" => find_for_device as Pointer,
            _ => dlsym(loader, c"vkGetInstanceProcAddr".as_ptr())(instance, name),
        }
    }
}

unsafe extern "C" fn find_for_device(device: Pointer, name: *const c_char) -> Pointer {
    unsafe {
        let real = FIND_FOR_DEVICE.wait()(device, name);
        if CStr::from_ptr(name) != c"vkQueueSubmit2" {
            return real;
        }
        SUBMIT.get_or_init(|| std::mem::transmute::<Pointer, Submit>(real));
        submit as Pointer
    }
}

unsafe extern "C" fn submit(queue: Pointer, count: u32, submissions: Pointer, fence: u64) -> i32 {
    if SUBMISSIONS.fetch_add(1, Relaxed) >= 10 {
        return ERROR_DEVICE_LOST;
    }
    unsafe { SUBMIT.wait()(queue, count, submissions, fence) }
}
