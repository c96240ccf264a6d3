//! From files to [`Snapshot`]s: a frame is a function of the scene and the time alone.

mod actor;
mod contents;
mod crowd;
pub mod description;
mod edits;
mod framing;
mod inputs;
mod library;
mod links;
mod overlay;
mod playhead;
mod simulation;
mod textures;
mod tray;
mod troupe;

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rayon::prelude::*;

pub use actor::Animator;
pub use contents::{Contents, FileKind};
pub use description::Description;
pub use inputs::{add_files, describe};
pub use library::{Library, LoadedModel, Music};
pub use playhead::Playhead;
pub use simulation::Simulation;

use crate::animation::{camera_at, held_at, light_at, merge_keys};
use crate::model::{Camera, Light, Model, Motion, SelfShadow, limits, rotation_from_angles};
use crate::snapshot::{Crowd, Dancer, JuliaLook, Snapshot};
use crate::{Error, Result};
use actor::Actor;
use framing::Subject;
use links::Links;
use overlay::Overlay;
use tray::Tray;

pub const MOST_MODELS: usize = 1024;

/// A description with its files loaded.
pub struct Scene {
    description: Description,
    actors: Vec<Actor>,
    crowds: Vec<Arc<Crowd>>,
    links: Links,
    /// The camera, light and shadow tracks of all motions.
    tracks: Motion,
    subject: Subject,
    /// For each explosion.
    origins: Vec<Vec3>,
    tray: Option<Tray>,
    overlay: Overlay,
    music: Option<Music>,
    last_frame: u32,
}

impl Scene {
    /// Loads models, motions, poses, sounds, zips, folders and scene files as the command line does.
    ///
    /// To see the warnings, or to change the description first, use [`describe`] and [`Scene::load`].
    pub fn open(files: &[impl AsRef<std::path::Path>]) -> Result<Self> {
        let library = &mut Library::default();
        Self::load(describe(files, None, library)?, library)
    }

    pub fn load(description: Description, library: &mut Library) -> Result<Self> {
        let mut scene = Self {
            description: Description::default(),
            actors: Vec::new(),
            crowds: Vec::new(),
            links: Links::default(),
            tracks: Motion::default(),
            subject: Subject::default(),
            origins: Vec::new(),
            tray: None,
            overlay: Overlay::default(),
            music: None,
            last_frame: 0,
        };
        scene.change(description, library)?;
        Ok(scene)
    }

    /// Becomes the scene that `description` describes, keeping the physics of every model that moves as before.
    ///
    /// After an error the scene is as it was.
    pub fn change(&mut self, description: Description, library: &mut Library) -> Result<()> {
        if description.models.len() > MOST_MODELS {
            return Err(Error::Usage(format!("a scene holds at most {MOST_MODELS} models")));
        }
        let tracks = scene_tracks(&description, library)?;
        let new_actor = |(index, model)| Actor::new(model, &description, library, self.actors.get(index));
        let mut actors = description.models.iter().enumerate().map(new_actor).collect::<Result<Vec<_>>>()?;
        let links = Links::new(&description, &actors)?;
        let has_same_crowds =
            (&description.crowds, description.physics) == (&self.description.crowds, self.description.physics);
        let crowds = if has_same_crowds { self.crowds.clone() } else { crowd::gather(&description, library)? };
        let load_music = |music: &description::MusicDesc| {
            library.music(&music.file.target).map_err(|error| description.blame(&music.file, error))
        };
        self.music = description.music.as_ref().map(load_music).transpose()?;

        // Nothing fails from here on.
        actors.iter_mut().zip(self.actors.drain(..)).for_each(|(actor, earlier)| actor.inherit(earlier));
        let keys = actors
            .iter()
            .map(|actor| actor.animator.last_frame())
            .chain([tracks.last_frame(), description.last_key()])
            .chain(crowds.iter().map(|crowd| crowd.troupe.motion_frames));
        self.last_frame =
            description.last_frame.map_or_else(|| keys.fold(0, u32::max).min(limits::FRAMES), |frame| frame.0);
        (self.actors, self.crowds, self.links, self.tracks) = (actors, crowds, links, tracks);
        let before = std::mem::replace(&mut self.description, description);
        self.refresh(&before);
        Ok(())
    }

    /// Works out again only what the changes since `before` touch, since a player moves the camera all the time.
    fn refresh(&mut self, before: &Description) {
        if before.shapes != self.description.shapes {
            self.tray = self.description.shapes.as_ref().map(Tray::new);
        }
        let is_recast = before.models != self.description.models || before.physics != self.description.physics;
        if is_recast {
            self.overlay = Overlay::default();
        }
        if is_recast || before.explosions != self.description.explosions {
            self.origins = self.explosion_origins();
        }
        let [framed_before, framed] = [before, &self.description]
            .map(|description| (&description.camera.motions, description.camera.framing, description.last_frame));
        if is_recast || before.crowds != self.description.crowds || framed_before != framed {
            self.subject = if self.tracks.camera.is_empty() { self.find_subject() } else { Subject::default() };
        }
    }

