//! Video, by ffmpeg as a child process. No shell is involved, and no name from a file reaches its arguments.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use tempfile::NamedTempFile;

use super::output::{draft_for, publish, widen_pipe};
use super::pipeline::{Sink, Slot};
use super::{Export, Progress, Shot, VideoFormat, Watch};
use crate::gpu::Size;
use crate::model::{FRAMES_PER_SECOND, limits};
use crate::render::Encoding;
use crate::scene::{Music, Scene};
use crate::{Error, Result, printable};

pub struct Video {
    // First, so that ffmpeg has gone before its files do.
    process: Mutex<Process>,
    draft: NamedTempFile,
    _music: Option<NamedTempFile>,
    path: PathBuf,
    overwrite: bool,
}

struct Process {
    child: Child,
    /// Drains standard error, which would otherwise fill and block it, and returns the first lines.
    messages: Option<JoinHandle<Vec<String>>>,
}

/// Some versions of ffmpeg exit with 0 after these. A damaged spot in the music, say, is only worth a warning.
fn spoils_the_file(message: &str) -> bool {
    ["Error writing", "Error closing", "Error muxing"].iter().any(|words| message.contains(words))
}

/// The `file:` keeps ffmpeg from reading a path as an option or a URL.
fn file_argument(path: &Path) -> OsString {
    [OsString::from("file:"), path.into()].into_iter().collect()
}

impl VideoFormat {
    /// ffmpeg with all its arguments up to the output's name: raw frames on standard input, then any `sound` input.
    pub fn ffmpeg(self, size: Size, fps: f64, is_transparent: bool, sound: &[OsString]) -> Command {
        const BT709: &str = "-color_range tv -colorspace bt709 -color_primaries bt709 -color_trc bt709";
        // Left alone, ffmpeg would convert RGB by BT.601, whatever the tags say.
        const TO_BT709: &str = "scale=out_color_matrix=bt709:out_range=tv,setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709";
        const VP9: &str = "-f webm -c:a libopus -b:a 192k -c:v libvpx-vp9 -crf 22 -b:v 0 -row-mt 1 -cpu-used 4";
        let input = match self.encoding(is_transparent) {
            Encoding::Nv12 => format!("nv12 {BT709} -chroma_sample_location center"),
            _ => "rgba".into(),
        };
        let output = match (self, is_transparent) {
            // A palette for each frame, since one for all would hold every frame in memory.
            (Self::Gif, _) => "-f gif -vf split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=bayer:bayer_scale=4".into(),
            (Self::Webm, false) => format!("{VP9} -pix_fmt yuv420p {BT709}"),
            (Self::Webm, true) => format!("{VP9} -vf {TO_BT709},format=yuva420p {BT709}"),
            (Self::Mov, true) => format!("-f mov -c:a pcm_s16le -c:v prores_ks -profile:v 4444 -vf {TO_BT709},format=yuva444p10le {BT709}"),
            _ => format!("-f {} -c:a aac -b:a 256k -c:v libx264 -preset fast -crf 17 -movflags +faststart {BT709}", self.extension()),
        };
        let mut command = Command::new("ffmpeg");
        let frames = format!(
            "-hide_banner -loglevel error -y -f rawvideo -pix_fmt {input} -s {}x{} -framerate {fps} -i pipe:0",
            size.x, size.y
        );
        command.args(frames.split(' ')).args(sound).args(output.split(' ')).stdin(Stdio::piped()).stdout(Stdio::null());
        command
    }
}

/// The input and the filters that give the part of `music` from `start` seconds on, padded or cut to `seconds`.
fn sound_arguments(music: &Music, path: &Path, start: f64, seconds: f64) -> Vec<OsString> {
    let shift = if start < 0.0 {
        format!("adelay=delays={:.3}:all=1", -1000.0 * start)
    } else {
        format!("atrim=start={start:.6},asetpts=PTS-STARTPTS")
    };
    let filters = format!(
        "-map 0:v -map 1:a:0 -af asetpts=PTS-STARTPTS,{shift},apad=whole_dur={seconds:.6},atrim=end={seconds:.6}"
    );
    // Naming the format keeps a stranger's "song" from being opened as a playlist.
    let input = ["-f".into(), music.format.into(), "-i".into(), file_argument(path)];
    input.into_iter().chain(filters.split(' ').map(Into::into)).collect()
}

