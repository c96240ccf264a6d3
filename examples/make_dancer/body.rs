//! The doll's limbs, with a ball at each joint.

use odori::glam::{Quat, Vec2, Vec3};

use crate::sculptor::{Paint, SIDES, Sculptor, Section, on, smooth, spline};
use crate::skeleton::{FINGERS, NUMERALS};

const BOOT: Paint = Paint::NAVY.glossy(0.35);

pub fn build(sculptor: &mut Sculptor) {
    let (neck, at) = sculptor.find("首");
    sculptor.limb(Paint::JOINT, [14, 4], neck, [at - Vec3::Y * 0.4, at + Vec3::Y * 1.3], &[0.42, 0.31, 0.3, 0.36]);
    for (side, ..) in SIDES {
        arm(sculptor, side);
        leg(sculptor, side);
    }
}

fn arm(sculptor: &mut Sculptor, side: &str) {
    let [(arm, shoulder_at), (elbow, elbow_at), (wrist, wrist_at)] =
        ["腕", "ひじ", "手首"].map(|name| sculptor.find(&format!("{side}{name}")));
    let along = (elbow_at - shoulder_at).normalize();
    sculptor.limb(Paint::SKIN, [14, 8], arm, [shoulder_at, elbow_at - along * 0.1], &[0.36, 0.37, 0.34, 0.31, 0.26]);
    sculptor.ball(Paint::JOINT, elbow, elbow_at, 0.28);
    sculptor.limb(
        Paint::SKIN,
        [14, 8],
        elbow,
        [elbow_at + along * 0.1, wrist_at - along * 0.1],
        &[0.26, 0.32, 0.29, 0.23, 0.19],
    );
    sculptor.ball(Paint::JOINT, wrist, wrist_at, 0.2);

    sculptor.limb(
        Paint::WHITE,
        [18, 10],
        arm,
        [shoulder_at - along * 0.55, shoulder_at + along * 1.05],
        &[0.0, 0.55, 0.7, 0.68, 0.4],
    );
    sculptor.limb(
        Paint::NAVY,
        [18, 4],
        arm,
        [shoulder_at + along * 0.95, shoulder_at + along * 1.25],
        &[0.36, 0.44, 0.44, 0.34],
    );
    sculptor.limb(
        Paint::WHITE,
        [14, 5],
        elbow,
        [wrist_at - along * 0.62, wrist_at - along * 0.1],
        &[0.22, 0.3, 0.36, 0.42, 0.15],
    );
    sculptor.limb(
        Paint::RED,
        [14, 3],
        elbow,
        [wrist_at - along * 0.72, wrist_at - along * 0.52],
        &[0.22, 0.3, 0.3, 0.24],
    );

    sculptor.egg(
        Paint::SKIN,
        wrist,
        wrist_at + along * 0.48,
        Vec3::new(0.15, 0.46, 0.38),
        Quat::from_rotation_arc(Vec3::Y, along),
    );
    for (finger, first) in FINGERS.map(|(name, ..)| (name, 1)).into_iter().chain([("親指", 0)]) {
        let joints = [NUMERALS[first], NUMERALS[first + 1], NUMERALS[first + 2], "先"]
            .map(|joint| sculptor.find(&format!("{side}{finger}{joint}")));
        let base = joints[0].1 - (joints[1].1 - joints[0].1) * 0.9;
        let (path, bones) = (
            [base, joints[0].1, joints[1].1, joints[2].1, joints[3].1],
            [wrist, joints[0].0, joints[1].0, joints[2].0],
        );
        sculptor.tube(Paint::SKIN, [7, 12], |v| {
            // Rows crowd toward the tip, to round it.
            let t = (v * 1.12).min(0.96 + 0.04 * v);
            let joint = ((t * 4.0).round() as usize).clamp(1, 3);
            let radius = if first == 0 { 0.125 } else { 0.098 } * (1.0 - 0.25 * t) * (1.0 - smooth(0.88, 1.0, v));
            let bones = (bones[joint - 1], bones[joint], smooth(-0.3, 0.3, t * 4.0 - joint as f32));
            Section { centre: spline(&path, t), radii: Vec2::splat(radius), outward: Vec3::Y, bones, along: t }
        });
    }
}

fn leg(sculptor: &mut Sculptor, side: &str) {
    let [(leg, hip_at), (knee, knee_at), (ankle, ankle_at)] =
        ["足", "ひざ", "足首"].map(|name| sculptor.find(&format!("{side}{name}")));
    let shin = |t: f32| knee_at.lerp(ankle_at, t);
    sculptor.ball(Paint::WHITE, leg, hip_at, 0.84);
    sculptor.limb(Paint::WHITE, [18, 6], leg, [hip_at, hip_at.lerp(knee_at, 0.22)], &[0.82, 0.9, 0.88, 0.7]);
    sculptor.limb(Paint::SKIN, [18, 10], leg, [hip_at, knee_at + Vec3::Y * 0.15], &[0.74, 0.77, 0.69, 0.58, 0.43]);
    sculptor.ball(Paint::JOINT, knee, knee_at, 0.47);
    sculptor.limb(Paint::WHITE, [18, 10], knee, [shin(0.035), shin(1.0)], &[0.45, 0.56, 0.49, 0.34, 0.28]);
    sculptor.limb(Paint::RED, [18, 3], knee, [shin(0.07), shin(0.115)], &[0.45, 0.53, 0.54, 0.49]);
    sculptor.limb(BOOT, [18, 8], knee, [shin(0.52), shin(1.03)], &[0.56, 0.48, 0.41, 0.38, 0.39]);
    sculptor.limb(Paint::GOLD, [18, 3], knee, [shin(0.49), shin(0.55)], &[0.46, 0.6, 0.6, 0.5]);
    sculptor.ball(BOOT, ankle, ankle_at, 0.41);
    sculptor.tube(BOOT, [16, 16], |t| {
        let (reach, round) =
            (0.5 - 0.5 * (t * std::f32::consts::PI).cos(), (t * std::f32::consts::PI).sin().max(0.0).powf(0.6));
        let height = spline(&[0.6, 0.64, 0.5, 0.38, 0.36], reach);
        let centre = Vec3::new(ankle_at.x, height, 0.7 - 2.15 * reach);
        Section {
            centre,
            radii: Vec2::new(spline(&[0.42, 0.43, 0.46, 0.5, 0.46], reach), height) * round,
            outward: Vec3::Y,
            bones: on(ankle),
            along: t,
        }
    });
    sculptor.bow(ankle, Vec3::new(ankle_at.x, 0.95, -0.5), 0.42, Quat::from_rotation_x(0.8));
}
