//! Hair and skirts: a model's rigid bodies and joints in rapier, driven by its bones and driving them in turn.
//!
//! MMD's rigs are tuned on Bullet, so `build` translates Bullet's conventions, and `guard` catches what goes wrong.

mod build;
mod guard;
mod tumble;

use std::sync::Arc;

use glam::{Vec3, Vec3A};
use rapier3d::prelude::{
    BroadPhaseBvh, CCDSolver, ColliderSet, ImpulseJointSet, IntegrationParameters, IslandManager, MultibodyJointSet,
    NarrowPhase, PhysicsPipeline, Pose, RigidBody, RigidBodyHandle, RigidBodySet, RigidBodyType, SoftBodySet,
};

pub use tumble::tumble;

use crate::model::{Model, MorphKind, Rigid};

pub const STEPS_PER_FRAME: u32 = 2;
const STEP_SECONDS: f32 = 1.0 / (crate::model::FRAMES_PER_SECOND as f32 * STEPS_PER_FRAME as f32);
const GRAVITY: Vec3 = Vec3::new(0.0, -98.0, 0.0);

/// rapier's working memory. It holds nothing that affects a result.
#[derive(Default)]
pub struct Solver {
    pipeline: PhysicsPipeline,
}

/// All of rapier's state. A clone continues exactly as the original would.
#[derive(Clone, Default)]
struct Sets {
    islands: IslandManager,
    broad_phase: BroadPhaseBvh,
    narrow_phase: NarrowPhase,
    bodies: RigidBodySet,
    colliders: ColliderSet,
    joints: ImpulseJointSet,
}

impl Sets {
    fn step(&mut self, solver: &mut Solver, parameters: &IntegrationParameters) {
        solver.pipeline.step(
            GRAVITY,
            parameters,
            &mut self.islands,
            &mut self.broad_phase,
            &mut self.narrow_phase,
            &mut self.bodies,
            &mut self.colliders,
            &mut self.joints,
            &mut MultibodyJointSet::new(),
            &mut SoftBodySet::new(),
            &mut CCDSolver::new(),
            &(),
            &(),
        );
    }
}

/// How one of the model's bodies is tied to its bone.
struct Link {
    handle: RigidBodyHandle,
    bone: Option<usize>,
    bone_from_body: Rigid,
    is_simulated: bool,
}

impl Link {
    fn on_bone(&self, model_from_bone: &[Rigid]) -> Rigid {
        self.bone.map_or(self.bone_from_body, |bone| model_from_bone[bone] * self.bone_from_body)
    }
}

/// What never changes, shared by a world's clones.
struct Plan {
    model: Arc<Model>,
    parameters: IntegrationParameters,
    /// For each of the model's bodies.
    links: Vec<Link>,
    tethers: Vec<guard::Tether>,
    impulse_morphs: Vec<usize>,
}

/// One model's simulation, in model space. Cloning it makes a checkpoint.
#[derive(Clone)]
pub struct World {
    plan: Arc<Plan>,
    sets: Sets,
    /// For each tether: for how many steps its joint has been held open.
    strain: Vec<u16>,
}

/// What a step needs to know about the pose that it moves toward.
pub struct Drive<'a> {
    pub model_from_bone: &'a [Rigid],
    /// For each bone, whether its body is left to physics.
    pub physics_on: &'a [bool],
    pub morph_weights: &'a [f32],
}

impl World {
    /// The model's bodies at rest. `None` if no bone is simulated.
    pub fn new(model: &Arc<Model>) -> Option<Self> {
        model.bodies.iter().find(|body| body.is_simulated() && body.bone.is_some())?;
        let (sets, links) = build::sets(model);
        let tethers = guard::tethers(model, &links);
        let impulse_morphs =
            (0..model.morphs.len()).filter(|&i| matches!(model.morphs[i].kind, MorphKind::Impulse(_))).collect();
        let strain = vec![0; tethers.len()];
        let plan = Plan { model: model.clone(), parameters: build::parameters(), links, tethers, impulse_morphs };
        Some(Self { plan: Arc::new(plan), sets, strain })
    }

