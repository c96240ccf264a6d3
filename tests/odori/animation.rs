use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

use odori::animation::{Binding, Pose, camera_at, morph_materials};
use odori::glam::{Quat, Vec3, Vec4};
use odori::model::*;
use odori::scene::Animator;

use crate::common::*;

fn bound(data: ModelData, motions: Vec<Motion>, frame: f64) -> (Pose, Vec<Binding>) {
    let model = Arc::new(validated(data));
    // Through a file, so that names are cut as a real one cuts them.
    let reread = |motion: &Motion| Arc::new(odori::format::read_motion(&crate::vmd::write(motion)).unwrap().content);
    let ((animator, bindings), mut pose) =
        (Animator::new(&model, &motions.iter().map(reread).collect::<Vec<_>>()), Pose::rest(&model));
    animator.pose(frame, None, &mut pose);
    (pose, bindings)
}

fn dance(bones: impl Into<Vec<Track<BoneKey>>>) -> Motion {
    Motion { bones: bones.into(), ..Motion::default() }
}

fn skeleton(bones: impl Into<Vec<Bone>>) -> ModelData {
    ModelData { bones: bones.into(), ..ModelData::default() }
}

#[track_caller]
fn assert_at(pose: &Pose, bone: usize, expected: [f32; 3]) {
    let actual = pose.model_from_bone[bone].translation;
    assert!(actual.abs_diff_eq(expected.into(), 2e-3), "{actual} is not {expected:?}");
}

#[test]
fn a_segment_takes_the_curves_of_its_later_key_and_the_ends_are_held() {
    let late = BoneKey {
        curves: [Curve { x1: 0, y1: 0, x2: 127, y2: 0 }, Curve::LINEAR, Curve::LINEAR, Curve::LINEAR],
        ..moved([8.0, 8.0, 0.0])
    };
    let at = |frame| {
        bound(
            skeleton([bone("a", None, [0.0; 3])]),
            vec![dance([track("a", [(10, moved([0.0; 3])), (20, late)])])],
            frame,
        )
        .0
    };
    for (frame, expected) in [(0.0, [0.0; 3]), (15.0, [1.0, 4.0, 0.0]), (99.0, [8.0, 8.0, 0.0])] {
        assert_at(&at(frame), 0, expected);
    }
}

fn leg() -> ModelData {
    let mut data = skeleton([
        bone("hip", None, [0.0, 10.0, 0.0]),
        bone("knee", Some(0), [0.0, 5.0, 0.0]),
        bone("ankle", Some(1), [0.0; 3]),
        bone("goal", None, [0.0; 3]),
        Bone {
            layer: 1,
            append: Some(Append { source: 0, ratio: 1.0, rotation: true, translation: false, from_model_space: false }),
            ..bone("twin", None, [0.0, 10.0, 0.0])
        },
        bone("twin's knee", Some(4), [0.0, 5.0, 0.0]),
    ]);
    let links = vec![
        IkLink { bone: 1, limits: Some([Vec3::NEG_X * PI, Vec3::NEG_X * 0.01]) },
        IkLink { bone: 0, limits: None },
    ];
    data.iks.push(Ik { goal: 3, effector: 2, iterations: 40, step_radians: 2.0, links });
    data
}

#[test]
fn ik_bends_a_knee_forward_and_later_layers_inherit_it() {
    let (pose, _) = bound(leg(), vec![dance([track("goal", [(0, moved([0.0, 2.0, -0.01]))])])], 0.0);
    assert_at(&pose, 2, [0.0, 2.0, -0.01]);
    [1, 5].into_iter().for_each(|knee| assert_at(&pose, knee, [0.0, 6.004, -3.005]));
}

#[test]
fn an_ik_switch_holds_until_its_next_key() {
    let visibility = track("", [(0, true), (5, true)]).keys;
    let motion = Motion {
        ik_switches: vec![track("goal", [(0, true), (5, false)])],
        visibility,
        ..dance([track("goal", [(0, moved([0.0, 2.0, -1.0]))])])
    };
    assert_at(&bound(leg(), vec![motion.clone()], 4.9).0, 2, [0.0, 2.0, -1.0]);
    assert_at(&bound(leg(), vec![motion], 50.0).0, 2, [0.0; 3]);
}

#[test]
fn a_child_listed_before_its_parent_still_follows_and_a_twist_keeps_to_its_axis() {
    let data = skeleton([
        bone("tip", Some(1), [0.0, 1.0, 0.0]),
        Bone { fixed_axis: Some(Vec3::X), layer: 3, ..bone("twist", None, [0.0; 3]) },
    ]);
    let off_axis = Quat::from_axis_angle(Vec3::new(-0.8, 0.6, 0.0), FRAC_PI_2);
    assert_at(&bound(data, vec![dance([track("twist", [(0, turned(off_axis))])])], 0.0).0, 0, [0.0, 0.0, -1.0]);
}

