//! Music in the window.

#[cfg(feature = "sound")]
pub use with_kira::Sound;

#[cfg(feature = "sound")]
mod with_kira {
    use std::io::Cursor;
    use std::sync::Arc;

    use kira::sound::streaming::{StreamingSoundData, StreamingSoundHandle};
    use kira::sound::{FromFileError, PlaybackState};
    use kira::{AudioManager, AudioManagerSettings, Tween};

    pub struct Sound {
        manager: AudioManager,
        /// The file, decoded as it plays.
        bytes: Arc<[u8]>,
        seconds: f64,
        playing: Option<StreamingSoundHandle<FromFileError>>,
    }

    impl Sound {
        pub fn new(bytes: Vec<u8>) -> Result<Self, String> {
            let bytes = Arc::<[u8]>::from(bytes);
            let seconds = StreamingSoundData::from_cursor(Cursor::new(bytes.clone()))
                .map_err(|error| error.to_string())?
                .duration()
                .as_secs_f64();
            let manager = AudioManager::new(AudioManagerSettings::default())
                .map_err(|error| format!("there is no sound device ({error})"))?;
            Ok(Self { manager, bytes, seconds, playing: None })
        }

        /// Starts playing at `seconds` unless it plays already. Returns its own position while it is heard.
        pub fn follow(&mut self, seconds: f64, speed: f64) -> Option<f64> {
            if self.playing.is_none() && (0.0..self.seconds).contains(&seconds) {
                let data = StreamingSoundData::from_cursor(Cursor::new(self.bytes.clone())).ok()?;
                self.playing = self.manager.play(data.start_position(seconds).playback_rate(speed)).ok();
            }
            let position = self.playing.as_ref().filter(|sound| sound.state() == PlaybackState::Playing)?.position();
            // A device that has been unplugged stands still, and must not hold the dance up.
            Some(position).filter(|position| (position - seconds).abs() < 0.2)
        }

        pub fn stop(&mut self) {
            self.playing.take().iter_mut().for_each(|sound| sound.stop(Tween::default()));
        }
    }
}

/// Without the feature there is never one.
#[cfg(not(feature = "sound"))]
pub enum Sound {}

#[cfg(not(feature = "sound"))]
impl Sound {
    pub fn new(_: Vec<u8>) -> Result<Self, String> {
        Err("this build lacks the `sound` feature".into())
    }

    pub fn follow(&mut self, _: f64, _: f64) -> Option<f64> {
        match *self {}
    }

    pub fn stop(&mut self) {
        match *self {}
    }
}
