//! Tells files apart by their content, and sorts out what a folder holds.

use crate::files::Location;
use crate::format::Format;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// Or a zip.
    Folder,
    Model(Format),
    Motion(Format),
    /// With ffmpeg's name for its container.
    Sound(&'static str),
    Scene,
}

impl FileKind {
    pub fn of(location: &Location) -> Result<Option<Self>> {
        if location.is_folder() {
            return Ok(Some(Self::Folder));
        }
        let head = location.head().map_err(|error| Error::file(location.path(), error))?;
        Ok(match (Format::of(&head), &head[..]) {
            // Three letters are a weak signature, and many a readme starts with them. A header has zero bytes.
            (Some(Format::Pmd | Format::Pmx), _) if !head.contains(&0) => None,
            (Some(format), _) => Some(if format.is_model() { Self::Model(format) } else { Self::Motion(format) }),
            (_, [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'A', b'V', b'E', ..]) => Some(Self::Sound("wav")),
            (_, [b'I', b'D', b'3', ..] | [0xff, 0xe2 | 0xe3 | 0xf2 | 0xf3 | 0xfa | 0xfb, ..]) => {
                Some(Self::Sound("mp3"))
            }
            (_, [b'O', b'g', b'g', b'S', ..]) => Some(Self::Sound("ogg")),
            (_, [b'f', b'L', b'a', b'C', ..]) => Some(Self::Sound("flac")),
            _ => {
                // TOML has no signature, but a scene file starts with a comment or its version.
                let text = encoding_rs::UTF_8.decode(&head).0;
                let is_toml =
                    location.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
                (is_toml || text.trim_start().starts_with('#') || text.trim_start().starts_with("version"))
                    .then_some(Self::Scene)
            }
        })
    }

    /// Fails, with advice, unless it is of some kind.
    pub fn required(location: &Location) -> Result<Self> {
        let path = location.path();
        match (Self::of(location)?, location.head().unwrap_or_default().as_slice()) {
            (Some(kind), _) => Ok(kind),
            (_, []) => Err(Error::file(path, "the file is empty")),
            (_, [b'R', b'a', b'r', b'!', ..] | [b'7', b'z', ..] | [_, _, b'-', b'l', b'h', ..]) => {
                Err(Error::file(path, "of archives only zip can be read; unpack this one first"))
            }
            _ => {
                Err(Error::file(path, "not a model (PMD, PMX, X), motion (VMD), pose (VPD), sound, zip or scene file"))
            }
        }
    }
}

/// What a folder or a zip holds, each list sorted by path.
#[derive(Default)]
pub struct Contents {
    pub models: Vec<(Location, Format)>,
    pub motions: Vec<(Location, Format)>,
    pub sounds: Vec<Location>,
    /// Zips within a folder, and folders that cannot be read.
    pub unopened: Vec<Location>,
}

impl Contents {
    pub fn of(folder: &Location) -> Result<Self> {
        let mut contents = Self::default();
        for file in folder.files().map_err(|error| Error::file(folder.path(), error))? {
            let extension = file.path().extension().unwrap_or_default().to_ascii_lowercase();
            // A damaged model must be reported as one, not passed over.
            let claimed = [Format::Pmx, Format::Pmd].into_iter().find(|format| extension == format.name());
            let is_hidden = file.path().file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            match FileKind::of(&file).ok().flatten().or(claimed.map(FileKind::Model)) {
                _ if is_hidden => {}
                Some(FileKind::Model(format)) => contents.models.push((file, format)),
                Some(FileKind::Motion(format)) => contents.motions.push((file, format)),
                Some(FileKind::Sound(_)) => contents.sounds.push(file),
                _ if (extension == "zip" || file.is_folder()) && file.is_on_disk() => contents.unopened.push(file),
                _ => {}
            }
        }
        Ok(contents)
    }
}
