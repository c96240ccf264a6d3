//! Translates bodies and joints that were tuned on Bullet into rapier's terms.

use glam::{Quat, Vec3};
use rapier3d::prelude::{
    CoefficientCombineRule, ColliderBuilder, GenericJoint, Group, IntegrationParameters, InteractionGroups,
    InteractionTestMode, JointAxesMask, JointAxis, MassProperties, MotorModel, RigidBodyBuilder, SpringCoefficients,
};

use super::{Link, STEP_SECONDS, Sets, pose};
use crate::model::{Body, Joint, Model, Rigid, Solid, rotation_from_angles};

/// MMD has 16 groups, so the floor takes the next.
const FLOOR_GROUP: u32 = 1 << 16;

pub fn parameters() -> IntegrationParameters {
    IntegrationParameters {
        dt: STEP_SECONDS,
        length_unit: 10.0,
        num_solver_iterations: 4,
        num_internal_pgs_iterations: 2,
        num_internal_stabilization_iterations: 2,
        max_ccd_substeps: 0,
        ..IntegrationParameters::default()
    }
}

pub fn model_from_body(body: &Body) -> Rigid {
    Rigid::new(rotation_from_angles(body.angles), body.position)
}

/// The joint's frame as each of its two bodies sees it.
pub fn joint_frames(model: &Model, joint: &Joint) -> [Rigid; 2] {
    let model_from_joint = Rigid::new(rotation_from_angles(joint.angles), joint.position);
    joint.bodies.map(|body| model_from_body(&model.bodies[body]).inverse() * model_from_joint)
}

pub fn sets(model: &Model) -> (Sets, Vec<Link>) {
    let (mut sets, mut links) = (Sets::default(), Vec::new());
    for body in &model.bodies {
        let builder = if body.is_simulated() {
            RigidBodyBuilder::dynamic()
        } else {
            RigidBodyBuilder::kinematic_position_based()
        };
        let handle = sets.bodies.insert(
            builder
                .pose(pose(model_from_body(body)))
                .additional_mass_properties(mass_properties(body))
                .linear_damping(damping(body.linear_damping))
                .angular_damping(damping(body.angular_damping))
                .can_sleep(false),
        );
        // A body that starts below the floor would be shot out of it.
        let floor = if body.is_simulated() && body.position.y > 0.0 { FLOOR_GROUP } else { 0 };
        let surface = collider(body.solid, 1 << body.group, u32::from(body.mask) | floor, body.friction);
        sets.colliders.insert_with_parent(surface.restitution(body.restitution).density(0.0), handle, &mut sets.bodies);
        let model_from_bone =
            Rigid::new(Quat::IDENTITY, body.bone.map_or(Vec3::ZERO, |bone| model.bones[bone].position));
        let bone_from_body = model_from_bone.inverse() * model_from_body(body);
        links.push(Link { handle, bone: body.bone, bone_from_body, is_simulated: body.is_simulated() });
    }
    for joint in model.joints.iter().filter(|joint| joint.bodies.iter().any(|&body| model.bodies[body].is_simulated()))
    {
        let [first, second] = joint.bodies.map(|body| links[body].handle);
        sets.joints.insert(first, second, spring_joint(model, joint), true);
    }
    let floor = collider(Solid::Box { half_size: Vec3::new(2e3, 50.0, 2e3) }, FLOOR_GROUP, u32::MAX, 0.5);
    sets.colliders.insert(floor.translation(Vec3::new(0.0, -50.0, 0.0)));
    (sets, links)
}

pub fn collider(solid: Solid, groups: u32, mask: u32, friction: f32) -> ColliderBuilder {
    let [groups, mask] = [groups, mask].map(Group::from_bits_truncate);
    match solid {
        Solid::Sphere { radius } => ColliderBuilder::ball(radius),
        Solid::Box { half_size } => ColliderBuilder::cuboid(half_size.x, half_size.y, half_size.z),
        Solid::Capsule { radius, length } => ColliderBuilder::capsule_y(length / 2.0, radius),
    }
    .collision_groups(InteractionGroups::new(groups, mask, InteractionTestMode::And))
    .friction(friction)
    .friction_combine_rule(CoefficientCombineRule::Multiply)
    .restitution_combine_rule(CoefficientCombineRule::Multiply)
}

/// Bullet takes a capsule's inertia from the box around it.
fn mass_properties(body: &Body) -> MassProperties {
    let of_box = |half: Vec3| (Vec3::splat(half.length_squared()) - half * half) / 3.0;
    let inertia = match body.solid {
        Solid::Sphere { radius } => Vec3::splat(0.4 * radius * radius),
        Solid::Box { half_size } => of_box(half_size),
        Solid::Capsule { radius, length } => of_box(Vec3::new(radius, radius + length / 2.0, radius)),
    };
    let mass = body.mass.max(1e-6);
    MassProperties::new(Vec3::ZERO, mass, inertia * mass)
}

/// Bullet keeps (1 - d)^dt of the velocity each step; rapier keeps 1 / (1 + c * dt).
fn damping(lost_per_second: f32) -> f32 {
    (((1.0 - lost_per_second).powf(-STEP_SECONDS) - 1.0) / STEP_SECONDS).min(1e7)
}

fn spring_joint(model: &Model, joint: &Joint) -> GenericJoint {
    let [first, second] = joint_frames(model, joint).map(pose);
    let mut result = GenericJoint::new(JointAxesMask::empty());
    result.set_local_frame1(first).set_local_frame2(second);
    result.softness = SpringCoefficients { natural_frequency: 120.0, damping_ratio: 5.0 };
    let linear = ([JointAxis::LinX, JointAxis::LinY, JointAxis::LinZ], joint.linear_limits, joint.linear_stiffness);
    // Bullet measures angles with the opposite sign.
    let [low, high] = joint.angular_limits;
    let angular = ([JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ], [-high, -low], joint.angular_stiffness);
    for (axes, [low, high], stiffness) in [linear, angular] {
        for (i, axis) in axes.into_iter().enumerate() {
            if low[i] == 0.0 && high[i] == 0.0 {
                result.lock_axes(axis.into());
                continue;
            }
            if low[i] <= high[i] {
                result.set_limits(axis, [low[i], high[i]]);
            }
            if stiffness[i] > 0.0 {
                result.set_motor_model(axis, MotorModel::ForceBased).set_motor_position(axis, 0.0, stiffness[i], 0.0);
            }
        }
    }
    result
}
