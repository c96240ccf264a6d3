//! The order in which a model's bones are posed, worked out once.

use std::ops::Range;
use std::sync::Arc;

use glam::{Quat, Vec3A};

use super::ik::Chain;
use super::{Pose, morph};
use crate::model::{Append, BodyMode, Bone, Model, Rigid};

/// One bone, with what posing it needs close together.
#[derive(Clone, Copy)]
struct Node {
    /// From the parent, at rest.
    offset: Vec3A,
    bone: usize,
    parent: Option<usize>,
    append: Option<Append>,
    /// The mode of the rigid body that drives it.
    body: BodyMode,
    /// Whether it or a bone above it is simulated.
    under_physics: bool,
}

enum Step {
    /// Poses these nodes.
    Bones(Range<usize>),
    /// Solves a chain, then places the nodes that were posed below it again.
    Ik { chain: Chain, moved: Vec<usize>, is_simulated: bool },
}

/// A model's skeleton, ready to be posed.
pub struct Rig {
    model: Arc<Model>,
    morph_order: Vec<usize>,
    model_space_sources: Vec<usize>,
    /// In posing order, which has each parent before its children.
    nodes: Vec<Node>,
    first_after_physics: usize,
    before_physics: Vec<Step>,
    after_physics: Vec<Step>,
}

impl Rig {
    pub fn new(model: Arc<Model>) -> Self {
        let (order, first_after_physics) = deform_order(&model);
        let mut node_of = vec![0; order.len()];
        order.iter().enumerate().for_each(|(node, &bone)| node_of[bone] = node);
        let nodes = nodes(&model, &order, &node_of);

        // A chain is solved once its goal and the bone that it hangs from are in place.
        let mut chains: Vec<(usize, Chain)> = (0..model.iks.len())
            .filter_map(|index| Chain::new(&model, index))
            .map(|chain| (node_of[chain.goal].max(chain.base.map_or(0, |base| node_of[base])) + 1, chain))
            .collect();
        chains.sort_by_key(|(posed, _)| *posed);
        let later_chains = chains.split_off(chains.partition_point(|(posed, _)| *posed <= first_after_physics));
        let before_physics = schedule(&nodes, &node_of, 0..first_after_physics, chains);
        let after_physics = schedule(&nodes, &node_of, first_after_physics..nodes.len(), later_chains);

        let appends = nodes.iter().filter_map(|node| node.append);
        let model_space_sources =
            appends.filter(|append| append.from_model_space).map(|append| append.source).collect();
        Self {
            morph_order: morph::pose_order(&model),
            model_space_sources,
            model,
            nodes,
            first_after_physics,
            before_physics,
            after_physics,
        }
    }

    /// Applies morphs, and poses the bones that come before physics. `pose` must be freshly sampled.
    pub fn pose(&self, pose: &mut Pose, with_physics: bool) {
        morph::apply_to_pose(&self.model, &self.morph_order, pose);
        // A source that is posed after its follower is read at rest, never as an earlier frame left it.
        for &source in &self.model_space_sources {
            pose.model_from_bone[source] = Rigid::new(Quat::IDENTITY, self.model.bones[source].position);
        }
        self.run(&self.before_physics, pose, with_physics, &[]);
    }

    /// Poses the rest. `simulated` says where physics puts each bone, in model space; it is empty without physics.
    pub fn finish(&self, pose: &mut Pose, simulated: &[Rigid]) {
        if !simulated.is_empty() {
            for node in self.nodes[..self.first_after_physics].iter().filter(|node| node.under_physics) {
                node.place(pose, simulated);
            }
        }
        self.run(&self.after_physics, pose, !simulated.is_empty(), simulated);
    }

    fn run(&self, steps: &[Step], pose: &mut Pose, with_physics: bool, simulated: &[Rigid]) {
        for step in steps {
            match step {
                Step::Bones(range) => {
                    for node in &self.nodes[range.clone()] {
                        if let Some(append) = &node.append {
                            self.append(node.bone, append, pose);
                        }
                        node.place(pose, simulated);
                    }
                }
                Step::Ik { chain, moved, is_simulated } => {
                    let is_overruled = with_physics && *is_simulated && chain.bones().all(|bone| pose.physics_on[bone]);
                    if pose.ik_on[chain.index] && !is_overruled && chain.solve(pose) {
                        moved.iter().for_each(|&node| self.nodes[node].place(pose, simulated));
                    }
                }
            }
        }
    }

