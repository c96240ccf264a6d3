//! One model of a scene, and what moves it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::description::{BoneDesc, Description, Keyed, ModelDesc, Number};
use super::links::find_named;
use super::{Library, Simulation};
use crate::Result;
use crate::animation::{Binding, Clip, Pose, Rig, morph_materials, morph_uvs};
use crate::model::{Model, MorphKind, Motion, rotation_from_angles};
use crate::snapshot::{Dancer, Figure};

/// All physics checkpoints of a scene together.
const CHECKPOINT_BYTES: usize = 256 << 20;

/// A model's motions with the scene's changes to them: its pose before physics, as a function of time.
#[derive(Clone)]
pub struct Animator {
    pub model: Arc<Model>,
    pub rig: Arc<Rig>,
    clip: Arc<Clip>,
    clip_frames: u32,
    start: f64,
    loops: bool,
    morphs: Vec<(usize, Keyed<Number<-100, 100>>)>,
    bones: Vec<(usize, BoneDesc)>,
    /// Frames on which the rigid bodies go back to their bones.
    pub resets: Vec<u32>,
}

impl Animator {
    /// Also says how well each motion fits.
    pub fn new(model: &Arc<Model>, motions: &[Arc<Motion>]) -> (Self, Vec<Binding>) {
        let (clip, bindings) = Clip::new(model, &motions.iter().map(|motion| &**motion).collect::<Vec<_>>());
        let animator = Self {
            model: model.clone(),
            rig: Arc::new(Rig::new(model.clone())),
            clip: Arc::new(clip),
            clip_frames: motions.iter().map(|motion| motion.last_frame()).fold(0, u32::max),
            start: 0.0,
            loops: false,
            morphs: Vec::new(),
            bones: Vec::new(),
            resets: Vec::new(),
        };
        (animator, bindings)
    }

    pub fn last_frame(&self) -> u32 {
        (f64::from(self.clip_frames) + self.start).ceil() as u32
    }

    /// Sets the keyed parts of `pose`.
    pub fn sample(&self, frame: f64, pose: &mut Pose) {
        let time = (frame - self.start).max(0.0);
        self.clip
            .sample(if self.loops && self.clip_frames > 0 { time % f64::from(self.clip_frames) } else { time }, pose);
        for (morph, weight) in &self.morphs {
            pose.morph_weights[*morph] = weight.at(frame);
        }
        for (bone, BoneDesc { position, rotation }) in &self.bones {
            let local = &mut pose.local[*bone];
            local.translation = position.as_ref().map_or(local.translation, |position| position.at(frame).into());
            local.rotation = rotation
                .as_ref()
                .map_or(local.rotation, |angles| rotation_from_angles(angles.at(frame).map(f32::to_radians)));
        }
    }

    /// The whole pose: with physics if there is a `simulation`.
    pub fn pose(&self, frame: f64, simulation: Option<&mut Simulation>, pose: &mut Pose) {
        self.sample(frame, pose);
        self.rig.pose(pose, simulation.is_some());
        self.rig.finish(pose, simulation.map_or(&[], |simulation| simulation.bones_at(self, frame)));
    }

    /// Whether physics would come out the same under both.
    fn drives_like(&self, other: &Self) -> bool {
        let moves_bones = |(morph, _): &&(usize, _)| {
            !matches!(self.model.morphs[*morph].kind, MorphKind::Vertex(_) | MorphKind::Uv(_) | MorphKind::Material(_))
        };
        Arc::ptr_eq(&self.clip, &other.clip)
            && (self.start, self.loops, &self.bones, &self.resets)
                == (other.start, other.loops, &other.bones, &other.resets)
            && self.morphs.iter().filter(moves_bones).eq(other.morphs.iter().filter(moves_bones))
    }
}

pub struct Actor {
    pub figure: Arc<Figure>,
    pub animator: Animator,
    pub is_scenery: bool,
    /// What the animator was bound from.
    motions: Vec<Arc<Motion>>,
    rename: BTreeMap<String, String>,
    pose: Pose,
    simulation: Option<Simulation>,
}

