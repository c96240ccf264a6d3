//! MMD's standard bones, in the proportions that dances are made for, and the bodies that hair and skirt lean on.

use odori::glam::{Quat, Vec3};
use odori::model::{Append, Ik, IkLink, Solid};

use crate::chains::{HAIR, SKIRT};
use crate::sculptor::{SIDES, Sculptor};

/// The left arm at rest.
pub const ARM: Vec3 = Vec3::new(0.8, -0.6, 0.0);
/// Each finger's names, its place across the palm, and its length.
pub const FINGERS: [(&str, &str, f32, f32); 4] = [
    ("人指", "fore", -0.27, 0.74),
    ("中指", "middle", -0.09, 0.8),
    ("薬指", "third", 0.09, 0.74),
    ("小指", "little", 0.26, 0.6),
];
pub const NUMERALS: [&str; 4] = ["０", "１", "２", "３"];

pub fn build(sculptor: &mut Sculptor) {
    let mut add = |name, english, parent, y| Some(sculptor.bone(name, english, parent, Vec3::Y * y));
    let root = add("全ての親", "master", None, 0.0);
    let centre = add("センター", "center", root, 8.0);
    let groove = add("グルーブ", "groove", centre, 8.2);
    let (upper, lower) = (add("上半身", "upper body", groove, 12.9), add("下半身", "lower body", groove, 12.9));
    let chest = add("上半身2", "upper body2", upper, 14.0);
    let neck = add("首", "neck", chest, 15.9);
    let head = add("頭", "head", neck, 16.7);
    let eyes = add("両目", "eyes", head, 21.0);

    for (side, english, sign) in SIDES {
        let mut add = |name: &str, in_english: &str, parent, position: Vec3| {
            Some(sculptor.bone(
                &format!("{side}{name}"),
                &format!("{in_english}_{english}"),
                parent,
                position * Vec3::new(sign, 1.0, 1.0),
            ))
        };
        let eye = add("目", "eye", head, Vec3::new(0.4, 17.75, 0.0));
        let shoulder = add("肩", "shoulder", chest, Vec3::new(0.3, 15.6, 0.0));
        let along_arm = |distance: f32| Vec3::new(1.3, 15.4, 0.0) + ARM * distance;
        let arm = add("腕", "arm", shoulder, along_arm(0.0));
        let arm_twist = add("腕捩", "arm twist", arm, along_arm(1.4));
        let elbow = add("ひじ", "elbow", arm_twist, along_arm(2.6));
        let wrist_twist = add("手捩", "wrist twist", elbow, along_arm(3.8));
        let wrist = add("手首", "wrist", wrist_twist, along_arm(4.9));
        let thumb = (
            "親指",
            "thumb",
            along_arm(5.1) + Vec3::new(-0.04, -0.05, -0.2),
            (ARM * 0.6 + Vec3::new(-0.15, -0.2, -0.5)) * 0.9,
            0,
        );
        let fingers = FINGERS.map(|(name, english, z, length)| {
            (name, english, along_arm(5.68) + Vec3::Z * z, (ARM + Vec3::Z * z * 0.4) * length, 1)
        });
        for (name, english, base, reach, first) in fingers.into_iter().chain([thumb]) {
            let joint = |parent, i: usize| {
                add(
                    &format!("{name}{}", NUMERALS[first + i]),
                    &format!("{english}{}", first + i),
                    parent,
                    base + reach * i as f32 / 3.0,
                )
            };
            let last = (0..3).fold(wrist, joint);
            add(&format!("{name}先"), &format!("{english} tip"), last, base + reach);
        }

        let (ankle_at, toe_at) = (Vec3::new(0.8, 1.2, 0.15), Vec3::new(0.8, 0.0, -1.5));
        let leg = add("足", "leg", lower, Vec3::new(0.8, 10.7, 0.0));
        let knee = add("ひざ", "knee", leg, Vec3::new(0.8, 6.1, -0.12));
        let ankle = add("足首", "ankle", knee, ankle_at);
        let toe = add("つま先", "toe", ankle, toe_at);
        let leg_goal = add("足ＩＫ", "leg IK", root, ankle_at);
        let toe_goal = add("つま先ＩＫ", "toe IK", leg_goal, toe_at);

        let model = &mut sculptor.model;
        for (goal, effector, iterations, step_radians, links) in
            [(leg_goal, ankle, 40, 2.0, vec![knee, leg]), (toe_goal, toe, 3, 4.0, vec![ankle])]
        {
            let links = links.into_iter().flatten().map(|bone| IkLink { bone, limits: None }).collect();
            model.iks.push(Ik { goal: goal.unwrap(), effector: effector.unwrap(), iterations, step_radians, links });
        }
        // The irises lie on the face, so they may only slide a little.
        model.bones[eye.unwrap()].append = Some(Append {
            source: eyes.unwrap(),
            ratio: 0.18,
            rotation: true,
            translation: false,
            from_model_space: false,
        });
        for twist in [arm_twist, wrist_twist].into_iter().flatten() {
            model.bones[twist].fixed_axis = Some(ARM * Vec3::new(sign, 1.0, 1.0));
        }
    }
    colliders(sculptor);
}

fn colliders(sculptor: &mut Sculptor) {
    let mut ball = |bone: &str, centre: Vec3, radius: f32, against: u16| {
        sculptor.collider(sculptor.find(bone).0, Solid::Sphere { radius }, centre, Quat::IDENTITY, against);
    };
    ball("頭", Vec3::new(0.0, 18.2, 0.0), 1.55, HAIR);
    ball("上半身2", Vec3::new(0.0, 14.7, 0.0), 1.1, HAIR);
    ball("上半身", Vec3::new(0.0, 13.3, 0.0), 1.0, HAIR);
    ball("下半身", Vec3::new(0.0, 11.3, 0.0), 1.3, SKIRT);
    // It stands in for the skirt, which hair would catch in.
    ball("下半身", Vec3::new(0.0, 10.4, 0.0), 2.6, HAIR);
    for (side, ..) in SIDES {
        for (from, to, radius, against) in [
            ("足", "ひざ", 0.85, SKIRT),
            ("ひざ", "足首", 0.6, SKIRT),
            ("肩", "腕", 0.6, HAIR),
            ("腕", "ひじ", 0.45, HAIR),
        ] {
            let ((bone, from), (_, to)) =
                (sculptor.find(&format!("{side}{from}")), sculptor.find(&format!("{side}{to}")));
            let rotation = Quat::from_rotation_arc(Vec3::Y, (from - to).normalize());
            sculptor.collider(
                bone,
                Solid::Capsule { radius, length: from.distance(to) },
                from.midpoint(to),
                rotation,
                against,
            );
        }
    }
}
