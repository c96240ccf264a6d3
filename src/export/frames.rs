//! Which frames to render.

use std::str::FromStr;

use crate::model::{FRAMES_PER_SECOND, limits};
use crate::{Error, Result};

const MOST_SHOTS: f64 = 4_000_000.0;

/// Timeline frames as the user lists them: `N`, `A..B` with B left out, or several with commas between.
#[derive(Clone, Debug, PartialEq)]
pub struct FrameList(Vec<(f64, Option<f64>)>);

/// One frame of output.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shot {
    /// In output frames from the timeline's start.
    pub number: u64,
    /// On the timeline.
    pub frame: f64,
}

impl FromStr for FrameList {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let frame = |text: &str| {
            let frame =
                text.trim().parse::<f64>().ok().filter(|frame| (0.0..=f64::from(limits::FRAMES + 1)).contains(frame));
            frame.map(f64::abs).ok_or_else(|| {
                format!(
                    "`{}` is not a frame from 0 to {}; write N, A..B, or a list with commas",
                    text.trim(),
                    limits::FRAMES
                )
            })
        };
        let item = |item: &str| match item.split_once("..") {
            Some((start, end)) if frame(start)? >= frame(end)? => {
                Err(format!("`{}` holds no frames: the end is left out", item.trim()))
            }
            Some((start, end)) => Ok((frame(start)?, Some(frame(end)?))),
            None => Ok((frame(item)?, None)),
        };
        text.split(',').map(item).collect::<std::result::Result<_, _>>().map(Self)
    }
}

impl FrameList {
    pub fn single(frame: f64) -> Self {
        Self(vec![(frame, None)])
    }

    /// From 0 up to and including `last_frame`.
    pub fn through(last_frame: u32) -> Self {
        Self::range(0.0, f64::from(last_frame) + 1e-4)
    }

    pub fn range(start: f64, end: f64) -> Self {
        Self(vec![(start, Some(end))])
    }

    /// A range that starts on a whole frame gives the very frames that a full run at `fps` has in it.
    pub fn shots(&self, fps: f64) -> Result<Vec<Shot>> {
        let in_output = |frame: f64| frame * fps / FRAMES_PER_SECOND;
        if self.0.iter().map(|&(start, end)| end.map_or(1.0, |end| in_output(end - start))).sum::<f64>() > MOST_SHOTS {
            return Err(Error::Usage(format!("that is more than the limit of {MOST_SHOTS} frames")));
        }
        let mut shots = Vec::new();
        for &(start, end) in &self.0 {
            let Some(end) = end else {
                shots.push(Shot { number: (in_output(start) + 1e-6) as u64, frame: start });
                continue;
            };
            let first = if start.fract() == 0.0 { (in_output(start) - 1e-6).ceil().abs() } else { in_output(start) };
            let shot = |i: u32| Shot {
                number: (first + 1e-6) as u64 + u64::from(i),
                frame: (first + f64::from(i)) * FRAMES_PER_SECOND / fps,
            };
            shots.extend((0..).map(shot).take_while(|shot| shot.frame < end - 1e-6));
        }
        if shots.is_empty() {
            Err(Error::Usage(format!("at {fps} frames a second no frame falls in that range")))
        } else {
            Ok(shots)
        }
    }
}

/// Part `index`, counted from 1, of `count` equal runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Default for Shard {
    fn default() -> Self {
        Self { index: 1, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let shard = text.split_once('/').and_then(|(index, count)| {
            Some(Self { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
        });
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("expected K/N with K from 1 to N, such as 2/8")
    }
}

impl Shard {
    pub fn of<T>(self, all: &[T]) -> &[T] {
        let boundary = |part: u32| (all.len() as u64 * u64::from(part) / u64::from(self.count)) as usize;
        &all[boundary(self.index - 1)..boundary(self.index)]
    }

    /// Keeps the shards' own files apart. Empty when there is only one.
    pub fn suffix(self) -> String {
        if self.count == 1 { String::new() } else { format!("-{}-of-{}", self.index, self.count) }
    }
}