#[test]
fn long_names_bind_by_their_first_bytes_and_twins_warn() {
    let data = skeleton(
        ["あいうえおかきくけこ", "頭", "頭", "首"]
            .map(|name| Bone { english_name: format!("{}", name.len()), ..bone(name, None, [0.0; 3]) }),
    );
    let keys = ["あいうえおかきくけこ", "頭", "尻尾"].map(|name| track(name, [(0, moved([1.0; 3]))]));
    let (pose, bindings) = bound(data, vec![dance(keys)], 0.0);
    [[1.0; 3], [1.0; 3], [0.0; 3]].into_iter().enumerate().for_each(|(bone, at)| assert_at(&pose, bone, at));
    assert_eq!(
        bindings,
        [Binding {
            bound_bones: 2,
            unbound_bones: vec!["尻尾".into()],
            ambiguous: vec!["頭".into()],
            ..Binding::default()
        }]
    );
}

#[test]
fn a_second_motion_adds_keys_but_its_rest_keys_wreck_nothing() {
    let motions =
        [(0, [1.0; 3]), (10, [3.0; 3]), (0, [0.0; 3])].map(|(frame, at)| dance([track("a", [(frame, moved(at))])]));
    assert_at(&bound(skeleton([bone("a", None, [0.0; 3])]), motions.into(), 5.0).0, 0, [2.0; 3]);
}

#[test]
fn nested_group_flip_and_bone_morphs_compose() {
    let mut data = skeleton([bone("a", None, [0.0; 3]), bone("b", Some(0), [1.0, 0.0, 0.0])]);
    let turn =
        MorphKind::Bone(vec![BoneOffset { bone: 0, translation: Vec3::Y, rotation: Quat::from_rotation_z(FRAC_PI_2) }]);
    let (inner, outer, flip) =
        (MorphKind::Group(vec![(0, 0.5)]), MorphKind::Group(vec![(2, 2.0)]), MorphKind::Flip(vec![(0, 9.0), (1, 0.5)]));
    data.morphs = vec![
        morph("first", turn.clone()),
        morph("second", turn),
        morph("inner", inner),
        morph("outer", outer),
        morph("flip", flip),
    ];
    let motion =
        Motion { morphs: vec![track("outer", [(0, 0.0), (2, 1.0)]), track("flip", [(0, 0.9)])], ..Motion::default() };
    let (pose, _) = bound(data, vec![motion], 1.0);
    assert_eq!(pose.morph_weights[..2], [0.5, 0.5]);
    assert_at(&pose, 1, [0.0, 2.0, 0.0]);
}

#[test]
fn material_morphs_multiply_first_whatever_their_order() {
    let mut data = square();
    let offset = |adds, by| {
        MorphKind::Material(vec![MaterialOffset {
            material: None,
            adds,
            colours: MaterialColours::splat(by),
            tints: [Vec4::splat(by); 3],
        }])
    };
    data.morphs = vec![morph("add", offset(true, 0.25)), morph("multiply", offset(false, 0.0))];
    let mut shadings = Vec::new();
    morph_materials(&validated(data), &[1.0, 0.5], &mut shadings);
    assert_eq!(
        (shadings[0].colours.diffuse.w, shadings[0].tint_multiply[0].x, shadings[0].tint_add[2].x),
        (0.75, 0.5, 0.25)
    );
}

#[test]
fn the_camera_cuts_between_adjacent_keys_and_turns_y_x_z() {
    let key = |distance| CameraKey { camera: Camera { distance, ..Camera::default() }, curves: [Curve::LINEAR; 6] };
    let keys = track("", [(0, key(-10.0)), (1, key(-20.0)), (3, key(-40.0))]).keys;
    assert_eq!([0.5, 1.0, 2.5].map(|frame| camera_at(&keys, frame).unwrap().distance), [-10.0, -20.0, -35.0]);

    let view = Camera { angles: Vec3::new(-PI / 6.0, FRAC_PI_2, FRAC_PI_2), distance: -2.0, ..Camera::default() }
        .world_from_view();
    assert!(view.translation.abs_diff_eq([3f32.sqrt(), 11.0, 0.0].into(), 1e-5));
    assert!((view.rotation * Vec3::Y).abs_diff_eq(Vec3::Z, 1e-5));
}

#[test]
fn the_built_in_dance_ends_as_it_begins() {
    let mut scene = scene("physics = false\n[[model]]\nfile = 'builtin:dancer.pmd'\nmotions = ['builtin:dance.vmd']");
    let [first, middle, last] = [0, 108, scene.last_frame()]
        .map(|frame| snapshot_of(&mut scene, frame.into()).dancers.remove(0).model_from_bone);
    let furthest = |other: &[Rigid]| {
        first.iter().zip(other).map(|(a, b)| a.translation.distance(b.translation)).fold(0.0, f32::max)
    };
    assert!(furthest(&last) < 1e-3 && furthest(&middle) > 3.0);
}
