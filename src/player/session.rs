//! What is being watched, apart from any window: the scene, the clock, and the changes asked of them.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use glam::Vec3;

use super::clock::Clock;
use super::jobs::{Exporting, Job};
use super::sound::Sound;
use super::{Player, Reload};
use crate::export::write_file;
use crate::model::{Camera, limits};
use crate::scene::description::{Anchor, Ease, ExplosionDesc, Number, ShatterDesc, Vector};
use crate::scene::{Description, FileKind, Library, Scene, add_files, describe};
use crate::snapshot::Snapshot;
use crate::{Error, Result, printable};

type Describe = Box<dyn FnOnce(&mut Library) -> Result<Description> + Send>;

pub struct Session {
    pub scene: Scene,
    /// The panel edits this, and `apply_edits` makes the scene follow.
    pub wanted: Description,
    pub library: Library,
    pub clock: Clock,
    /// What the window shows.
    pub snapshot: Snapshot,
    /// Set when the picture is out of date, and when Julia feedback is.
    pub is_changed: bool,
    pub is_feedback_changed: bool,
    /// Files to add. Those of one drop arrive one by one.
    pub to_open: Vec<PathBuf>,
    pub messages: Vec<String>,
    /// The latest message, if it is an error.
    pub error: Option<String>,
    /// With what to say when it is done.
    pub loading: Job<(Description, Library, String)>,
    pub exporting: Exporting,
    /// So that the models get their places and props back when their crowd is dismissed.
    before_crowd: Option<Description>,
    reload: Reload,
    modified: Option<SystemTime>,
    say: fn(&str),
}

fn modified(description: &Description) -> Option<SystemTime> {
    description.source.as_ref()?.path.metadata().ok()?.modified().ok()
}

impl Session {
    pub fn new(player: &Player, scene: Scene, mut library: Library) -> Self {
        let mut session = Self {
            wanted: scene.description().clone(),
            modified: modified(scene.description()),
            clock: Clock::paused_at(player.first_frame, player.loop_end.map(|end| [player.first_frame, end])),
            snapshot: Snapshot::default(),
            is_changed: true,
            is_feedback_changed: true,
            to_open: Vec::new(),
            messages: std::mem::take(&mut library.warnings),
            error: None,
            loading: Job::default(),
            exporting: Exporting::default(),
            before_crowd: None,
            reload: player.reload.clone(),
            say: player.say,
            scene,
            library,
        };
        session.cue_music();
        if !player.paused {
            session.clock.set_playing(true);
        }
        session
    }

    pub fn title(&self) -> String {
        let models = self.wanted.performers().map(|(file, _)| &file.target);
        let path = self
            .wanted
            .source
            .iter()
            .map(|source| &source.path)
            .chain(models)
            .min_by_key(|path| path.to_string_lossy().starts_with(crate::files::BUILTIN));
        format!("{} - Odori", path.map_or("Empty stage".into(), |path| short_name(path)))
    }

    pub fn tell(&mut self, message: String) {
        (self.say)(&message);
        self.messages.push(message);
        self.error = None;
    }

    /// Tells of success in `done`'s words, or of the error.
    pub fn report<T>(&mut self, result: Result<T>, done: impl FnOnce(T) -> String) {
        match result {
            Ok(value) => self.tell(done(value)),
            Err(error) => self.fail(&error),
        }
    }

    pub fn fail(&mut self, error: &Error) {
        self.tell(format!("error: {error}"));
        self.error = Some(error.to_string());
    }

    /// Starts and collects work in the background. Returns whether there is something new to show.
    pub fn poll(&mut self) -> bool {
        let messages = self.messages.len();
        if let Some(loaded) = self.loading.take_finished() {
            let adopted = loaded.map(|(description, library, message)| {
                (self.wanted, self.library) = (description, library);
                message
            });
            std::mem::take(&mut self.library.warnings)
                .into_iter()
                .for_each(|warning| self.tell(format!("warning: {warning}")));
            self.report(adopted, |message| message);
            // Even an equal description may now stand for other bytes.
            self.change_scene();
        }
        match self.exporting.job.take_finished() {
            Some(Err(Error::Interrupted)) => self.tell("the export was cancelled".into()),
            Some(exported) => self.report(exported, |path| format!("wrote {}", path.display())),
            None => {}
        }
        if !self.loading.is_running() {
            self.start_loading();
        }
        self.loading.is_running() || self.exporting.job.is_running() || self.messages.len() > messages
    }

