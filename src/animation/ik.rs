//! Inverse kinematics by cyclic coordinate descent, with MMD's rules for limits.
//!
//! Each link works in its parent's frame: the goal is carried down the chain once an iteration and the effector is
//! carried up, so no bone is placed in model space until the end.

use std::f32::consts::FRAC_PI_2;

use glam::{Mat3A, Quat, Vec3, Vec3A};

use super::Pose;
use crate::model::{Model, Rigid, limits};

/// Squared: the distance at which the goal is reached, and the sine below which a link already points at it.
const CLOSE: f32 = 1e-8;

pub struct Chain {
    /// Among the model's chains.
    pub index: usize,
    pub goal: usize,
    /// The parent of the topmost link.
    pub base: Option<usize>,
    iterations: u32,
    /// The bones from the effector up to the first link, each with its rest offset. Likewise in each link.
    tip: Vec<(usize, Vec3A)>,
    /// From the effector upward. Never empty.
    links: Vec<Link>,
}

struct Link {
    bone: usize,
    offset: Vec3A,
    /// The bones that are no links between this one and the next.
    between: Vec<(usize, Vec3A)>,
    /// Sine and cosine of half the largest turn in one step.
    half_step: (f32, f32),
    limit: Option<Limit>,
}

struct Limit {
    low: Vec3,
    high: Vec3,
    /// The axes of the Euler angles, outermost first.
    order: [usize; 3],
    /// The only axis with any range, if there is just one.
    hinge: Option<usize>,
}

/// What one solve knows about a link.
#[derive(Clone, Copy, Default)]
struct Joint {
    rotation: Quat,
    /// The link's pivot and its parent's axes, in the next link's frame.
    mount: Rigid,
    /// From the pivot, in the parent's frame.
    goal: Vec3A,
}

impl Chain {
    /// `None` if no link can move the effector.
    pub fn new(model: &Model, index: usize) -> Option<Self> {
        let ik = &model.iks[index];
        let (mut tip, mut links, mut passed) = (Vec::new(), Vec::<Link>::new(), Vec::new());
        for bone in model.lineage(ik.effector).take(4 * limits::IK_LINKS) {
            let offset = model.rest_offset(bone);
            let listed = ik.links.iter().position(|link| link.bone == bone && link.limits != Some([Vec3::ZERO; 2]));
            let Some(position) = listed.filter(|_| bone != ik.effector) else {
                passed.push((bone, offset));
                continue;
            };
            *links.last_mut().map_or(&mut tip, |below| &mut below.between) = std::mem::take(&mut passed);
            let half_step = (ik.step_radians * (position + 1) as f32 / 2.0).clamp(0.0, FRAC_PI_2).sin_cos();
            links.push(Link {
                bone,
                offset,
                between: Vec::new(),
                half_step,
                limit: ik.links[position].limits.map(Limit::new),
            });
        }
        let base = model.bones[links.last()?.bone].parent;
        Some(Self { index, goal: ik.goal, base, iterations: ik.iterations, tip, links })
    }

    pub fn bones(&self) -> impl Iterator<Item = usize> {
        self.links.iter().map(|link| link.bone)
    }

    pub fn top(&self) -> usize {
        self.links[self.links.len() - 1].bone
    }

    /// Turns the links in `pose.local`. Returns whether any may have moved.
    pub fn solve(&self, pose: &mut Pose) -> bool {
        // Real chains are short, and clearing room for the longest would cost more than solving them.
        match self.links.len() {
            count @ ..=2 => self.solve_in(&mut [Joint::default(); 2][..count], pose),
            count @ ..=8 => self.solve_in(&mut [Joint::default(); 8][..count], pose),
            count => self.solve_in(&mut [Joint::default(); limits::IK_LINKS][..count], pose),
        }
    }

