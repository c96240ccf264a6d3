//! Where on the timeline the player is. Music, while it plays, sets the pace.

use std::time::Instant;

use super::sound::Sound;
use crate::model::FRAMES_PER_SECOND;

pub struct Clock {
    frame: f64,
    /// When `frame` was last brought up to date; `None` while paused.
    ticked: Option<Instant>,
    speed: f64,
    /// The first and last frame to loop between. By default the whole timeline.
    pub range: Option<[f64; 2]>,
    /// With the second of the timeline on which it starts.
    music: Option<(Sound, f64)>,
}

impl Clock {
    pub fn paused_at(frame: f64, range: Option<[f64; 2]>) -> Self {
        Self { frame, ticked: None, speed: 1.0, range, music: None }
    }

    pub fn frame(&self) -> f64 {
        self.frame
    }

    pub fn speed(&self) -> f64 {
        self.speed
    }

    pub fn is_playing(&self) -> bool {
        self.ticked.is_some()
    }

    pub fn set_music(&mut self, music: Option<(Sound, f64)>) {
        self.music = music;
    }

    /// Pausing lands on a whole frame, which is one that can be named and rendered.
    pub fn set_playing(&mut self, plays: bool) {
        self.ticked = plays.then(Instant::now);
        self.seek(if plays { self.frame } else { self.frame.round() });
    }

    pub fn set_speed(&mut self, speed: f64) {
        self.speed = speed;
        self.seek(self.frame);
    }

    /// The music stops, and the next tick starts it in the right place.
    pub fn seek(&mut self, frame: f64) {
        self.frame = frame.max(0.0);
        self.ticked = self.ticked.map(|_| Instant::now());
        self.music.iter_mut().for_each(|(sound, _)| sound.stop());
    }

    /// After the timeline has become shorter.
    pub fn fit(&mut self, last: f64) {
        self.range = self.range.filter(|&[first, _]| first < last).map(|[first, end]| [first, end.min(last)]);
        if self.frame > last {
            self.seek(self.range.map_or(0.0, |[first, _]| first));
        }
    }

    pub fn tick(&mut self, last_frame: u32) -> f64 {
        let Some(ticked) = self.ticked.as_mut() else { return self.frame };
        let elapsed = std::mem::replace(ticked, Instant::now()).elapsed().as_secs_f64();
        self.frame += elapsed * self.speed * FRAMES_PER_SECOND;
        if let Some((sound, start)) = &mut self.music {
            let seconds = self.frame / FRAMES_PER_SECOND - *start;
            // A sound's position comes in jumps of one buffer, so the clock is only drawn toward it.
            let drift = sound.follow(seconds, self.speed).map_or(0.0, |position| position - seconds);
            self.frame = (self.frame + drift * FRAMES_PER_SECOND * (4.0 * elapsed).min(1.0)).max(0.0);
        }
        let [first, last] = self.range.unwrap_or([0.0, last_frame.into()]);
        if self.frame >= last + 1.0 || first >= last {
            self.seek(first);
        }
        self.frame
    }
}
