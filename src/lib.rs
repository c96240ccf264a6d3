//! Odori renders MikuMikuDance models and dances with Vulkan.
//!
//! Most programs need four types: [`Scene`], [`Gpu`], [`Offscreen`] for frames in memory, and [`Export`] for files.
//!
//! ```no_run
#![doc = include_str!("../examples/frame.rs")]
//! ```
//!
//! The modules are the stages that a frame passes through, and each uses only those before it:
//! [`model`], [`files`], [`format`], [`animation`], [`skin`], [`physics`], [`shapes`], [`snapshot`], [`scene`];
//! [`gpu`], [`render`]; [`export`], [`player`], [`bench`](mod@bench).

#![deny(unsafe_code)]

pub mod animation;
pub mod bench;
mod error;
pub mod export;
pub mod files;
pub mod format;
#[allow(unsafe_code)]
pub mod gpu;
pub mod model;
pub mod physics;
pub mod player;
pub mod profile;
pub mod render;
pub mod scene;
pub mod shapes;
pub mod skin;
pub mod snapshot;

pub use error::{Error, Result, printable};
pub use export::{Export, Offscreen};
pub use glam;
pub use gpu::{Gpu, GpuOptions};
pub use render::RenderSettings;
pub use scene::Scene;
