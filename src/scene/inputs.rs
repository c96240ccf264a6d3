//! Makes a description out of a list of files, each told apart by its content.

use std::cmp::Reverse;
use std::path::Path;

use super::description::{Cast, ModelDesc, MusicDesc};
use super::{Description, Library};
use crate::files::Location;
use crate::format::Format;
use crate::{Error, Result};

const DANCER: &str = "builtin:dancer.pmd";
const DANCE: &str = "builtin:dance.vmd";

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

    /// Opens `path`, and fails unless it is of some kind.
    pub fn open(path: &Path, library: &Library) -> Result<(Location, Self)> {
        let location = library.open(path)?;
        match (Self::of(&location)?, location.head().unwrap_or_default().as_slice()) {
            (Some(kind), _) => Ok((location, kind)),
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
    /// Zips within a folder. They are not opened.
    pub zips: Vec<Location>,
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
                _ if extension == "zip" && file.is_on_disk() => contents.zips.push(file),
                _ => {}
            }
        }
        Ok(contents)
    }

    /// The largest model in the newest format, since the others are mostly props and older copies.
    pub fn likely_model(&self, library: &mut Library) -> Option<Location> {
        // PMX is the more compact, so a model's PMD twin can be the larger file.
        let weight = |format: Format| {
            if format == Format::Pmx {
                8
            } else if format == Format::Pmd {
                4
            } else {
                1
            }
        };
        largest(self.models.iter().map(|(file, format)| (file, weight(*format))), "model", library)
    }
}

/// The largest file by weighted size. The others are named in a warning, with how to choose one.
fn largest<'a>(
    files: impl Iterator<Item = (&'a Location, u64)>,
    what: &str,
    library: &mut Library,
) -> Option<Location> {
    let mut files: Vec<_> = files.collect();
    files.sort_by_cached_key(|(file, weight)| Reverse(file.size().unwrap_or(0).saturating_mul(*weight)));
    let ((chosen, _), others) = files.split_first()?;
    if !others.is_empty() {
        let names: Vec<_> = others.iter().take(8).map(|(file, _)| file.path().display().to_string()).collect();
        let more = if others.len() > names.len() { ", and more that `odori inspect` lists" } else { "" };
        library.warn(
            chosen.path(),
            format!("taken as the likely {what}; for another give its path: {}{more}", names.join(", ")),
        );
    }
    Some((*chosen).clone())
}

/// Describes the scene that `files` make, as `docs/usage.md` says. With a `demo`, they take its dancer's place.
pub fn describe(files: &[impl AsRef<Path>], demo: Option<&str>, library: &mut Library) -> Result<Description> {
    let files = files.iter().map(|path| FileKind::open(path.as_ref(), library)).collect::<Result<Vec<_>>>()?;
    let demo = demo.or(files.is_empty().then_some("showcase"));
    let mut scenes = files
        .iter()
        .filter(|(_, kind)| *kind == FileKind::Scene)
        .map(|(file, _)| Description::read(file.path()))
        .chain(demo.map(Description::demo));
    let base = scenes.next().transpose()?;
    if scenes.next().is_some() {
        return Err(Error::Usage("give one scene file or demo, not several".into()));
    }
    let is_bare = base.is_none();
    let mut builder = Builder::new(base.unwrap_or_default(), demo.is_some(), library);
    builder.add_all(&files)?;
    // A camera or a song by itself needs something to show.
    if is_bare && builder.description.models.is_empty() {
        builder.add_motion(Path::new(DANCE))?;
    }
    Ok(builder.description)
}

/// Adds `files` to a scene as the player does: a model takes the built-in dancer's place, and a dance the old one's.
pub fn add_files(base: Description, files: &[impl AsRef<Path>], library: &mut Library) -> Result<Description> {
    let files = files.iter().map(|path| FileKind::open(path.as_ref(), library)).collect::<Result<Vec<_>>>()?;
    let mut builder = Builder::new(base, true, library);
    builder.add_all(&files).map(|()| builder.description)
}

struct Builder<'a> {
    description: Description,
    library: &'a mut Library,
    /// A demo's dancer, until a model takes its place.
    stand_in: Option<usize>,
    /// The model that the next motion goes to.
    current: Option<usize>,
    /// Whether the next dance, and the next camera, replace those that are there.
    replaces_dance: bool,
    replaces_camera: bool,
}

impl<'a> Builder<'a> {
    fn new(description: Description, replaces: bool, library: &'a mut Library) -> Self {
        let mut is_character = |model: &ModelDesc| {
            replaces && library.figure(&model.file.target).is_ok_and(|figure| figure.model.is_character())
        };
        let stand_in = description.models.iter().position(|model| replaces && model.file.target == Path::new(DANCER));
        let current = stand_in.or_else(|| description.models.iter().rposition(&mut is_character));
        Self { description, library, stand_in, current, replaces_dance: replaces, replaces_camera: replaces }
    }

