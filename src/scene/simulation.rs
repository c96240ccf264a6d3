//! Physics along the timeline. Steps are fixed and always counted from the start, so a frame is the same whether it
//! is played, sought or rendered alone, and at any frame rate.

use std::sync::Arc;

use glam::Quat;

use super::Animator;
use crate::animation::Pose;
use crate::model::{Model, Rigid};
use crate::physics::{Drive, STEPS_PER_FRAME, Solver, World};

/// Before frame 0 the model eases from rest into its first pose, and then holds it.
const EASING_STEPS: u32 = 45;
const HOLDING_STEPS: u32 = 55;

#[derive(Clone)]
struct State {
    world: World,
    step: u32,
    /// Where the bodies put the bones, on the step before and on this one.
    bones: [Vec<Rigid>; 2],
}

pub struct Simulation {
    state: State,
    /// One every `interval` steps from 0. Empty until the start has settled.
    checkpoints: Vec<State>,
    interval: u32,
    budget_bytes: usize,
    solver: Solver,
    pose: Pose,
    blended: Vec<Rigid>,
}

impl Simulation {
    /// `None` if nothing of the model is simulated. Checkpoints thin out to stay within `budget_bytes`.
    pub fn new(model: &Arc<Model>, budget_bytes: usize) -> Option<Self> {
        let state = State { world: World::new(model)?, step: 0, bones: [model.rest_bones(), model.rest_bones()] };
        let (pose, blended) = (Pose::rest(model), model.rest_bones());
        Some(Self {
            state,
            checkpoints: Vec::new(),
            interval: 30 * STEPS_PER_FRAME,
            budget_bytes,
            solver: Solver::default(),
            pose,
            blended,
        })
    }

    /// The latest frame that can be had without a long run-up.
    pub fn furthest_frame(&self) -> f64 {
        f64::from(self.state.step.max(self.checkpoints.last().map_or(0, |last| last.step))) / f64::from(STEPS_PER_FRAME)
    }

    /// Where physics puts each simulated bone on `frame`. Every call must pass the same `animator`.
    pub fn bones_at(&mut self, animator: &Animator, frame: f64) -> &[Rigid] {
        if self.checkpoints.is_empty() {
            self.settle(animator);
        }
        let steps = frame.max(0.0) * f64::from(STEPS_PER_FRAME);
        let target = steps.ceil() as u32;
        let nearest = &self.checkpoints[((target / self.interval) as usize).min(self.checkpoints.len() - 1)];
        if !(nearest.step..=target).contains(&self.state.step) {
            self.state.clone_from(nearest);
        }
        while self.state.step < target {
            self.state.step += 1;
            animator.sample(f64::from(self.state.step) / f64::from(STEPS_PER_FRAME), &mut self.pose);
            self.advance(animator);
            self.keep_checkpoint();
        }

        let [before, after] = &self.state.bones;
        if steps.fract() == 0.0 {
            return after;
        }
        for (blended, (before, after)) in self.blended.iter_mut().zip(before.iter().zip(after)) {
            *blended = before.lerp(after, steps.fract() as f32);
        }
        &self.blended
    }

    /// Putting the bodies straight on the first pose would leave legs through the skirt.
    fn settle(&mut self, animator: &Animator) {
        for step in 1..=EASING_STEPS + HOLDING_STEPS {
            let t = (step as f32 / EASING_STEPS as f32).min(1.0);
            let weight = t * t * (3.0 - 2.0 * t);
            animator.sample(0.0, &mut self.pose);
            for local in &mut self.pose.local {
                *local = Rigid::new(Quat::IDENTITY.slerp(local.rotation, weight), local.translation * weight);
            }
            self.advance(animator);
            self.state.world.calm(0.04);
        }
        self.checkpoints.push(self.state.clone());
    }

    /// One step toward the pose that was just sampled.
    fn advance(&mut self, animator: &Animator) {
        let (State { world, step, bones }, pose) = (&mut self.state, &mut self.pose);
        let resets = *step > 0 && animator.resets.iter().any(|frame| frame * STEPS_PER_FRAME == *step);
        animator.rig.pose(pose, !resets);
        // A body may follow a bone that hangs from a simulated one.
        animator.rig.finish(pose, if resets { &[] } else { &bones[1] });
        if resets {
            world.reset(&pose.model_from_bone);
        }
        let drive = Drive {
            model_from_bone: &pose.model_from_bone,
            physics_on: &pose.physics_on,
            morph_weights: &pose.morph_weights,
        };
        world.step(&mut self.solver, &drive);
        bones.swap(0, 1);
        world.read(&mut bones[1]);
    }

    fn keep_checkpoint(&mut self) {
        if self.state.step != self.checkpoints.len() as u32 * self.interval {
            return;
        }
        self.checkpoints.push(self.state.clone());
        let bytes = self.state.world.bytes() + 2 * size_of_val(&self.blended[..]);
        if self.checkpoints.len() * bytes > self.budget_bytes {
            self.interval *= 2;
            self.checkpoints.retain(|checkpoint| checkpoint.step % self.interval == 0);
        }
    }
}