    /// Reads the files on another thread. What it has read stays in the library, so changing the scene is then quick.
    fn start_loading(&mut self) {
        let files = std::mem::take(&mut self.to_open);
        let source = self.wanted.source.iter().map(|source| &source.path).filter(|_| files.is_empty());
        let names: Vec<_> = files.iter().chain(source).map(|path| short_name(path)).collect();
        let scene_file = files
            .iter()
            .find(|file| self.library.identify(file).is_ok_and(|(_, kind)| kind == FileKind::Scene))
            .cloned();
        let describe: Describe = if let Some(path) = scene_file {
            self.modified = path.metadata().and_then(|metadata| metadata.modified()).ok();
            Box::new(move |library| describe(&files, None, library))
        } else if !files.is_empty() {
            let base = self.wanted.clone();
            self.before_crowd = None;
            Box::new(move |library| add_files(base, &files, library))
        } else if let Some(now) = modified(&self.wanted).filter(|&now| Some(now) != self.modified) {
            let (reload, path) = (self.reload.clone(), self.wanted.source.as_ref().map(|source| source.path.clone()));
            self.modified = Some(now);
            // The command line's other files and options apply again, unless its scene file is no longer the one shown.
            Box::new(move |library| match reload(library) {
                Ok(description) if description.source.as_ref().map(|source| &source.path) != path.as_ref() => {
                    describe(path.as_slice(), None, library)
                }
                reloaded => reloaded,
            })
        } else {
            return;
        };
        self.load(describe, format!("opened {}", names.join(", ")));
    }

    /// A new crowd has its poses baked, which takes a while.
    pub fn set_crowd(&mut self, count: u32) {
        let mut description = self.wanted.clone();
        if let Some(crowd) = self.wanted.crowds.first_mut().filter(|_| count > 0) {
            crowd.count.0 = count;
        } else if let Some(before) =
            self.before_crowd.take_if(|before| count == 0 && before.source == description.source)
        {
            self.wanted =
                Description { models: before.models, explosions: before.explosions, crowds: Vec::new(), ..description };
        } else if !self.loading.is_running() {
            self.before_crowd = (count > 0).then(|| description.clone());
            let describe = move |library: &mut Library| description.set_crowd(count, library).map(|()| description);
            self.load(Box::new(describe), if count > 0 { "gathered the crowd" } else { "dismissed the crowd" }.into());
        }
    }

    fn load(&mut self, describe: Describe, message: String) {
        let mut library = self.library.clone();
        self.loading = Job::start(move || {
            let description = describe(&mut library)?;
            Scene::load(description.clone(), &mut library)?;
            Ok((description, library, message))
        });
    }

    pub fn apply_edits(&mut self) {
        if self.wanted != *self.scene.description() {
            self.change_scene();
        }
    }

    fn change_scene(&mut self) {
        let (before, last_before) = (self.scene.description().clone(), self.scene.last_frame());
        if let Err(error) = self.scene.change(self.wanted.clone(), &mut self.library) {
            self.wanted = before;
            return self.fail(&error);
        }
        self.library.forget_unused();
        self.is_changed = true;
        if self.scene.last_frame() < last_before {
            self.clock.fit(self.scene.last_frame().into());
        }
        let is_echo = before.julia.as_ref().is_some_and(|julia| julia.look == crate::snapshot::JuliaLook::Echo);
        // An echo remembers the whole stage, but replaying it on every move of the mouse would freeze the window.
        self.is_feedback_changed |= before.julia != self.wanted.julia || is_echo && before.models != self.wanted.models;
        self.modified = if before.source == self.wanted.source { self.modified } else { modified(&self.wanted) };
        if before.music != self.wanted.music {
            self.cue_music();
        }
    }

    fn cue_music(&mut self) {
        let open = |music: &crate::scene::Music| {
            music.location.read(limits::FILE_BYTES).map_err(|error| error.to_string()).and_then(Sound::new)
        };
        let sound = self.scene.music().map(open).transpose().unwrap_or_else(|problem| {
            self.tell(format!("warning: playing without music: {problem}"));
            None
        });
        self.clock.set_music(sound.zip(self.wanted.music.as_ref().map(|music| music.offset.0.into())));
    }

