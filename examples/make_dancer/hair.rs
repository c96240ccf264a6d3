//! Long hair, made of flattened locks that follow the skull and then fall.

use std::f32::consts::{PI, TAU};

use odori::glam::{Quat, Vec2, Vec3};

use crate::chains::{HAIR, Swing};
use crate::dress::ribbon;
use crate::sculptor::{Paint, Point, SIDES, Sculptor, Section, on, spline};

const PAINT: Paint = Paint::textured("dancer_hair.png");
const CENTRE: Vec3 = Vec3::new(0.0, 18.45, 0.02);

/// On the hair's shell: `around` from the face toward +X and `down` from the crown, both in degrees.
fn shell(around: f32, down: f32, lift: f32) -> Vec3 {
    let (around, down) = (Vec2::from_angle(around.to_radians()), Vec2::from_angle(down.to_radians()));
    CENTRE + Vec3::new(around.y * down.y, down.x, -around.x * down.y) * (Vec3::new(1.86, 1.78, 1.8) + lift)
}

/// The hair's texture runs by height, so that its gloss lines up across the locks.
fn level(point: Vec3) -> f32 {
    ((20.6 - point.y) / 10.0).clamp(0.01, 0.99)
}

pub fn build(sculptor: &mut Sculptor) {
    let head = sculptor.find("頭").0;
    sculptor.surface(PAINT, [32, 12], Some(CENTRE), |u, v| {
        let position = shell(u * 360.0, v * (58.0 + 88.0 * (u * PI).sin().max(0.0).powf(1.4)), -0.1);
        Point { position, uv: Vec2::new(0.1, level(position)), bones: on(head) }
    });

    // Each lock of the fringe: where it starts and ends around the head, how far down it reaches, and its width.
    let fringe = [
        (0.0, -4.0, 97.0, 0.36),
        (20.0, 19.0, 90.0, 0.38),
        (-20.0, -25.0, 91.0, 0.38),
        (40.0, 42.0, 96.0, 0.38),
        (-42.0, -46.0, 99.0, 0.36),
        (60.0, 56.0, 120.0, 0.36),
        (-62.0, -58.0, 120.0, 0.36),
    ];
    for (index, (start, end, reach, width)) in fringe.into_iter().enumerate() {
        let lift = 0.05 - 0.012 * index as f32;
        let path: Vec<_> = (0..6)
            .map(|i| i as f32 / 5.0)
            .map(|t| shell(start + (end - start) * t * t, 4.0 + (reach - 4.0) * t, lift - 0.08 * t * t))
            .collect();
        lock(sculptor, &path, 14, width * 1.12, |_| on(head));
    }

    for (index, around) in (0..11).map(|index| (index, 100.0 + 16.0 * index as f32)) {
        let (out, lift) = ((shell(around, 90.0, 0.0) - CENTRE).normalize(), if index % 2 == 0 { 0.06 } else { -0.02 });
        let length = 6.9 - 0.045 * (index as f32 - 5.0).powi(2) + 2.5 * lift;
        let fall = |t: f32, width: f32, behind: f32| {
            Vec3::new(out.x * width, 17.9 - length * t, out.z * (1.0 + lift) + behind)
        };
        let falling = [fall(0.25, 1.95, 0.9), fall(0.5, 2.15, 1.2), fall(0.75, 2.5, 1.65), fall(1.0, 2.5, 2.3)];
        hanging(
            sculptor,
            (&format!("後髪{}", index + 1), &format!("hair{}", index + 1)),
            (around, lift),
            &falling,
            9,
            0.56,
        );
    }
    for (side, english, sign) in SIDES {
        let mirrored = |[x, y, z]: [f32; 3]| Vec3::new(x * sign, y, z);
        let falling = [[1.72, 17.1, -0.62], [1.52, 16.3, -0.9], [1.4, 15.4, -1.2], [1.2, 14.4, -1.35]].map(mirrored);
        hanging(
            sculptor,
            (&format!("{side}横髪"), &format!("sidelock_{english}")),
            (78.0 * sign, 0.04),
            &falling,
            5,
            0.42,
        );

        let knot = shell(72.0 * sign, 52.0, 0.22);
        sculptor.bow(head, knot, 0.95, Quat::from_rotation_y(-0.6 * sign) * Quat::from_rotation_z(-0.75 * sign));
        for (index, tail) in
            [[[2.35, 18.6, -0.1], [2.75, 16.9, 0.1]], [[2.25, 18.7, 0.3], [2.6, 16.5, 0.9]]].into_iter().enumerate()
        {
            let names = (format!("{side}髪リボン{}", index + 1), format!("ribbon{}_{english}", index + 1));
            ribbon(sculptor, (&names.0, &names.1), head, 5, 0.17, &[knot, mirrored(tail[0]), mirrored(tail[1])]);
        }
    }

    let curl = [[0.0, 20.1, -0.2], [0.05, 20.75, -0.35], [0.4, 21.1, -0.7], [0.85, 20.85, -0.95]].map(Vec3::from);
    let chain = sculptor.chain(
        ("アホ毛", "cowlick"),
        head,
        3,
        Swing { group: HAIR, half_width: 0.0, limit: 0.15, stiffness: 600.0 },
        |t| spline(&curl, t),
    );
    sculptor.tube(PAINT, [6, 10], |t| Section {
        centre: spline(&curl, t),
        radii: Vec2::new(0.11, 0.05) * ((0.1 + 0.9 * t) * TAU / 2.0).sin().max(0.0),
        outward: Vec3::NEG_Z,
        bones: chain.weights(t),
        along: 0.05,
    });
}

/// A lock that lies on the skull down to its widest point, and swings from there through `falling`.
fn hanging(
    sculptor: &mut Sculptor,
    names: (&str, &str),
    (around, lift): (f32, f32),
    falling: &[Vec3; 4],
    links: usize,
    width: f32,
) {
    const FIXED: f32 = 3.0 / 7.0;
    let path = [&[4.0, 38.0, 72.0, 104.0].map(|down| shell(around, down, lift)), &falling[..]].concat();
    let swing = Swing { group: HAIR, half_width: 0.0, limit: 0.25, stiffness: 120.0 };
    let chain =
        sculptor.chain(names, sculptor.find("頭").0, links, swing, |t| spline(&path, FIXED + (1.0 - FIXED) * t));
    lock(sculptor, &path, 30, width, |t| chain.weights((t - FIXED) / (1.0 - FIXED)));
}

fn lock(sculptor: &mut Sculptor, path: &[Vec3], rows: u32, width: f32, bones: impl Fn(f32) -> crate::sculptor::Bones) {
    sculptor.tube(PAINT, [8, rows], |t| {
        let (centre, fullness) = (spline(path, t), spline(&[0.1, 0.62, 0.92, 1.0, 0.98, 0.72, 0.0], t));
        let outward = centre - CENTRE.with_y(centre.y.min(CENTRE.y));
        Section {
            centre,
            radii: Vec2::new(width, 0.3 * width) * fullness,
            outward,
            bones: bones(t),
            along: level(centre),
        }
    });
}