    fn add_all(&mut self, files: &[(Location, FileKind)]) -> Result<()> {
        let names_motions = files.iter().any(|(_, kind)| matches!(kind, FileKind::Motion(_)));
        for (file, kind) in files {
            match kind {
                FileKind::Folder => self.add_folder(file, names_motions)?,
                FileKind::Model(_) => self.add_model(file.path())?,
                FileKind::Motion(_) => self.add_motion(file.path())?,
                FileKind::Sound(_) => self.add_sound(file.path()),
                FileKind::Scene => {}
            }
        }
        Ok(())
    }

    fn add_model(&mut self, path: &Path) -> Result<()> {
        if let Some(cast) = self.cast().filter(|cast| cast.file.target == Path::new(DANCER)) {
            cast.file = path.to_owned().into();
            return Ok(());
        }
        let models = &mut self.description.models;
        let is_character = self.stand_in.is_some() && self.library.figure(path)?.model.is_character();
        if let Some(stand_in) = self.stand_in.take_if(|_| is_character) {
            models[stand_in] = ModelDesc {
                name: Some(models[stand_in].name()),
                file: path.to_owned().into(),
                ..models[stand_in].clone()
            };
            self.current = Some(stand_in);
        } else {
            self.current = Some(models.len());
            models.push(ModelDesc::new(path));
        }
        Ok(())
    }

    fn add_motion(&mut self, path: &Path) -> Result<()> {
        let (motion, description) = (self.library.motion(path)?, &mut self.description);
        let is_new_dance = !motion.bones.is_empty() && std::mem::take(&mut self.replaces_dance);
        if (is_new_dance || !motion.camera.is_empty()) && std::mem::take(&mut self.replaces_camera) {
            description.camera.motions.clear();
        }
        if !motion.moves_a_model() {
            description.camera.motions.push(path.to_owned().into());
            return Ok(());
        }
        description.last_frame.take_if(|_| is_new_dance);
        if description.models.is_empty() && description.crowds.is_empty() {
            description.models.push(ModelDesc::new(DANCER));
        }
        let add = |motions: &mut Vec<_>| {
            motions.retain(|_| !is_new_dance);
            motions.push(path.to_owned().into());
        };
        if let Some(cast) = self.cast() {
            add(&mut cast.motions);
        } else if let Some(last) = self.description.models.len().checked_sub(1) {
            add(&mut self.description.models[self.current.unwrap_or(last)].motions);
        }
        Ok(())
    }

    /// Who dances in the crowd, if no model dances by itself.
    fn cast(&mut self) -> Option<&mut Cast> {
        self.description.crowds.iter_mut().flat_map(|crowd| &mut crowd.cast).next().filter(|_| self.current.is_none())
    }

    fn add_sound(&mut self, path: &Path) {
        self.description.music = Some(MusicDesc { file: path.to_owned().into(), offset: Default::default() });
    }

    /// Takes the likely model, and the likely motion of each sort, and the likely music.
    fn add_folder(&mut self, folder: &Location, names_motions: bool) -> Result<()> {
        let contents = Contents::of(folder)?;
        let model = contents.likely_model(self.library);
        if model.is_none() && contents.motions.is_empty() && contents.sounds.is_empty() {
            return Err(Error::file(
                folder.path(),
                "there is no model, motion or sound in it; an archive within it must be unpacked first",
            ));
        }
        if let Some(model) = &model {
            self.add_model(model.path())?;
        }
        // What comes with a model are samples, which give way to the user's own choice. Its poses are never wanted.
        let has_dances = contents.motions.iter().any(|(_, format)| *format == Format::Vmd);
        let is_wanted = |format: Format| {
            if format == Format::Vmd { model.is_none() || !names_motions } else { model.is_none() && !has_dances }
        };
        let mut sorted = Vec::new();
        for (file, _) in contents.motions.iter().filter(|(_, format)| is_wanted(*format)) {
            match self.library.motion(file.path()) {
                Ok(motion) if !motion.camera.is_empty() => sorted.push(("camera", file)),
                Ok(motion)
                    if motion.bones.iter().filter(|track| track.keys.len() > 1).count() < 3
                        && motion.morphs.iter().any(|track| track.keys.len() > 1) =>
                {
                    sorted.push(("face motion", file))
                }
                Ok(motion) if motion.moves_a_model() => sorted.push(("motion", file)),
                Ok(_) => sorted.push(("light motion", file)),
                Err(error) => self.library.warnings.push(format!("{error}; it was left out")),
            }
        }
        for sort in ["motion", "face motion", "camera", "light motion"] {
            if let Some(file) =
                largest(sorted.iter().filter(|(its, _)| *its == sort).map(|(_, file)| (*file, 1)), sort, self.library)
            {
                self.add_motion(file.path())?;
            }
        }
        if self.description.music.is_none()
            && let Some(sound) = largest(contents.sounds.iter().map(|file| (file, 1)), "music", self.library)
        {
            self.add_sound(sound.path());
        }
        Ok(())
    }
}
