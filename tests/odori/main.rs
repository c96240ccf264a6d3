//! One test program, so that it is linked once.

mod animation;
mod batch;
mod common;
mod corpus;
mod crowd;
mod effects;
mod export;
mod files;
mod formats;
mod look;
mod physics;
mod renderdoc;
mod scene_file;
mod shapes;
mod skinning;
mod window;

#[path = "../../examples/make_dancer/pmd.rs"]
mod pmd;
#[path = "../../examples/make_dancer/vmd.rs"]
mod vmd;
