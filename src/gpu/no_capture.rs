//! RenderDoc does not run on Apple's systems, so there is never a capture.

use super::{Error, Result};

pub enum Capture {}

impl Capture {
    pub fn connect() -> Result<Self> {
        Err(Error::Unsupported("RenderDoc does not run on this system".into()))
    }

    pub fn around<E>(
        &mut self,
        _: impl FnOnce() -> std::result::Result<(), E>,
    ) -> std::result::Result<std::path::PathBuf, E> {
        match *self {}
    }
}
