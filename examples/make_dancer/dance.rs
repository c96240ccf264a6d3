//! Eight bars at 150 beats a minute, written as a pose for each beat. The end meets the beginning.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use odori::glam::{Quat, Vec3};
use odori::model::{BoneKey, Curve, Key, Motion, Track, TrackName, rotation_from_angles};

use crate::sculptor::SIDES;
use crate::skeleton::{ARM, FINGERS, NUMERALS};

/// In frames.
pub const BEAT: u32 = 12;
pub const LENGTH: u32 = 32 * BEAT;
const EASE: Curve = Curve { x1: 52, y1: 0, x2: 60, y2: 127 };

/// A left arm: where its upper arm and forearm point, and which fingers are curled (a bit each, forefinger first).
#[derive(Clone, Copy)]
struct Arm([f32; 3], [f32; 3], u8);

const LOW: Arm = Arm([0.6, -0.8, 0.1], [0.8, -0.55, -0.25], 0);
const OUT: Arm = Arm([1.0, -0.15, -0.1], [1.0, 0.15, -0.3], 0);
const UP: Arm = Arm([0.8, 0.6, -0.2], [0.5, 0.9, -0.15], 0);
const WAVE: Arm = Arm([0.8, 0.35, -0.45], [0.0, 1.0, -0.4], 0);
const FIST: Arm = Arm([0.45, -0.8, -0.4], [-0.25, 0.7, -0.7], 0b1111);
const CLAP: Arm = Arm([0.3, -0.6, -0.7], [-0.72, 0.5, -0.5], 0);
const HIP: Arm = Arm([0.75, -0.65, 0.2], [-0.65, -0.6, -0.4], 0b1111);
const POINT: Arm = Arm([0.65, 0.45, -0.65], [0.55, 0.55, -0.65], 0b1110);
const PEACE: Arm = Arm([0.8, -0.1, -0.6], [-0.42, 0.8, -0.42], 0b1100);
const REACH: Arm = Arm([0.3, -0.2, -0.9], [0.25, 0.1, -1.0], 0);

#[derive(Clone, Copy)]
struct Step {
    /// Each foot's shift to the side, and how far it is kicked up behind.
    feet: [(f32, f32); 2],
    /// Toward the left, from -1 to 1.
    lean: f32,
    crouch: f32,
    arms: [Arm; 2],
}

impl Step {
    fn new(left: f32, right: f32, lean: f32, arms: [Arm; 2]) -> Self {
        Self { feet: [(left, 0.0), (right, 0.0)], lean, crouch: 0.35, arms }
    }

    fn low(self) -> Self {
        Self { crouch: 1.3, ..self }
    }

    fn kicking(self) -> Self {
        Self { feet: [self.feet[0], (self.feet[1].0, 1.0)], ..self }
    }

    fn mirrored(self) -> Self {
        let ([left, right], [left_arm, right_arm]) = (self.feet.map(|(x, kick)| (-x, kick)), self.arms);
        Self { feet: [right, left], lean: -self.lean, arms: [right_arm, left_arm], ..self }
    }
}

