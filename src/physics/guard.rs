//! Keeps a simulation together where a solver alone would not: at jumps in the motion, and when a body is trapped.

use std::collections::VecDeque;

use glam::Vec3;
use rapier3d::prelude::RigidBodySet;

use super::build::joint_frames;
use super::{Link, Plan, Sets, placement, teleport};
use crate::model::{Model, Rigid};

/// No dancer moves this far in a step; the motion has cut to another place.
const JUMP: f32 = 4.0;
/// A joint that is further open than this is closed at once.
const TORN: f32 = 1.5;
/// One that stays further open than this for `PATIENCE` steps has a body caught behind another.
const STRAINED: f32 = 0.3;
const PATIENCE: u16 = 45;

/// Ties a simulated body to the one that it hangs from. Indices are into the links.
pub struct Tether {
    child: usize,
    parent: usize,
    /// The body at the top of the chain, which follows a bone.
    root: usize,
    /// The joint's frame in the parent and in the child.
    frames: [Rigid; 2],
    /// How far the joint's own limits let it open.
    slack: f32,
}

/// A tree of joints that reaches every simulated body it can, parents first.
pub fn tethers(model: &Model, links: &[Link]) -> Vec<Tether> {
    let mut joints_of = vec![Vec::new(); links.len()];
    for joint in &model.joints {
        (0..2).for_each(|side| joints_of[joint.bodies[side]].push((joint, side)));
    }
    let mut is_reached: Vec<bool> = links.iter().map(|link| !link.is_simulated).collect();
    let mut queue: VecDeque<_> = (0..links.len()).filter(|&link| is_reached[link]).map(|link| (link, link)).collect();
    let mut tethers = Vec::new();
    while let Some((parent, root)) = queue.pop_front() {
        for &(joint, side) in &joints_of[parent] {
            let child = joint.bodies[1 - side];
            if !std::mem::replace(&mut is_reached[child], true) {
                let (frames, [low, high]) = (joint_frames(model, joint), joint.linear_limits);
                let slack = if low.cmple(high).all() { low.abs().max(high.abs()).length() } else { f32::INFINITY };
                tethers.push(Tether { child, parent, root, frames: [frames[side], frames[1 - side]], slack });
                queue.push_back((child, root));
            }
        }
    }
    tethers
}

/// When a bone jumps, takes all that hangs from it along instead of whipping it through the air.
pub fn carry_across_jumps(plan: &Plan, bodies: &mut RigidBodySet, model_from_bone: &[Rigid]) {
    for (index, root) in plan.links.iter().enumerate().filter(|(_, link)| !link.is_simulated) {
        let (from, to) = (placement(&bodies[root.handle]), root.on_bone(model_from_bone));
        if from.translation.distance_squared(to.translation) > JUMP * JUMP {
            let carried = plan.tethers.iter().filter(|tether| tether.root == index).map(|tether| tether.child);
            for link in carried.chain([index]) {
                let body = &mut bodies[plan.links[link].handle];
                teleport(body, to * from.inverse() * placement(body), Vec3::ZERO);
            }
        }
    }
}

/// Closes joints that have torn or stay strained, and brings back bodies that are lost.
pub fn hold_together(plan: &Plan, sets: &mut Sets, strain: &mut [u16], model_from_bone: &[Rigid]) {
    for link in plan.links.iter().filter(|link| link.is_simulated) {
        let body = &sets.bodies[link.handle];
        // rapier disables a body whose numbers stop being finite.
        if !body.is_enabled() || !body.translation().is_finite() {
            let body = &mut sets.bodies[link.handle];
            teleport(body, link.on_bone(model_from_bone), Vec3::ZERO);
            body.set_enabled(true);
        }
    }
    for (tether, strain) in plan.tethers.iter().zip(strain) {
        let [parent, child] = [tether.parent, tether.child].map(|link| &sets.bodies[plan.links[link].handle]);
        let (socket, mut placed) = (placement(parent) * tether.frames[0], placement(child));
        let gap = placed.transform(tether.frames[1].translation) - socket.translation;
        let opening = gap.length() - tether.slack;
        *strain = if opening > STRAINED && child.is_dynamic() { *strain + 1 } else { 0 };
        if *strain > PATIENCE {
            placed = socket * tether.frames[1].inverse();
            *strain = 0;
        } else if opening > TORN && child.is_dynamic() {
            placed.translation -= gap.normalize() * opening;
        } else {
            continue;
        }
        let velocity = parent.linvel();
        teleport(&mut sets.bodies[plan.links[tether.child].handle], placed, velocity);
    }
}
