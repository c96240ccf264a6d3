//! The head, with its features laid on it in thin layers. A morph is the face built again with another expression.

use std::f32::consts::{PI, TAU};

use odori::glam::{Vec2, Vec3};
use odori::model::{Morph, MorphKind};

use crate::sculptor::{Paint, Point, SIDES, Sculptor, on, smooth};

const FACE: Paint = Paint::textured("dancer_face.png").unshaded();
const fn ink(colour: [u8; 3]) -> Paint {
    Paint::plain(colour).unshaded().unlined()
}
const LASH: Paint = ink([84, 40, 66]);
const CHIN: f32 = 16.45;
const WIDEST: f32 = 18.3;
pub const EYE: Vec2 = Vec2::new(0.7, 17.72);

#[derive(Clone, Copy, Default)]
struct Expression {
    /// For each side: how far the eye is closed, and how its closed lid arches.
    eyes: [(f32, f32); 2],
    /// The brows' lift and slant.
    brows: (f32, f32),
    /// What is added to the mouth's width, opening and smile.
    mouth: Vec3,
}

pub fn build(sculptor: &mut Sculptor) {
    let head = sculptor.find("頭").0;
    sculptor.surface(FACE, [40, 28], None, |u, v| {
        let y = CHIN + (20.0 - CHIN) * (0.5 - 0.5 * (v * PI).cos());
        let ([width, depth, middle], around) = (slice(y), Vec2::from_angle(u * TAU));
        let position = Vec3::new(around.x * width, y, middle + around.y * depth);
        Point { position, uv: face_uv(position.truncate()), bones: on(head) }
    });

    let (blank, rest) = (sculptor.clone(), Expression::default());
    features(sculptor, rest);
    let eyes = |left, right| Expression { eyes: [left, right], ..rest };
    let brows = |lift, slant| Expression { brows: (lift, slant), ..rest };
    let mouth = |width, opening, smile| Expression { mouth: Vec3::new(width, opening, smile), ..rest };
    let (open, shut, happy) = ((0.0, 0.0), (1.0, -0.1), (1.0, 0.15));
    let morphs = [
        ("まばたき", "blink", eyes(shut, shut)),
        ("笑い", "smile", eyes(happy, happy)),
        ("ウィンク", "wink", eyes(happy, open)),
        ("ウィンク右", "wink_R", eyes(open, happy)),
        ("ウィンク２", "wink2", eyes(shut, open)),
        ("ｳｨﾝｸ２右", "wink2_R", eyes(open, shut)),
        ("じと目", "half closed", eyes((0.35, 0.0), (0.35, 0.0))),
        ("上", "brows up", brows(0.1, 0.0)),
        ("下", "brows down", brows(-0.08, 0.0)),
        ("困る", "sad", brows(0.0, -0.09)),
        ("怒り", "angry", brows(-0.03, 0.1)),
        ("あ", "a", mouth(0.03, 0.27, 0.0)),
        ("い", "i", mouth(0.08, 0.08, 0.0)),
        ("う", "u", mouth(-0.09, 0.1, -0.04)),
        ("え", "e", mouth(0.05, 0.16, -0.01)),
        ("お", "o", mouth(-0.05, 0.22, -0.08)),
        ("にやり", "grin", mouth(0.06, 0.0, 0.05)),
    ];
    for (name, english, expression) in morphs {
        let mut changed = blank.clone();
        features(&mut changed, expression);
        let offsets =
            changed.model.vertices.iter().zip(&sculptor.model.vertices).map(|(to, from)| to.position - from.position);
        let kind = MorphKind::Vertex((0..).zip(offsets).filter(|(_, offset)| offset.length() > 1e-5).collect());
        sculptor.model.morphs.push(Morph { name: name.into(), english_name: english.into(), kind });
    }
}

/// The head's half width, half depth, and the middle of its depth, at height `y`.
fn slice(y: f32) -> [f32; 3] {
    let (above, below) = (((y - WIDEST) / 1.7).clamp(0.0, 1.0), ((WIDEST - y) / (WIDEST - CHIN)).clamp(0.0, 1.0));
    let (skull, jaw) = ((1.0 - above * above).sqrt(), 1.0 - below.powf(3.0));
    [1.6 * skull * jaw.powf(0.62), 1.52 * skull * jaw.powf(0.55), -0.85 * below.powf(3.0)]
}

/// The face's texture is seen straight from the front.
pub fn face_uv(at: Vec2) -> Vec2 {
    Vec2::new(0.5 + at.x / 4.0, (20.2 - at.y) / 4.0)
}