impl Video {
    pub fn start(
        path: &Path,
        format: VideoFormat,
        export: &Export,
        scene: &Scene,
        (shots, size): (&[Shot], Size),
        watch: Watch,
    ) -> Result<Self> {
        let (mut sound, mut unpacked) = (Vec::new(), None);
        if let (Some(music), Some(desc)) =
            (scene.music().filter(|_| format != VideoFormat::Gif), &scene.description().music)
        {
            let source = music.location.path();
            if !music.location.is_on_disk() {
                let unpack =
                    |mut file: NamedTempFile| file.write_all(&music.location.read(limits::FILE_BYTES)?).map(|()| file);
                unpacked = Some(NamedTempFile::new().and_then(unpack).map_err(|error| Error::file(source, error))?);
            }
            if shots.array_windows().all(|[earlier, later]| later.number == earlier.number + 1) {
                let start = shots[0].frame / FRAMES_PER_SECOND - f64::from(desc.offset.0);
                sound = sound_arguments(
                    music,
                    unpacked.as_ref().map_or(source, NamedTempFile::path),
                    start,
                    shots.len() as f64 / export.fps,
                );
            } else {
                (watch.progress)(Progress::Warning("the frames are not one run, so the video gets no music".into()));
            }
        }

        let draft = draft_for(path)?;
        let mut command = format.ffmpeg(size, export.fps, scene.description().is_transparent(), &sound);
        command.args(&export.encoder_arguments).arg(file_argument(draft.path())).stderr(Stdio::piped());
        // Ctrl-C should reach only us, so that we decide what is kept.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn().map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => Error::System("video needs ffmpeg, which is not on the PATH. Install it (on Debian and Ubuntu: apt-get install ffmpeg), or write PNG files with -o dir/%04d.png".into()),
            _ => Error::System(format!("cannot start ffmpeg: {error}")),
        })?;
        child.stdin.iter().for_each(widen_pipe);
        let messages = child.stderr.take().map(|stderr| {
            std::thread::spawn(move || {
                let lines = BufReader::new(stderr).split(b'\n').map_while(std::io::Result::ok);
                let lines = lines.map(|line| printable(String::from_utf8_lossy(&line).trim()).into_owned());
                // The first lines name the cause; the rest are mostly its consequences.
                let mut kept = Vec::new();
                lines.for_each(|line| {
                    kept.extend((kept.len() < 4 || kept.len() < 8 && spoils_the_file(&line)).then_some(line))
                });
                kept
            })
        });
        let process = Mutex::new(Process { child, messages });
        Ok(Self { process, draft, _music: unpacked, path: path.into(), overwrite: export.overwrite })
    }

    fn process(&self) -> MutexGuard<'_, Process> {
        self.process.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for ffmpeg, and gives the video its name.
    pub fn finish(self, watch: Watch) -> Result<()> {
        let messages = self.process().wait()?;
        if messages.iter().any(|message| spoils_the_file(message)) {
            return Err(Error::System(format!("ffmpeg failed: {}", messages.join("; "))));
        }
        messages.into_iter().for_each(|message| (watch.progress)(Progress::Warning(format!("ffmpeg: {message}"))));
        publish(self.draft, &self.path, self.overwrite)
    }
}

impl Sink for Video {
    fn write(&self, _: &Shot, slot: &Slot) -> Result<()> {
        let (pixels, mut process) = (slot.readback.pixels()?, self.process());
        match process.child.stdin.as_mut().map(|stdin| stdin.write_all(pixels)) {
            Some(Ok(())) => Ok(()),
            _ => process.wait().and_then(|messages| {
                Err(Error::System(format!("ffmpeg stopped before the last frame. {}", messages.join("; "))))
            }),
        }
    }
}

impl Process {
    /// Ends its input. Returns what it said, if it succeeded.
    fn wait(&mut self) -> Result<Vec<String>> {
        let status = self.child.wait().map_err(|error| Error::System(format!("ffmpeg was lost: {error}")))?;
        let messages = self.messages.take().and_then(|thread| thread.join().ok()).unwrap_or_default();
        if status.success() {
            Ok(messages)
        } else {
            Err(Error::System(format!("ffmpeg failed ({status}). {}", messages.join("; "))))
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both do nothing once it has been waited for.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
