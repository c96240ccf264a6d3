//! Motions bound to one model's indices.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};

use super::Pose;
use super::binding::{Binding, Names};
use super::track::{bone_at, held_at, merge_keys, weight_at};
use crate::model::{BoneKey, Key, Model, Motion, Rigid, Track};

/// Each track with the index of what it moves.
type Tracks<T> = Vec<(usize, Vec<Key<T>>)>;

/// Everything that a model does over time.
#[derive(Clone, Debug, Default)]
pub struct Clip {
    bones: Tracks<BoneKey>,
    morphs: Tracks<f32>,
    ik_switches: Tracks<bool>,
    visibility: Vec<Key<bool>>,
}

impl Clip {
    /// Merges `motions` in order, and says for each how well it fits the model.
    pub fn new(model: &Model, motions: &[&Motion]) -> (Self, Vec<Binding>) {
        let bone_name = |bone: usize| (model.bones[bone].name.as_str(), model.bones[bone].english_name.as_str());
        let mut bones = Merger::new(Names::new((0..model.bones.len()).map(bone_name), 15));
        let mut morphs =
            Merger::new(Names::new(model.morphs.iter().map(|m| (m.name.as_str(), m.english_name.as_str())), 15));
        let mut iks = Merger::new(Names::new(model.iks.iter().map(|ik| bone_name(ik.goal)), 20));
        let mut visibility = Vec::new();
        let bind = |motion: &&Motion| {
            let mut ambiguous = Vec::new();
            let at_rest =
                |key: &BoneKey| key.physics && key.translation == Vec3::ZERO && key.rotation.xyz() == Vec3::ZERO;
            let (bound_bones, unbound_bones) = bones.add(&motion.bones, at_rest, &mut ambiguous);
            let (bound_morphs, unbound_morphs) = morphs.add(&motion.morphs, |&weight| weight == 0.0, &mut ambiguous);
            iks.add(&motion.ik_switches, |&on| on, &mut Vec::new());
            if motion.visibility.iter().any(|key| !key.value) {
                merge_keys(&mut visibility, &motion.visibility);
            }
            Binding { bound_bones, unbound_bones, bound_morphs, unbound_morphs, ambiguous }
        };
        let bindings = motions.iter().map(bind).collect();

        let mut bones = bones.finish();
        for (bone, keys) in &mut bones {
            if let Some(axis) = model.bones[*bone].fixed_axis {
                keys.iter_mut().for_each(|key| key.value.rotation = onto_axis(key.value.rotation, axis));
            }
        }
        (Self { bones, morphs: morphs.finish(), ik_switches: iks.finish(), visibility }, bindings)
    }

    /// Sets the keyed parts of `pose` to their values at `frame`.
    pub fn sample(&self, frame: f64, pose: &mut Pose) {
        pose.local.fill(Rigid::IDENTITY);
        pose.morph_weights.fill(0.0);
        pose.ik_on.fill(true);
        pose.physics_on.fill(true);
        pose.visible = held_at(&self.visibility, frame).unwrap_or(true);
        for (bone, keys) in &self.bones {
            (pose.local[*bone], pose.physics_on[*bone]) = bone_at(keys, frame).unwrap_or((Rigid::IDENTITY, true));
        }
        for (morph, keys) in &self.morphs {
            pose.morph_weights[*morph] = weight_at(keys, frame).unwrap_or(0.0);
        }
        for (chain, keys) in &self.ik_switches {
            pose.ik_on[*chain] = held_at(keys, frame).unwrap_or(true);
        }
    }
}

struct Merger<'a, T> {
    names: Names<'a>,
    tracks: BTreeMap<usize, Vec<Key<T>>>,
}

impl<'a, T: Copy> Merger<'a, T> {
    fn new(names: Names<'a>) -> Self {
        Self { names, tracks: BTreeMap::new() }
    }

    /// Returns how many tracks bound, and the names of those that did not.
    fn add(
        &mut self,
        tracks: &[Track<T>],
        at_rest: impl Fn(&T) -> bool,
        ambiguous: &mut Vec<String>,
    ) -> (usize, Vec<String>) {
        let (mut bound, mut unbound) = (0, Vec::new());
        // MMD saves a rest key for every bone, so a lip-sync file would otherwise wreck a dance's first frame.
        for track in tracks.iter().filter(|track| !track.keys.iter().all(|key| at_rest(&key.value))) {
            let Some(found) = self.names.find(&track.name) else {
                unbound.push(track.name.text.clone());
                continue;
            };
            bound += 1;
            ambiguous.extend(found.is_ambiguous.then(|| track.name.text.clone()));
            merge_keys(self.tracks.entry(found.index).or_default(), &track.keys);
        }
        (bound, unbound)
    }

    fn finish(self) -> Tracks<T> {
        self.tracks.into_iter().collect()
    }
}

/// Keeps the angle of `rotation` but turns it about `axis`.
fn onto_axis(rotation: Quat, axis: Vec3) -> Quat {
    let sine = rotation.xyz().length().copysign(rotation.xyz().dot(axis));
    Quat::from_vec4((axis * sine).extend(rotation.w))
}
