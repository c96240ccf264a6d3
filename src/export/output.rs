//! Where frames go, and how a file gets there without ever being seen half written.

use std::collections::HashSet;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::Shot;
use crate::gpu::Size;
use crate::render::Encoding;
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Output {
    Picture(PathBuf),
    Sequence(Pattern),
    Video(PathBuf, VideoFormat),
    /// RGBA8 frames on standard output.
    Raw,
}

/// A path whose file name has a number in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    folder: PathBuf,
    prefix: String,
    digits: usize,
    suffix: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VideoFormat {
    Mp4,
    Webm,
    Mov,
    Gif,
}

impl VideoFormat {
    pub fn with_extension(extension: &str) -> Option<Self> {
        let all = [Self::Mp4, Self::Webm, Self::Mov, Self::Gif];
        all.into_iter().find(|format| format.extension().eq_ignore_ascii_case(extension))
    }

    pub fn extension(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub(super) fn encoding(self, is_transparent: bool) -> Encoding {
        match (self, is_transparent) {
            (Self::Gif, false) => Encoding::Opaque,
            (_, false) => Encoding::Nv12,
            (Self::Webm, true) => Encoding::Bled,
            (_, true) => Encoding::Straight,
        }
    }
}

impl Output {
    /// Tells the kind from the name: `x.png`, `dir/%04d.png`, `x.mp4`, `x.webm`, `x.mov`, `x.gif` or `-`.
    pub fn named(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let numbered = name.match_indices('%').find_map(|(at, _)| {
            let (digits, suffix) = name[at + 1..].split_once('d')?;
            let digits = if digits.is_empty() { 0 } else { digits.parse().ok().filter(|&digits| digits < 20)? };
            Some(Pattern { folder: path.with_file_name(""), prefix: name[..at].into(), digits, suffix: suffix.into() })
        });
        match VideoFormat::with_extension(&extension) {
            _ if path == Path::new("-") => Ok(Self::Raw),
            _ if extension.eq_ignore_ascii_case("png") => {
                Ok(numbered.map_or_else(|| Self::Picture(path.into()), Self::Sequence))
            }
            Some(format) => Ok(Self::Video(path.into(), format)),
            None => Err(Error::Usage(format!(
                "cannot tell what to write from \"{}\": use x.png, dir/%04d.png, x.mp4, x.webm, x.mov, x.gif or -",
                path.display()
            ))),
        }
    }

    pub(super) fn path_of(&self, shot: &Shot) -> Option<PathBuf> {
        match self {
            Self::Picture(path) | Self::Video(path, _) => Some(path.clone()),
            Self::Sequence(Pattern { folder, prefix, digits, suffix }) => {
                Some(folder.join(format!("{prefix}{:0digits$}{suffix}", shot.number)))
            }
            Self::Raw => None,
        }
    }

    pub(super) fn check(
        &self,
        (shots, fps): (&[Shot], f64),
        size: Size,
        is_transparent: bool,
        has_data: bool,
    ) -> Result<()> {
        let mut numbers = HashSet::new();
        let problem = match self {
            Self::Picture(_) if shots.len() > 1 => {
                "a PNG holds one frame; for several, put a number in the name, as in dir/%04d.png".into()
            }
            Self::Sequence(_) if !shots.iter().all(|shot| numbers.insert(shot.number)) => {
                "two of those frames would get the same number; raise --fps".into()
            }
            Self::Video(..) | Self::Raw if has_data => "data passes go beside PNG files only".into(),
            Self::Video(_, VideoFormat::Gif) if fps > 50.0 => "a GIF plays at 50 frames a second at most".into(),
            Self::Video(_, VideoFormat::Mp4) if is_transparent => {
                "MP4 has no transparency; use .webm, .mov or PNG".into()
            }
            Self::Video(_, format)
                if size % 2 != Size::ZERO
                    && matches!(format.encoding(is_transparent), Encoding::Nv12 | Encoding::Bled) =>
            {
                let even = (size + 1) / 2 * 2;
                format!("this video needs an even width and height, such as {}x{}", even.x, even.y)
            }
            _ => return Ok(()),
        };
        Err(Error::Usage(problem))
    }
}

/// Through a pipe of the usual 64 KiB, each frame would wake its reader some fifty times. Other files stay as they are.
#[cfg(target_os = "linux")]
pub(super) fn widen_pipe(pipe: impl std::os::fd::AsFd) {
    let _ = rustix::pipe::fcntl_setpipe_size(pipe, 1 << 20);
}

#[cfg(not(target_os = "linux"))]
pub(super) fn widen_pipe<T>(_: T) {}

/// A hidden file beside `path`, which is removed unless it is published.
pub(super) fn draft_for(path: &Path) -> Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    // What any new file gets, less the umask, where a temporary one would be private.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let draft =
        std::fs::create_dir_all(folder).and_then(|()| builder.prefix(".odori-").suffix(".part").tempfile_in(folder));
    draft.map_err(|error| Error::file(path, error.kind()))
}

pub(super) fn publish(draft: NamedTempFile, path: &Path, overwrite: bool) -> Result<()> {
    let published = if overwrite { draft.persist(path) } else { draft.persist_noclobber(path) };
    published.map(drop).map_err(|error| Error::file(path, error.error))
}

/// Gives `path` what `write` writes, or leaves it as it was.
pub fn write_file(
    path: &Path,
    overwrite: bool,
    write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> Result<()> {
    let draft = draft_for(path)?;
    let mut writer = BufWriter::with_capacity(1 << 18, draft.as_file());
    write(&mut writer).and_then(|()| writer.flush()).map_err(|error| Error::file(path, error))?;
    drop(writer);
    publish(draft, path, overwrite)
}