    pub fn description(&self) -> &Description {
        &self.description
    }

    pub fn last_frame(&self) -> u32 {
        self.last_frame
    }

    pub fn music(&self) -> Option<&Music> {
        self.music.as_ref()
    }

    /// Each model, with its morph weights on the frame of the latest snapshot.
    pub fn morph_weights(&self) -> impl Iterator<Item = (&Model, &[f32])> {
        self.actors.iter().map(|actor| (&*actor.figure.model, actor.morph_weights()))
    }

    /// Makes `snapshot` show `frame`, in a picture `aspect` times as wide as it is high. It reuses the memory there.
    pub fn snapshot(&mut self, frame: f64, aspect: f32, snapshot: &mut Snapshot) {
        self.pose_dancers(frame, true, &mut snapshot.dancers);
        let description = &self.description;
        snapshot.frame = frame;
        snapshot.crowds.clone_from(&self.crowds);
        snapshot.camera = self.camera(frame, aspect, &snapshot.dancers);
        snapshot.background = description.background.at(frame);
        snapshot.wireframe = description.wireframe;

        let (light, keyed) = (&description.light, light_at(&self.tracks.light, frame).unwrap_or_default());
        snapshot.light = Light {
            colour: light.colour.as_ref().map_or(keyed.colour, |colour| colour.at(frame).truncate()),
            direction: light.direction.as_ref().map_or(keyed.direction, |direction| direction.at(frame)),
        };
        let keyed = held_at(&self.tracks.self_shadow, frame).unwrap_or_default();
        snapshot.self_shadow = SelfShadow { enabled: light.self_shadow.unwrap_or(keyed.enabled), ..keyed };
        snapshot.ground_shadow = light.ground_shadow;

        snapshot.julia = description.julia.as_ref().and_then(|julia| Some(julia.at(julia.steps_at(frame)?, frame)));
        snapshot.bursts.clear();
        let explosions = description.explosions.iter().zip(&self.origins).enumerate();
        snapshot
            .bursts
            .extend(explosions.filter_map(|(index, (explosion, &origin))| explosion.at(frame, origin, index)));
        snapshot.shapes.clear();
        if let Some(tray) = &self.tray {
            tray.show(frame, &mut snapshot.shapes);
        }
        self.overlay.show(description, &snapshot.dancers, &mut snapshot.shapes);
    }

    /// Simulates physics up to `frame`, as a snapshot would. Returns `None` if `give_up` says so on the way.
    pub fn run_up_to(&mut self, frame: f64, give_up: impl Fn() -> bool + Sync) -> Option<()> {
        const STRIDE: f64 = 15.0;
        let is_behind = |actor: &Actor| actor.simulated_frames().is_some_and(|done| done + STRIDE < frame);
        if !self.description.physics || !self.actors.iter().any(is_behind) {
            return Some(());
        }
        self.actors.par_iter_mut().try_for_each(|actor| {
            while is_behind(actor) {
                actor.pose(actor.simulated_frames()? + STRIDE, true);
                (!give_up()).then_some(())?;
            }
            Some(())
        })
    }

    /// Makes `snapshot` one of the steps that a [`Playhead`] asks for.
    pub fn lead_in(&mut self, steps: u32, aspect: f32, snapshot: &mut Snapshot) {
        let Some(julia) = &self.description.julia else { return };
        let frame = julia.frame_of(steps);
        let step = julia.at(steps, frame);
        if step.look == JuliaLook::Echo {
            self.snapshot(frame, aspect, snapshot);
        }
        snapshot.julia = Some(step);
    }

