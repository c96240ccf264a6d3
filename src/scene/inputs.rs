//! Makes a description out of a list of files.

use std::path::Path;

use super::description::{Cast, ModelDesc, MusicDesc};
use super::{Contents, Description, FileKind, Library};
use crate::files::{BUILTIN, Location};
use crate::format::Format;
use crate::model::Motion;
use crate::{Error, Result};

const DANCER: &str = "builtin:dancer.pmd";
const DANCE: &str = "builtin:dance.vmd";

/// Describes the scene that `files` make, as `docs/usage.md` says. With a `demo`, they take its dancer's place.
pub fn describe(files: &[impl AsRef<Path>], demo: Option<&str>, library: &mut Library) -> Result<Description> {
    let files = files.iter().map(|path| library.identify(path.as_ref())).collect::<Result<Vec<_>>>()?;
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
    let files = files.iter().map(|path| library.identify(path.as_ref())).collect::<Result<Vec<_>>>()?;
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
        let is_new_dance = self.replaces_dance && !motion.bones.is_empty();
        self.replaces_dance &= !is_new_dance;
        if self.replaces_camera && !motion.camera.is_empty() {
            self.replaces_camera = false;
            description.camera.motions.clear();
        } else if is_new_dance {
            // A demo's camera fits only the demo's dance.
            description.camera.motions.retain(|file| !file.target.to_string_lossy().starts_with(BUILTIN));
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
        let model = self.library.likely_model(&contents);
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
                Ok(motion) => sorted.push((Role::of(&motion), file)),
                Err(error) => self.library.warnings.push(format!("{error}; it was left out")),
            }
        }
        for (role, name) in Role::NAMED {
            let files = sorted.iter().filter(|(its, _)| *its == role).map(|(_, file)| (*file, 1));
            if let Some(file) = self.library.largest(files, name) {
                self.add_motion(file.path())?;
            }
        }
        if self.description.music.is_none()
            && let Some(sound) = self.library.largest(contents.sounds.iter().map(|file| (file, 1)), "music")
        {
            self.add_sound(sound.path());
        }
        Ok(())
    }
}

/// What a motion in a package is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Dance,
    Face,
    Camera,
    Light,
}

impl Role {
    const NAMED: [(Self, &str); 4] =
        [(Self::Dance, "motion"), (Self::Face, "face motion"), (Self::Camera, "camera"), (Self::Light, "light motion")];

    fn of(motion: &Motion) -> Self {
        // A face motion may turn the eyes too.
        let moves_body = motion.bones.iter().filter(|track| track.keys.len() > 1).count() >= 3;
        if !motion.camera.is_empty() {
            Self::Camera
        } else if !moves_body && motion.morphs.iter().any(|track| track.keys.len() > 1) {
            Self::Face
        } else if motion.moves_a_model() {
            Self::Dance
        } else {
            Self::Light
        }
    }
}
