//! Keeps a renderer's Julia feedback in step with the timeline.

use std::ops::Range;

use super::Description;

/// Remembers which step a renderer has reached. A new one starts from the beginning, as a resize requires.
#[derive(Clone, Copy, Debug, Default)]
pub struct Playhead {
    steps: Option<u32>,
}

impl Playhead {
    /// For a renderer that was led only up to, and not through, `step`.
    pub fn before(step: u32) -> Self {
        Self { steps: step.checked_sub(1) }
    }

    /// The steps that the renderer must be led through before it is shown `frame`.
    pub fn move_to(&mut self, description: &Description, frame: f64) -> Range<u32> {
        let Some(wanted) = description.julia.as_ref().and_then(|julia| julia.steps_at(frame)) else { return 0..0 };
        let first = self.steps.replace(wanted).filter(|&taken| taken <= wanted).map_or(0, |taken| taken + 1);
        // A whole frame takes its own step. One between two frames cannot: the echo needs the stage as it was.
        first..wanted + u32::from(frame.fract() != 0.0)
    }
}