    fn pose_dancers(&mut self, frame: f64, with_physics: bool, dancers: &mut Vec<Dancer>) {
        let kept = dancers
            .iter()
            .zip(&self.actors)
            .take_while(|(dancer, actor)| Arc::ptr_eq(&dancer.figure, &actor.figure))
            .count();
        dancers.truncate(kept);
        dancers.extend(self.actors[kept..].iter().map(|actor| Dancer::new(&actor.figure)));

        let with_physics = with_physics && self.description.physics;
        if with_physics && self.actors.iter().filter_map(Actor::simulated_frames).count() > 1 {
            self.actors.par_iter_mut().for_each(|actor| actor.pose(frame, true));
        } else {
            self.actors.iter_mut().for_each(|actor| actor.pose(frame, with_physics));
        }
        for &index in &self.links.placing_order {
            let (model, anchor) = (&self.description.models[index], self.links.attachments[index]);
            let world_from_parent = anchor.map_or(Affine3A::IDENTITY, |anchor| anchor.place(dancers));
            let rotation = rotation_from_angles(model.rotation.at(frame).map(f32::to_radians));
            let placement = Affine3A::from_scale_rotation_translation(
                Vec3::splat(model.scale.at(frame)),
                rotation,
                model.position.at(frame),
            );
            let dancer = &mut dancers[index];
            dancer.world_from_model = world_from_parent * placement;
            dancer.is_scenery = anchor.is_none() && self.actors[index].is_scenery;
            dancer.shatter = model.shatter.as_ref().and_then(|shatter| shatter.at(frame));
            self.actors[index].fill(dancer);
            dancer.visible &= model.visible.at(frame) && model.scale.at(frame) > 0.0;
        }
    }

    fn explosion_origins(&mut self) -> Vec<Vec3> {
        let (mut dancers, count) = (Vec::new(), self.links.explosions.len());
        let origin = |index: usize| {
            let (frame, position) =
                (self.description.explosions[index].frame.0, self.description.explosions[index].position.0);
            let Some(anchor) = self.links.explosions[index] else { return position };
            // Simulating is slow, and matters only for a bone in the hair or the skirt.
            let model = &self.actors[anchor.model].figure.model;
            let is_simulated = |bone| model.bodies.iter().any(|body| body.bone == Some(bone) && body.is_simulated());
            let with_physics = model.lineage(anchor.bone).any(is_simulated);
            self.pose_dancers(frame.into(), with_physics, &mut dancers);
            anchor.place(&dancers).transform_point3(position)
        };
        (0..count).map(origin).collect()
    }

    /// Samples the whole timeline, so that the camera can stand still.
    fn find_subject(&mut self) -> Subject {
        let (mut subject, mut dancers) = (Subject::default(), Vec::new());
        let samples = self.last_frame.div_ceil(5).min(200);
        for sample in 0..=samples {
            self.pose_dancers(
                f64::from(self.last_frame) * f64::from(sample) / f64::from(samples.max(1)),
                false,
                &mut dancers,
            );
            subject.add(&dancers, self.description.camera.framing);
        }
        self.crowds.iter().flat_map(|crowd| crowd::outline(crowd)).for_each(|bounds| subject.include(bounds));
        subject
    }

    fn camera(&self, frame: f64, aspect: f32, dancers: &[Dancer]) -> Camera {
        let (given, keyed) = (&self.description.camera, camera_at(&self.tracks.camera, frame));
        // From the front a crowd would hide behind its first row.
        let pitch = if self.crowds.iter().map(|crowd| crowd.members.len()).sum::<usize>() > 4 { -0.45 } else { 0.0 };
        let mut camera = keyed.unwrap_or(Camera { angles: Vec3::X * pitch, ..Camera::default() });
        camera.angles = given.angles.as_ref().map_or(camera.angles, |angles| angles.at(frame).map(f32::to_radians));
        camera.fov_degrees = given.fov.as_ref().map_or(camera.fov_degrees, |fov| fov.at(frame));
        camera.perspective = given.perspective.unwrap_or(camera.perspective);
        if keyed.is_none() {
            let turns = given.angles.as_ref().is_some_and(|angles| angles.last_frame() > 0);
            self.subject.fit(&mut camera, aspect, turns);
        }
        let (target, followed) = (
            given.target.as_ref().map(|target| target.at(frame)),
            self.links.followed.map(|bone| bone.place(dancers).translation),
        );
        camera.target =
            followed.map(|bone| Vec3::from(bone) + target.unwrap_or_default()).or(target).unwrap_or(camera.target);
        camera.distance = given.distance.as_ref().map_or(camera.distance, |distance| -distance.at(frame));
        camera
    }
}

/// The camera, light and shadow tracks of every motion, merged.
fn scene_tracks(description: &Description, library: &mut Library) -> Result<Motion> {
    let mut tracks = Motion::default();
    for file in description.performers().flat_map(|(_, motions)| motions).chain(&description.camera.motions) {
        let motion = library.motion(&file.target).map_err(|error| description.blame(file, error))?;
        if description.camera.motions.contains(file) && motion.moves_a_model() && motion.camera.is_empty() {
            library.warn(&file.target, "it has no camera keys; a dance belongs in a model's `motions`");
        }
        merge_keys(&mut tracks.camera, &motion.camera);
        merge_keys(&mut tracks.light, &motion.light);
        merge_keys(&mut tracks.self_shadow, &motion.self_shadow);
    }
    Ok(tracks)
}