impl Actor {
    /// An `earlier` actor with the same model and motions saves binding them again.
    pub fn new(desc: &ModelDesc, scene: &Description, library: &mut Library, earlier: Option<&Actor>) -> Result<Self> {
        let figure = library.figure(&desc.file.target).map_err(|error| scene.blame(&desc.file, error))?;
        let model = &figure.model;
        let motions = desc.motions.iter().map(|file| library.motion(&file.target)).collect::<Result<Vec<_>>>()?;
        let is_same = |actor: &&Actor| {
            Arc::ptr_eq(&actor.figure, &figure)
                && actor.rename == desc.rename
                && actor.motions.iter().map(Arc::as_ptr).eq(motions.iter().map(Arc::as_ptr))
        };
        let bound = earlier.filter(is_same).map(|actor| actor.animator.clone()).unwrap_or_else(|| {
            let renamed: Vec<_> = motions.iter().map(|motion| renamed(motion.clone(), desc)).collect();
            let (animator, bindings) = Animator::new(model, &renamed);
            for (file, binding) in desc.motions.iter().zip(bindings) {
                binding.warnings(&desc.name()).for_each(|warning| library.warn(&file.target, warning));
            }
            animator
        });

        let morph_names = model.morphs.iter().map(|morph| [&morph.name, &morph.english_name]);
        let bone_names = model.bones.iter().map(|bone| [&bone.name, &bone.english_name]);
        let morphs = desc
            .morphs
            .iter()
            .map(|(name, weight)| Ok((find_named(scene, "morph", name, morph_names.clone())?, weight.clone())));
        let bones = desc
            .bones
            .iter()
            .map(|(name, bone)| Ok((find_named(scene, "bone", name, bone_names.clone())?, bone.clone())));
        let animator = Animator {
            start: desc.start.0.into(),
            loops: desc.loops,
            morphs: morphs.collect::<Result<_>>()?,
            bones: bones.collect::<Result<_>>()?,
            resets: desc.physics_resets.iter().map(|frame| frame.0).collect(),
            ..bound
        };
        // Nobody dances with something larger than a person, so that is a stage and the rest are props.
        let is_scenery = !model.is_character() && Dancer::new(&figure).bounds.half_size().max_element() > 12.0;
        let inherits = earlier.is_some_and(|earlier| animator.drives_like(&earlier.animator));
        let simulation = if inherits { None } else { Simulation::new(model, CHECKPOINT_BYTES / scene.models.len()) };
        Ok(Self {
            pose: Pose::rest(model),
            figure,
            animator,
            is_scenery,
            motions,
            rename: desc.rename.clone(),
            simulation,
        })
    }

    /// Takes over what `earlier` has simulated, if it still holds.
    pub fn inherit(&mut self, earlier: Actor) {
        if self.animator.drives_like(&earlier.animator) {
            self.simulation = earlier.simulation;
        }
    }

    /// How far physics has ever got. `None` if the model has none.
    pub fn simulated_frames(&self) -> Option<f64> {
        self.simulation.as_ref().map(Simulation::furthest_frame)
    }

    pub fn morph_weights(&self) -> &[f32] {
        &self.pose.morph_weights
    }

    pub fn pose(&mut self, frame: f64, with_physics: bool) {
        self.animator.pose(frame, self.simulation.as_mut().filter(|_| with_physics), &mut self.pose);
    }

    /// Copies the pose into a dancer that has been placed.
    pub fn fill(&self, dancer: &mut Dancer) {
        let (model, weights) = (&self.figure.model, &self.pose.morph_weights);
        dancer.visible = self.pose.visible;
        dancer.model_from_bone.clone_from(&self.pose.model_from_bone);
        dancer.deform(weights);
        morph_materials(model, weights, &mut dancer.shadings);
        morph_uvs(model, weights, &mut dancer.uv_offsets);
    }
}

fn renamed(motion: Arc<Motion>, desc: &ModelDesc) -> Arc<Motion> {
    if desc.rename.is_empty() {
        return motion;
    }
    let mut motion = Motion::clone(&motion);
    let (bones, morphs) = (motion.bones.iter_mut().map(|t| &mut t.name), motion.morphs.iter_mut().map(|t| &mut t.name));
    for name in bones.chain(morphs).chain(motion.ik_switches.iter_mut().map(|t| &mut t.name)) {
        if let Some(own) = desc.rename.get(&name.text) {
            *name = crate::model::TrackName::whole(own.trim());
        }
    }
    Arc::new(motion)
}