    fn solve_in(&self, joints: &mut [Joint], pose: &mut Pose) -> bool {
        let lift = |start: Rigid, path: &[(usize, Vec3A)]| {
            path.iter().fold(start, |below, &(bone, offset)| {
                Rigid::new(pose.local[bone].rotation, offset + pose.local[bone].translation) * below
            })
        };
        for (joint, link) in joints.iter_mut().zip(&self.links) {
            let local = pose.local[link.bone];
            joint.rotation = local.rotation;
            joint.mount = lift(Rigid::new(Quat::IDENTITY, link.offset + local.translation), &link.between);
        }
        let tip = lift(Rigid::IDENTITY, &self.tip).translation;
        let base = self.base.map_or(Rigid::IDENTITY, |base| pose.model_from_bone[base]);
        let goal = base.inverse().transform(pose.model_from_bone[self.goal].translation);

        let mut effector = joints.iter().fold(tip, |point, joint| joint.mount.transform(joint.rotation * point));
        let (half, mut iteration) = (self.iterations / 2, 0);
        while iteration < self.iterations && effector.distance_squared(goal) >= CLOSE {
            let mut target = goal;
            for (joint, link) in joints.iter_mut().zip(&self.links).rev() {
                joint.goal = target - joint.mount.translation;
                if !link.between.is_empty() {
                    joint.goal = joint.mount.rotation.conjugate() * joint.goal;
                }
                target = joint.rotation.conjugate() * joint.goal;
            }
            let mut has_moved = false;
            effector = tip;
            for (joint, link) in joints.iter_mut().zip(&self.links) {
                let before = joint.rotation;
                effector = link.turn(&mut joint.rotation, effector, joint.goal, iteration < half);
                has_moved |= joint.rotation != before;
                effector = if link.between.is_empty() {
                    effector + joint.mount.translation
                } else {
                    joint.mount.transform(effector)
                };
            }
            // An iteration that changes nothing would repeat until the rules change.
            iteration = match (has_moved, iteration < half) {
                (true, _) => iteration + 1,
                (false, true) => half,
                (false, false) => self.iterations,
            };
        }
        for (joint, link) in joints.iter().zip(&self.links) {
            pose.local[link.bone].rotation = joint.rotation.normalize();
        }
        iteration > 0
    }
}

impl Link {
    /// Swings `effector`, given in this link's frame, toward `goal`, and returns it in the parent's frame.
    #[inline]
    fn turn(&self, rotation: &mut Quat, effector: Vec3A, goal: Vec3A, first_half: bool) -> Vec3A {
        let arm = *rotation * effector;
        let (mut axis, lengths_squared) = (arm.cross(goal), effector.length_squared() * goal.length_squared());
        let axis_squared = axis.length_squared();
        if !(axis_squared > CLOSE * lengths_squared && lengths_squared < f32::INFINITY) {
            return arm;
        }
        // (axis, w) is the quaternion of the whole swing, not yet normalised.
        let lengths = lengths_squared.sqrt();
        let mut w = lengths + arm.dot(goal);
        if let Some(hinge) = self.limit.as_ref().and_then(|limit| limit.hinge).filter(|_| first_half) {
            axis = Vec3A::AXES[hinge] * if axis[hinge] < 0.0 { -axis_squared.sqrt() } else { axis_squared.sqrt() };
        }
        let (sine, cosine) = self.half_step;
        if axis_squared * cosine * cosine > w * w * sine * sine {
            (axis, w) = (axis * (sine / axis_squared.sqrt()), cosine);
        } else {
            let scale = (axis_squared + w * w).sqrt().recip();
            (axis, w) = (axis * scale, w * scale);
        }
        let turned = Quat::from_vec4(axis.extend(w)) * *rotation;
        *rotation = self.limit.as_ref().map_or(turned, |limit| limit.apply(turned, first_half));
        *rotation * effector
    }
}

impl Limit {
    fn new([low, high]: [Vec3; 2]) -> Self {
        let is_narrow = |axis: usize| -FRAC_PI_2 < low[axis] && high[axis] < FRAC_PI_2;
        let order = if is_narrow(0) {
            [1, 0, 2]
        } else if is_narrow(1) {
            [2, 1, 0]
        } else {
            [0, 2, 1]
        };
        let free = (low.cmpne(Vec3::ZERO) | high.cmpne(Vec3::ZERO)).bitmask();
        Self { low, high, order, hinge: free.is_power_of_two().then(|| free.trailing_zeros() as usize) }
    }

    /// Splits `rotation` into Euler angles, limits each, and puts it together again.
    fn apply(&self, rotation: Quat, first_half: bool) -> Quat {
        let matrix = Mat3A::from_quat(rotation);
        let element = |row: usize, column: usize| matrix.col(column)[row];
        // All three orders run against X, Y, Z, so one set of formulas serves them.
        let [outer, middle, inner] = self.order;
        let mut limited = Quat::IDENTITY;
        for axis in self.order.into_iter().filter(|&axis| self.hinge.is_none_or(|hinge| hinge == axis)) {
            let angle = if axis == middle {
                (-element(outer, inner)).clamp(-1.0, 1.0).asin().clamp(-88f32.to_radians(), 88f32.to_radians())
            } else if axis == outer {
                element(middle, inner).atan2(element(inner, inner))
            } else {
                element(outer, middle).atan2(element(outer, outer))
            };
            let clamped = angle.clamp(self.low[axis], self.high[axis]);
            // Mirroring an angle that is past its limit is what bends a straight knee.
            let mirrored = 2.0 * clamped - angle;
            let fits = (self.low[axis]..=self.high[axis]).contains(&mirrored);
            limited *= Quat::from_axis_angle(Vec3::AXES[axis], if first_half && fits { mirrored } else { clamped });
        }
        limited
    }
}