    fn append(&self, bone: usize, append: &Append, pose: &mut Pose) {
        let source = if append.from_model_space {
            let placed = pose.model_from_bone[append.source];
            Rigid::new(placed.rotation, placed.translation - Vec3A::from(self.model.bones[append.source].position))
        } else {
            pose.local[append.source]
        };
        let local = &mut pose.local[bone];
        if append.rotation {
            local.rotation *= scaled(source.rotation, append.ratio);
        }
        if append.translation {
            local.translation += source.translation * append.ratio;
        }
    }
}

fn nodes(model: &Model, order: &[usize], node_of: &[usize]) -> Vec<Node> {
    let mut bodies = vec![BodyMode::FollowsBone; order.len()];
    for body in model.bodies.iter().filter(|body| body.is_simulated()) {
        body.bone.into_iter().for_each(|bone| bodies[bone] = body.mode);
    }
    let mut nodes: Vec<Node> = Vec::with_capacity(order.len());
    for &bone in order {
        let (Bone { parent, append, .. }, body) = (&model.bones[bone], bodies[bone]);
        let under_physics = body != BodyMode::FollowsBone || parent.is_some_and(|p| nodes[node_of[p]].under_physics);
        nodes.push(Node {
            offset: model.rest_offset(bone),
            bone,
            parent: *parent,
            append: *append,
            body,
            under_physics,
        });
    }
    nodes
}

/// Poses the nodes of `range`, and stops for each of `chains` once that many nodes are posed.
fn schedule(nodes: &[Node], node_of: &[usize], mut range: Range<usize>, chains: Vec<(usize, Chain)>) -> Vec<Step> {
    let mut steps = Vec::new();
    for (posed, chain) in chains {
        let mut is_moved = vec![false; nodes.len()];
        for &Node { bone, parent, .. } in &nodes[..posed] {
            is_moved[bone] = bone == chain.top() || parent.is_some_and(|parent| is_moved[parent]);
        }
        let moved = (0..posed).filter(|&node| is_moved[nodes[node].bone]).collect();
        let is_simulated = chain.bones().all(|bone| nodes[node_of[bone]].body != BodyMode::FollowsBone);
        steps.extend([Step::Bones(range.start..posed), Step::Ik { chain, moved, is_simulated }]);
        range.start = posed;
    }
    steps.push(Step::Bones(range));
    steps
}

impl Node {
    #[inline]
    fn place(&self, pose: &mut Pose, simulated: &[Rigid]) {
        let parent = self.parent.map_or(Rigid::IDENTITY, |parent| pose.model_from_bone[parent]);
        let local = &mut pose.local[self.bone];
        if let Some(body) = simulated.get(self.bone)
            && self.body != BodyMode::FollowsBone
            && pose.physics_on[self.bone]
        {
            // Written as a local movement, so that bones which append from this one follow it.
            let seen_from_parent = parent.inverse() * *body;
            local.rotation = seen_from_parent.rotation.normalize();
            if self.body == BodyMode::MovesBone {
                local.translation = seen_from_parent.translation - self.offset;
            }
        }
        pose.model_from_bone[self.bone] = parent * Rigid::new(local.rotation, self.offset + local.translation);
    }
}

/// `rotation` with its angle multiplied by `ratio`, which may be negative or above 1.
#[inline]
pub fn scaled(rotation: Quat, ratio: f32) -> Quat {
    match ratio {
        1.0 => rotation,
        -1.0 => rotation.conjugate(),
        _ if rotation == Quat::IDENTITY => rotation,
        _ => Quat::IDENTITY.slerp(rotation, ratio).normalize(),
    }
}

/// The bones by physics stage, layer and index, each held back until its parent; and how many precede physics.
fn deform_order(model: &Model) -> (Vec<usize>, usize) {
    // The stage and layer; the index that it is sorted at; and its depth, which puts it after a parent there.
    type SortKey = ((bool, i32), usize, usize);
    let mut keys: Vec<Option<SortKey>> = vec![None; model.bones.len()];
    for start in 0..keys.len() {
        let pending: Vec<usize> = model.lineage(start).take_while(|&bone| keys[bone].is_none()).collect();
        for index in pending.into_iter().rev() {
            let bone = &model.bones[index];
            let (stage, position, depth) =
                bone.parent.and_then(|parent| keys[parent]).unwrap_or(((false, i32::MIN), 0, 0));
            let own_stage = (bone.after_physics, bone.layer).max(stage);
            keys[index] = Some((own_stage, if own_stage == stage { position.max(index) } else { index }, depth + 1));
        }
    }
    let mut order: Vec<usize> = (0..keys.len()).collect();
    order.sort_by_key(|&bone| keys[bone]);
    (order, keys.iter().flatten().filter(|((after_physics, _), ..)| !after_physics).count())
}