fn steps() -> Vec<Step> {
    let both_ways = |half: &[Step]| [half.to_vec(), half.iter().map(|step| step.mirrored()).collect()].concat();
    let side_steps = [Step::new(1.2, -1.2, 0.6, [OUT, FIST]), Step::new(1.2, 1.0, 1.0, [CLAP, CLAP])];
    let waves = [Step::new(0.7, -0.7, 1.0, [UP, WAVE]), Step::new(0.7, -0.7, -1.0, [WAVE, UP])];
    let points = [Step::new(0.9, -0.9, -0.5, [FIST, HIP]).low(), Step::new(0.9, -0.9, 0.9, [POINT, HIP])];
    let kicks = [Step::new(0.4, -0.4, 0.0, [FIST, FIST]).low(), Step::new(0.4, -0.4, 0.9, [UP, LOW]).kicking()];
    let turn = [
        Step::new(0.0, 0.0, -0.6, [CLAP, OUT]).low(),
        Step::new(0.0, 0.0, 0.0, [OUT, OUT]),
        Step::new(0.0, 0.0, 0.2, [UP, OUT]),
        Step::new(0.6, -0.6, 0.0, [REACH, REACH]),
    ];
    let peace = [
        Step::new(0.6, -0.6, -0.5, [FIST, FIST]).low(),
        Step::new(0.6, -0.6, 0.9, [PEACE, HIP]),
        Step::new(0.6, -0.6, 0.6, [PEACE, HIP]),
        Step::new(0.6, -0.6, -0.8, [LOW, LOW]),
    ];
    let finale = [
        Step::new(0.5, -0.5, 0.0, [CLAP, CLAP]).low(),
        Step::new(0.9, -0.9, 0.0, [UP, UP]),
        Step::new(0.9, -0.9, -0.4, [OUT, OUT]),
        Step::new(0.0, -1.2, -0.7, [LOW, LOW]),
    ];
    [
        &both_ways(&side_steps),
        &waves.repeat(2),
        &both_ways(&points),
        &peace[..],
        &both_ways(&kicks),
        &turn,
        &both_ways(&side_steps),
        &finale,
    ]
    .concat()
}

#[derive(Default)]
struct Score(BTreeMap<String, Vec<Key<BoneKey>>>);

impl Score {
    fn key(&mut self, bone: &str, frame: u32, translation: Vec3, rotation: Quat, curve: Curve) {
        let value = BoneKey { curves: [curve; 4], ..BoneKey::new(translation, rotation) };
        self.0.entry(bone.into()).or_default().push(Key { frame, value });
    }

    fn turn(&mut self, bone: &str, frame: u32, angles: [f32; 3]) {
        self.key(bone, frame, Vec3::ZERO, rotation_from_angles(angles.into()), EASE);
    }

    /// Outer joints arrive `lag(frames)` after the beat, which loosens the movement.
    fn arm(&mut self, (side, sign): (&str, f32), Arm(upper, fore, curled): Arm, lag: impl Fn(u32) -> u32) {
        let mirror = |direction: Vec3| (direction * Vec3::new(sign, 1.0, 1.0)).normalize();
        let shrug = Quat::from_rotation_z(sign * 0.3 * upper[1].max(0.0));
        let raised = Quat::from_rotation_arc(mirror(ARM), mirror(upper.into()));
        let bent = Quat::from_rotation_arc(mirror(ARM), raised.inverse() * mirror(fore.into()));
        let flick = Quat::from_rotation_z(sign * if curled == 0 { 0.35 } else { -0.1 });
        for (bone, frames, rotation) in
            [("肩", 0, shrug), ("腕", 0, shrug.inverse() * raised), ("ひじ", 1, bent), ("手首", 3, flick)]
        {
            self.key(&format!("{side}{bone}"), lag(frames), Vec3::ZERO, rotation, EASE);
        }
        for (index, (finger, ..)) in FINGERS.into_iter().enumerate() {
            let curl = if curled >> index & 1 == 1 { 1.3 } else { 0.08 };
            NUMERALS[1..]
                .iter()
                .for_each(|joint| self.turn(&format!("{side}{finger}{joint}"), lag(1), [0.0, 0.0, -sign * curl]));
        }
        self.turn(&format!("{side}親指１"), lag(1), [if curled == 0 { 0.0 } else { -0.9 }, 0.0, 0.0]);
    }
}

