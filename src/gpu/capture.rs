//! RenderDoc's in-application API. With no window there is no present to mark a frame, so we mark it ourselves.

use std::path::PathBuf;
use std::ptr::null;

use renderdoc::{RenderDoc, V141};

use super::{Error, Result};

pub struct Capture(RenderDoc<V141>);

impl Capture {
    /// Fails unless RenderDoc started this process.
    pub fn connect() -> Result<Self> {
        let advice =
            "capturing needs RenderDoc to start the program, as in `renderdoccmd capture -w -c NAME odori ...`";
        RenderDoc::new().map(Self).map_err(|_| Error::Unsupported(advice.into()))
    }

    /// Captures all that `frame` submits, and returns the capture's file.
    pub fn around<E: From<Error>>(
        &mut self,
        frame: impl FnOnce() -> std::result::Result<(), E>,
    ) -> std::result::Result<PathBuf, E> {
        let earlier = self.0.get_num_captures();
        self.0.start_frame_capture(null(), null());
        let result = frame();
        self.0.end_frame_capture(null(), null());
        result?;
        let (path, _) = self
            .0
            .get_capture(earlier)
            .ok_or_else(|| Error::Unsupported("RenderDoc made no capture; is its Vulkan layer registered?".into()))?;
        Ok(path)
    }
}