    /// Advances by one step.
    pub fn step(&mut self, solver: &mut Solver, drive: &Drive) {
        guard::carry_across_jumps(&self.plan, &mut self.sets.bodies, drive.model_from_bone);
        for link in &self.plan.links {
            let is_free = link.is_simulated && link.bone.is_none_or(|bone| drive.physics_on[bone]);
            if is_free && self.sets.bodies[link.handle].is_dynamic() {
                continue;
            }
            let body = &mut self.sets.bodies[link.handle];
            if is_free != body.is_dynamic() {
                body.set_body_type(
                    if is_free { RigidBodyType::Dynamic } else { RigidBodyType::KinematicPositionBased },
                    true,
                );
            }
            body.set_next_kinematic_position(continuing(body, link.on_bone(drive.model_from_bone)));
        }
        self.apply_impulses(drive.morph_weights);
        self.sets.step(solver, &self.plan.parameters);
        guard::hold_together(&self.plan, &mut self.sets, &mut self.strain, drive.model_from_bone);
    }

    fn apply_impulses(&mut self, morph_weights: &[f32]) {
        for &morph in self.plan.impulse_morphs.iter().filter(|&&morph| morph_weights[morph] != 0.0) {
            let MorphKind::Impulse(impulses) = &self.plan.model.morphs[morph].kind else { continue };
            for impulse in impulses {
                let body = &mut self.sets.bodies[self.plan.links[impulse.body].handle];
                let rotation = if impulse.in_body_space { *body.rotation() } else { glam::Quat::IDENTITY };
                // The file's velocities are gained over one frame for which the morph is fully on.
                let share = morph_weights[morph] / STEPS_PER_FRAME as f32;
                let kept = if impulse.velocity == Vec3::ZERO && impulse.spin == Vec3::ZERO { 0.0 } else { 1.0 };
                body.set_linvel(body.linvel() * kept + rotation * impulse.velocity * share, true);
                body.set_angvel(body.angvel() * kept + rotation * impulse.spin * share, true);
            }
        }
    }

    /// Takes away a share of every body's speed, to settle a pose sooner.
    pub fn calm(&mut self, share: f32) {
        for (_, body) in self.sets.bodies.iter_mut().filter(|(_, body)| body.is_dynamic()) {
            body.set_linvel(body.linvel() * (1.0 - share), true);
            body.set_angvel(body.angvel() * (1.0 - share), true);
        }
    }

    /// Puts every body on its bone, at a standstill.
    pub fn reset(&mut self, model_from_bone: &[Rigid]) {
        for link in &self.plan.links {
            teleport(&mut self.sets.bodies[link.handle], link.on_bone(model_from_bone), Vec3::ZERO);
        }
    }

    /// Writes where the simulated bodies put their bones. Other entries are left alone.
    pub fn read(&self, model_from_bone: &mut [Rigid]) {
        for link in self.plan.links.iter().filter(|link| link.is_simulated) {
            if let Some(bone) = link.bone {
                model_from_bone[bone] = placement(&self.sets.bodies[link.handle]) * link.bone_from_body.inverse();
            }
        }
    }

    /// About how much memory a clone takes.
    pub fn bytes(&self) -> usize {
        let pairs = self.sets.narrow_phase.contact_pairs().count();
        self.sets.bodies.len() * 1500 + self.sets.joints.len() * 800 + pairs * 1000
    }
}

fn placement(body: &RigidBody) -> Rigid {
    Rigid::new(*body.rotation(), Vec3A::from(body.translation()))
}

fn pose(rigid: Rigid) -> Pose {
    Pose::from_parts(rigid.translation.into(), rigid.rotation.normalize())
}

/// A quaternion that changed sign would read as a full turn, and tear the joints.
fn continuing(body: &RigidBody, mut target: Rigid) -> Pose {
    target.rotation *= target.rotation.dot(*body.rotation()).signum();
    pose(target)
}

fn teleport(body: &mut RigidBody, target: Rigid, velocity: Vec3) {
    body.set_position(pose(target), true);
    body.set_linvel(velocity, true);
    body.set_angvel(Vec3::ZERO, true);
}