pub fn dance() -> Motion {
    let (steps, mut score) = (steps(), Score::default());
    for beat in 0..=steps.len() {
        let (step, next, frame) = (steps[beat % steps.len()], steps[(beat + 1) % steps.len()], beat as u32 * BEAT);
        let lag = |frames: u32| if frame % LENGTH == 0 { frame } else { frame + frames };
        let (lean, bow) = (step.lean, (step.crouch - 0.35) * 0.2);
        score.key(
            "センター",
            frame,
            Vec3::X * ((step.feet[0].0 + step.feet[1].0) / 2.0 + 0.6 * lean),
            Quat::from_rotation_y(-0.22 * lean),
            EASE,
        );
        score.key("グルーブ", frame, Vec3::NEG_Y * (step.crouch + 0.2), Quat::IDENTITY, EASE);
        score.turn("下半身", frame, [-bow, 0.0, 0.13 * lean]);
        score.turn("上半身", lag(1), [-bow, 0.0, 0.05 * lean]);
        score.turn("上半身2", lag(2), [0.04, 0.08 * lean, -0.14 * lean]);
        score.turn("頭", lag(3), [bow, 0.12 * lean, -0.12 * lean]);
        for (index, (side, _, sign)) in SIDES.into_iter().enumerate() {
            score.arm((side, sign), step.arms[index], lag);
            let (goal, (x, kick), (next_x, next_kick)) = (format!("{side}足ＩＫ"), step.feet[index], next.feet[index]);
            let toes = rotation_from_angles(Vec3::new(-1.5 * kick, 0.1 * sign, 0.0));
            score.key(&goal, frame, Vec3::new(x + 0.9 * sign * kick, 3.4 * kick, 3.2 * kick), toes, EASE);
            // A foot that moves is lifted on the way.
            if frame < LENGTH && x != next_x && kick + next_kick == 0.0 {
                score.key(
                    &goal,
                    frame + BEAT / 2,
                    Vec3::new(x.midpoint(next_x), 0.7, 0.1),
                    Quat::from_rotation_x(-0.35),
                    Curve { x1: 60, y1: 10, x2: 107, y2: 107 },
                );
            }
        }
        if frame < LENGTH {
            score.key(
                "グルーブ",
                frame + BEAT / 2,
                Vec3::NEG_Y * (step.crouch.min(next.crouch) - 0.25),
                Quat::IDENTITY,
                EASE,
            );
        }
    }
    // A full turn, in quarters since a key takes the shortest way.
    for (quarter, frames) in [0, 12, 19, 26, 36].into_iter().enumerate() {
        score.key(
            "全ての親",
            20 * BEAT + frames,
            Vec3::ZERO,
            Quat::from_rotation_y(-TAU * quarter as f32 / 4.0),
            Curve::LINEAR,
        );
    }
    let bones = score.0.into_iter().map(|(name, keys)| Track { name: TrackName::whole(name), keys }).collect();
    Motion { bones, morphs: expressions(), ..Motion::default() }
}

/// Each morph with its weight, and the spans of frames for which it is held.
fn expressions() -> Vec<Track<f32>> {
    let spans: [(&str, f32, &[[u32; 2]]); 6] = [
        ("まばたき", 1.0, &[[30, 31], [112, 113], [196, 197], [300, 301]]),
        ("笑い", 1.0, &[[62, 84], [250, 270], [346, 364]]),
        ("ウィンク", 1.0, &[[156, 174]]),
        (
            "あ",
            0.8,
            &[[12, 22], [58, 88], [108, 114], [132, 138], [154, 176], [204, 210], [228, 234], [248, 272], [344, 366]],
        ),
        ("お", 0.7, &[[38, 42], [144, 147], [288, 292], [312, 316]]),
        ("上", 0.8, &[[58, 88], [154, 176], [344, 366]]),
    ];
    let track = |(name, weight, spans): (&str, f32, &[[u32; 2]])| {
        let keys =
            spans.iter().flat_map(|&[start, end]| [(start - 3, 0.0), (start, weight), (end, weight), (end + 4, 0.0)]);
        Track { name: TrackName::whole(name), keys: keys.map(|(frame, value)| Key { frame, value }).collect() }
    };
    spans.map(track).into()
}