    pub fn save(&mut self, path: &Path) {
        let saved =
            self.wanted.to_toml(path).and_then(|text| write_file(path, true, |file| file.write_all(text.as_bytes())));
        self.modified = modified(&self.wanted);
        self.report(saved, |()| format!("wrote {}", path.display()));
    }

    pub fn step(&mut self, frames: f64) {
        self.clock.set_playing(false);
        self.clock.seek((self.clock.frame() + frames).min(self.scene.last_frame().into()));
    }

    pub fn is_camera_free(&self) -> bool {
        let camera = &self.wanted.camera;
        camera.target.is_some() && camera.angles.is_some() && camera.distance.is_some()
    }

    /// Frees the camera where it stands, and lets `change` move it.
    pub fn move_camera(&mut self, change: impl FnOnce(&mut Camera)) {
        let (mut camera, desc) = (self.snapshot.camera, &mut self.wanted.camera);
        if desc.follow.is_some() {
            camera.target = desc.target.as_ref().map_or(Vec3::ZERO, |offset| offset.at(self.snapshot.frame));
        }
        change(&mut camera);
        desc.target = Some(Vector(camera.target.clamp(Vec3::splat(-1e5), Vec3::splat(1e5))).into());
        desc.angles = Some(Vector(camera.angles.map(f32::to_degrees)).into());
        desc.distance = Some(Number(-camera.distance.clamp(-1e5, 1e5)).into());
        desc.fov = Some(Number(camera.fov_degrees.clamp(1.0, 175.0)).into());
    }

    /// Between the free camera and that of the motion.
    pub fn switch_camera(&mut self) {
        if self.is_camera_free() {
            let desc = &mut self.wanted.camera;
            (desc.target, desc.angles, desc.distance, desc.fov, desc.follow) = (None, None, None, None, None);
        } else {
            self.move_camera(|_| {});
        }
    }

    /// The models that can be followed.
    pub fn dancers(&self) -> Vec<usize> {
        let dancers = self.snapshot.dancers.iter().take(self.wanted.models.len()).enumerate();
        dancers
            .filter(|(_, dancer)| dancer.figure.model.bone_named(ExplosionDesc::CHEST).is_some())
            .map(|(index, _)| index)
            .collect()
    }

    /// The next dancer in turn, and after the last one nobody.
    pub fn follow_next(&mut self) {
        let names: Vec<_> = self.dancers().into_iter().map(|index| self.wanted.models[index].name()).collect();
        let current = self.wanted.camera.follow.take().map(|anchor| anchor.model.map(|name| name.target));
        let next = current.map_or(0, |name| {
            names.iter().rposition(|known| Some(known) == name.as_ref()).map_or(names.len(), |index| index + 1)
        });
        self.move_camera(|camera| camera.target = if next < names.len() { Vec3::NEG_Y * 2.0 } else { camera.target });
        self.wanted.camera.follow = names
            .get(next)
            .map(|name| Anchor { model: Some(name.clone().into()), bone: ExplosionDesc::CHEST.to_owned().into() });
    }

    pub fn shatter(&mut self) {
        let frame = self.clock.frame() as u32;
        for index in self.dancers() {
            let shatter = self.wanted.models[index]
                .shatter
                .get_or_insert_with(|| ShatterDesc { spike: Number(0.4).into(), ..ShatterDesc::default() });
            let pulse = [(0, 0.0), (4, 1.0), (18, 0.0)].into_iter();
            shatter.amount = pulse.fold(shatter.amount.clone().eased(Ease::Out), |keys, (later, amount)| {
                keys.with(frame + later, Number(amount))
            });
        }
        self.clock.set_playing(true);
    }

    pub fn explode(&mut self) {
        let has_chest = !self.dancers().is_empty();
        self.wanted.explosions.push(ExplosionDesc::on_dancer(self.clock.frame(), has_chest));
        self.clock.set_playing(true);
    }
}

pub fn short_name(path: &Path) -> String {
    printable(path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().trim_start_matches(crate::files::BUILTIN))
        .into_owned()
}
