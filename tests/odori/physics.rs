use std::sync::Arc;

use odori::animation::Pose;
use odori::glam::{Quat, Vec3};
use odori::model::*;
use odori::scene::{Animator, Simulation};

use crate::common::*;

/// Two links that stick out sideways from a fixed bone, free to swing about Z.
pub fn pendulum() -> ModelData {
    let body = |bone: usize, x: f32, mode| Body {
        name: String::new(),
        bone: Some(bone),
        group: 0,
        mask: 0,
        solid: Solid::Sphere { radius: 0.5 },
        position: Vec3::new(x, 10.0, 0.0),
        angles: Vec3::ZERO,
        mass: 1.0,
        linear_damping: 0.99,
        angular_damping: 0.99,
        restitution: 0.0,
        friction: 0.5,
        mode,
    };
    let joint = |first: usize| Joint {
        name: String::new(),
        bodies: [first, first + 1],
        position: Vec3::new(2.0 * first as f32, 10.0, 0.0),
        angles: Vec3::ZERO,
        linear_limits: [Vec3::ZERO; 2],
        angular_limits: [Vec3::NEG_Z * 3.0, Vec3::Z * 3.0],
        linear_stiffness: Vec3::ZERO,
        angular_stiffness: Vec3::ZERO,
    };
    ModelData {
        bones: vec![
            bone("root", None, [0.0, 10.0, 0.0]),
            bone("upper", Some(0), [0.0, 10.0, 0.0]),
            bone("lower", Some(1), [2.0, 10.0, 0.0]),
        ],
        bodies: vec![
            body(0, 0.0, BodyMode::FollowsBone),
            body(1, 1.0, BodyMode::MovesBone),
            body(2, 3.0, BodyMode::TurnsBone),
        ],
        joints: vec![joint(0), joint(1)],
        ..ModelData::default()
    }
}

/// Where an unsimulated bone at the pendulum's end is.
fn tip(mut data: ModelData, motion: Motion, frame: f64) -> Vec3 {
    data.bones.push(Bone { after_physics: frame > 5.0, ..bone("tip", Some(2), [4.0, 10.0, 0.0]) });
    let model = Arc::new(validated(data));
    let mut pose = Pose::rest(&model);
    Animator::new(&model, &[Arc::new(motion)]).0.pose(frame, Simulation::new(&model, 0).as_mut(), &mut pose);
    pose.model_from_bone[3].translation.into()
}

#[track_caller]
fn assert_near(actual: Vec3, expected: [f32; 3]) {
    assert!(actual.distance(expected.into()) < 0.1, "{actual} is not {expected:?}");
}

#[test]
fn the_start_is_settled_and_children_follow_before_and_after_physics() {
    for frame in [0.0, 30.0] {
        assert_near(tip(pendulum(), Motion::default(), frame), [0.0, 6.0, 0.0]);
    }
}

#[test]
fn the_floor_limits_and_springs_hold_it_up() {
    let lowered = Motion { bones: vec![track("root", [(0, moved([0.0, -9.5, 0.0]))])], ..Motion::default() };
    assert_near(tip(pendulum(), lowered, 30.0), [4.0, 0.5, 0.0]);
    // Bullet's angles have the other sign, so hanging down toward +X is the positive way.
    let (mut limited, mut sprung) = (pendulum(), pendulum());
    limited.joints.iter_mut().for_each(|joint| joint.angular_limits = [Vec3::NEG_Z * 3.0, Vec3::ZERO]);
    sprung.joints.iter_mut().for_each(|joint| joint.angular_stiffness = Vec3::splat(1e6));
    for data in [limited, sprung] {
        assert!(tip(data, Motion::default(), 30.0).y > 9.5);
    }
}

#[test]
fn a_body_with_no_mass_stays_on_its_bone() {
    let mut data = pendulum();
    data.bodies[1].mass = 0.0;
    assert_near(tip(data, Motion::default(), 30.0), [2.0, 8.0, 0.0]);
}

#[test]
fn a_motion_can_switch_bodies_off_and_a_morph_can_push_them() {
    let switched =
        |name| track(name, [(0, BoneKey { physics: false, ..turned(Quat::IDENTITY) }), (20, turned(Quat::IDENTITY))]);
    let motion = Motion { bones: vec![switched("upper"), switched("lower")], ..Motion::default() };
    assert_near(tip(pendulum(), motion.clone(), 19.0), [4.0, 10.0, 0.0]);
    assert_near(tip(pendulum(), motion, 150.0), [0.0, 6.0, 0.0]);

    let push = morph(
        "push",
        MorphKind::Impulse(vec![Impulse {
            body: 2,
            in_body_space: false,
            velocity: Vec3::NEG_X * 3.0,
            spin: Vec3::ZERO,
        }]),
    );
    let pushed = tip(
        ModelData { morphs: vec![push], ..pendulum() },
        Motion { morphs: vec![track("push", [(0, 1.0)])], ..Motion::default() },
        30.0,
    );
    assert!(pushed.x < -1.5, "{pushed}");
}

#[test]
fn a_jump_in_the_motion_takes_the_hair_along() {
    let jump = Motion {
        bones: vec![track("root", [(10, moved([0.0; 3])), (11, moved([80.0, 0.0, 0.0]))])],
        ..Motion::default()
    };
    assert_near(tip(pendulum(), jump, 13.0), [80.0, 6.0, 0.0]);
}

#[test]
fn a_frame_is_the_same_played_or_sought_under_any_budget() {
    let model = Arc::new(odori::format::read_model(&asset("dancer.pmd")).unwrap().content);
    let (animator, _) =
        Animator::new(&model, &[Arc::new(odori::format::read_motion(&asset("dance.vmd")).unwrap().content)]);
    let after = |budget, frames: &[f64]| {
        let mut simulation = Simulation::new(&model, budget).unwrap();
        frames.iter().map(|&frame| simulation.bones_at(&animator, frame).to_vec()).last().unwrap()
    };
    let alone = after(1 << 30, &[100.3]);
    assert!(
        alone == after(1 << 30, &[7.25, 140.0, 3.0, 100.3])
            && alone == after(2 << 20, &[200.0, 100.3])
            && alone != after(0, &[100.4])
    );
}

#[test]
fn a_reset_puts_the_bodies_back_on_their_bones() {
    let folder = Folder::new();
    let path = folder.write("p.pmx", pmx::write(&pendulum()));
    let mut scene = scene(&format!("[[model]]\nfile = '{}'\nphysics_resets = [10]", path.display()));
    let heights = [9.0, 10.0].map(|frame| snapshot_of(&mut scene, frame).dancers[0].model_from_bone[2].translation.y);
    assert!(heights[0] < 8.1 && heights[1] > 9.9, "{heights:?}");
}

#[test]
fn an_edit_keeps_what_was_simulated_unless_it_changes_the_dance() {
    let mut scene = scene("[[model]]\nfile = 'builtin:dancer.pmd'\nmotions = ['builtin:dance.vmd']\nrename.a = 'b'");
    let (mut description, library) = (scene.description().clone(), &mut odori::scene::Library::default());
    scene.change(description.clone(), library).unwrap();
    scene.run_up_to(100.0, || false).unwrap();
    description.wireframe = true;
    scene.change(description.clone(), library).unwrap();
    assert!(scene.run_up_to(100.0, || true).is_some());
    description.models[0].rename.clear();
    scene.change(description, library).unwrap();
    assert!(scene.run_up_to(100.0, || true).is_none());
}