fn features(sculptor: &mut Sculptor, expression: Expression) {
    let head = sculptor.find("頭").0;
    let eye_bones = SIDES.map(|(side, ..)| sculptor.find(&format!("{side}目")).0);
    // `place` gives a spot as seen from the front, and how far off the skin it floats.
    let mut layer = |paint, grid, bone, place: &dyn Fn(f32, f32) -> Vec3, uv: Option<&dyn Fn(f32, f32) -> Vec2>| {
        sculptor.surface(paint, grid, Some(Vec3::new(0.0, WIDEST, 0.0)), |u, v| {
            let at = place(u, v);
            let [width, depth, middle] = slice(at.y);
            let z = middle - depth * (1.0 - (at.x / width).powi(2)).max(0.0).sqrt() - at.z;
            Point { position: at.with_z(z), uv: uv.map_or(face_uv(at.truncate()), |uv| uv(u, v)), bones: on(bone) }
        });
    };
    for (((.., sign), (closed, arch)), eye_bone) in SIDES.into_iter().zip(expression.eyes).zip(eye_bones) {
        // `across` runs from -1 by the nose to 1.
        let spot =
            |across: f32, height: f32, float: f32| Vec3::new((EYE.x + 0.41 * across) * sign, EYE.y + height, float);
        let lid = |across: f32, reach: f32| {
            let open = reach * (1.0 - across.abs().min(1.0).powf(2.6)).sqrt();
            open + (arch * (1.0 - across * across) - 0.1 - open) * closed
        };
        let (upper, lower) = (|across| lid(across, 0.37), |across| lid(across, -0.4));
        let across = |u: f32| -(u * PI).cos();
        layer(
            ink([250, 248, 255]),
            [12, 4],
            head,
            &|u, v| spot(across(u), (0.39 - 0.81 * v) * (1.0 - across(u).abs().powf(2.6)).max(0.0).sqrt(), 0.012),
            None,
        );
        let disc = |u: f32, v: f32| Vec2::from_angle(u * TAU) * v;
        let iris = |u, v| spot(-0.06 + 0.7 * disc(u, v).x * sign, 0.41 * disc(u, v).y, 0.03);
        layer(
            Paint::textured("dancer_eye.png").unshaded().unlined(),
            [24, 3],
            eye_bone,
            &iris,
            Some(&|u, v| 0.5 + disc(u, v) * Vec2::new(0.49, -0.49)),
        );
        // Skin around the opening hides what of the eye lies beyond the lids.
        let mask = |u: f32, v: f32| {
            let direction = Vec2::from_angle(u * TAU);
            let edge = if direction.y > 0.0 { upper(direction.x) } else { lower(direction.x) };
            spot(
                direction.x * (1.0 + 0.3 * v),
                edge + (direction.y * 0.62 - edge) * v,
                0.055 * (1.0 - smooth(0.75, 1.0, v)),
            )
        };
        layer(FACE.unlined(), [32, 5], head, &mask, None);
        let thickness =
            |u: f32| (0.02 + 0.1 * smooth(0.0, 0.45, u)) * (1.0 - smooth(0.9, 1.0, u)) * (1.0 - 0.35 * closed);
        let lash = |u: f32, v: f32| {
            spot(
                across(0.08 + 0.92 * u) * (1.0 + 0.16 * v * u),
                upper(across(0.08 + 0.92 * u)) - 0.015 + thickness(u) * v,
                0.07,
            )
        };
        layer(LASH, [16, 1], head, &lash, None);
        for start in [0.62, 0.88] {
            layer(
                LASH,
                [2, 1],
                head,
                &|u, v| {
                    spot(
                        start + 0.42 * u,
                        upper(start) + 0.02 + 0.1 * u * (1.0 - 1.4 * closed) + 0.07 * v * (1.0 - u),
                        0.068,
                    )
                },
                None,
            );
        }
        layer(
            LASH,
            [6, 1],
            head,
            &|u, v| spot(u * 0.9 - 0.25, lower(u * 0.9 - 0.25) + 0.005 - 0.026 * v * (u * PI).sin(), 0.066),
            None,
        );
        let (lift, slant) = expression.brows;
        let brow = |u: f32, v: f32| {
            spot(1.7 * u - 0.8, 0.7 + lift + slant * (2.0 * u - 1.2) + (0.06 + 0.035 * v) * (u * PI).sin(), 0.015)
        };
        layer(ink([196, 108, 128]), [8, 1], head, &brow, None);
    }

    let Vec3 { x: width, y: opening, z: smile } = expression.mouth + Vec3::new(0.19, 0.0, 0.065);
    let lips = |u: f32, v: f32, float: f32| {
        let (across, round) = (-(u * PI).cos(), (u * PI).sin());
        let top = 17.0 + smile * across * across + (0.014 + 0.2 * opening) * round;
        Vec3::new(across * width, top - (0.03 + opening) * round * v, float)
    };
    layer(ink([168, 58, 84]), [12, 3], head, &|u, v| lips(u, v, 0.02), None);
    let tongue =
        |u: f32, v: f32| lips(0.22 + 0.56 * u, 0.93 - 0.5 * v * (u * PI).sin() * smooth(0.0, 0.2, opening), 0.028);
    layer(ink([250, 140, 152]), [8, 2], head, &tongue, None);
}
