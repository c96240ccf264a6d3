//! A blouse, a bodice, a pleated skirt over a frill, and ribbons.

use std::f32::consts::TAU;

use odori::glam::{Quat, Vec2, Vec3};

use crate::chains::{Chain, HAIR, SKIRT, Swing};
use crate::sculptor::{Paint, Point, SIDES, Sculptor, Section, on, smooth, spline};

const PANELS: usize = 16;

pub fn build(sculptor: &mut Sculptor) {
    torso(sculptor);
    skirt(sculptor);
    let (chest, lower) = (sculptor.find("上半身2").0, sculptor.find("下半身").0);
    sculptor.bow(chest, Vec3::new(0.0, 15.2, -0.85), 0.8, Quat::from_rotation_x(0.35));
    sculptor.bow(lower, Vec3::new(0.0, 12.8, 1.05), 1.6, Quat::from_rotation_y(TAU / 2.0));
    for (side, english, sign) in SIDES {
        let mirrored = |points: [[f32; 3]; 3]| points.map(|[x, y, z]| Vec3::new(x * sign, y, z));
        let (front, back) = (
            mirrored([[0.05, 15.15, -0.92], [0.25, 14.6, -1.36], [0.42, 14.0, -1.42]]),
            mirrored([[0.1, 12.7, 1.2], [0.9, 11.0, 3.0], [1.6, 8.6, 4.3]]),
        );
        ribbon(sculptor, (&format!("{side}胸リボン"), &format!("tie_{english}")), chest, 3, 0.17, &front);
        ribbon(sculptor, (&format!("{side}腰リボン"), &format!("sash_{english}")), lower, 6, 0.42, &back);
    }
}

pub fn ribbon(
    sculptor: &mut Sculptor,
    names: (&str, &str),
    parent: usize,
    links: usize,
    half_width: f32,
    path: &[Vec3],
) {
    let chain = sculptor.chain(
        names,
        parent,
        links,
        Swing { group: HAIR, half_width: 0.0, limit: 0.22, stiffness: 130.0 },
        |t| spline(path, t),
    );
    sculptor.tube(Paint::RED, [6, 3 * links as u32 + 2], |t| Section {
        centre: spline(path, t),
        radii: Vec2::new(half_width * (0.45 + 0.7 * t), 0.04) * (1.0 - smooth(0.92, 1.0, t)),
        outward: path[1].with_y(0.0),
        bones: chain.weights(t),
        along: t,
    });
}

/// The torso's half width, half depth, and the middle of its depth, at height `y`.
fn girth(y: f32) -> Vec3 {
    const FROM_THE_HIPS: [[f32; 3]; 9] = [
        [1.3, 0.95, 0.0],
        [1.12, 0.84, 0.0],
        [0.88, 0.68, -0.03],
        [0.92, 0.7, -0.06],
        [1.04, 0.8, -0.12],
        [1.15, 0.92, -0.2],
        [1.2, 0.78, -0.1],
        [1.1, 0.58, 0.0],
        [0.33, 0.33, 0.0],
    ];
    spline(&FROM_THE_HIPS.map(Vec3::from), (y - 11.9) / 4.1)
}

fn torso(sculptor: &mut Sculptor) {
    let [lower, upper, chest] = ["下半身", "上半身", "上半身2"].map(|name| sculptor.find(name).0);
    let mut band = |paint, rows, [low, high]: [f32; 2], thickness: &[f32]| {
        sculptor.surface(paint, [28, rows], None, |u, v| {
            let (y, around) = (low + (high - low) * v, Vec2::from_angle(u * TAU));
            let (size, extra) = (girth(y), spline(thickness, v));
            let bones =
                if y < 13.4 { (lower, upper, smooth(12.6, 13.4, y)) } else { (upper, chest, smooth(13.4, 14.5, y)) };
            Point {
                position: Vec3::new(around.x * (size.x + extra), y, around.y * (size.y + extra) + size.z),
                uv: Vec2::ZERO,
                bones,
            }
        });
    };
    band(Paint::WHITE, 14, [14.0, 16.0], &[0.0, 0.0]);
    band(Paint::NAVY, 10, [12.4, 14.25], &[0.04, 0.04]);
    band(Paint::GOLD, 3, [14.17, 14.33], &[0.02, 0.08, 0.08, 0.0]);
    band(Paint::RED, 5, [12.55, 13.05], &[0.03, 0.13, 0.13, 0.03]);
    band(Paint::NAVY, 7, [15.42, 16.02], &[0.0, 0.13, 0.12, 0.1, 0.03]);
    for (y, (.., sign)) in [13.35, 13.8].into_iter().flat_map(|y| SIDES.map(|side| (y, side))) {
        sculptor.ball(Paint::GOLD, upper, Vec3::new(0.3 * sign, y, girth(y).z - girth(y).y), 0.09);
    }
    sculptor.egg(Paint::WHITE, lower, Vec3::new(0.0, 11.2, 0.0), Vec3::new(1.42, 1.3, 1.02), Quat::IDENTITY);
}

/// `around` counts turns; `down` runs from the waist to the hem.
fn bell(around: f32, down: f32, swell: f32) -> Vec3 {
    let profile = spline(
        &[
            Vec2::new(0.95, 12.75),
            Vec2::new(1.95, 11.95),
            Vec2::new(2.7, 10.85),
            Vec2::new(3.3, 9.7),
            Vec2::new(3.7, 8.5),
        ],
        down,
    );
    let direction = Vec2::from_angle(around * TAU) * (profile.x + swell);
    Vec3::new(direction.x, profile.y, direction.y * (0.8 + 0.14 * down))
}

fn skirt(sculptor: &mut Sculptor) {
    const FIXED: f32 = 0.12;
    let lower = sculptor.find("下半身").0;
    let panel = |panel: usize| {
        let swing = Swing { group: SKIRT, half_width: 0.5, limit: 0.9, stiffness: 1500.0 };
        let path = |t| bell(panel as f32 / PANELS as f32, FIXED + (1.0 - FIXED) * t, -0.2);
        sculptor.chain((&format!("スカート{}", panel + 1), &format!("skirt{}", panel + 1)), lower, 5, swing, path)
    };
    let panels: Vec<Chain> = (0..PANELS).map(panel).collect();
    // Neighbours are tied loosely, so that a leg lifts the cloth instead of slipping between two panels.
    for (index, link) in (0..PANELS).flat_map(|index| [(index, 2), (index, 4)]) {
        let bodies = [index, (index + 1) % PANELS].map(|panel| panels[panel].bodies[link]);
        let between = sculptor.model.bodies[bodies[0]].position.midpoint(sculptor.model.bodies[bodies[1]].position);
        sculptor.join(bodies, (between, Quat::IDENTITY), 0.08 * link as f32, (Vec3::splat(-1.0), Vec3::ZERO));
    }

    // A PMD vertex has two bones, so it blends between neighbouring panels, and bends only at the links' ends.
    let bones = |around: f32, down: f32| {
        let place = around * PANELS as f32;
        let link = |panel: usize| {
            let (above, own, share) = panels[panel % PANELS].weights((down - FIXED) / (1.0 - FIXED));
            if share > 0.5 { own } else { above }
        };
        if down <= FIXED { on(lower) } else { (link(place as usize), link(place as usize + 1), place.fract()) }
    };
    let mut layer = |paint, grid, inside, [top, hem]: [f32; 2], swell: &dyn Fn(f32, f32) -> f32| {
        sculptor.surface(paint, grid, Some(Vec3::Y * inside), |u, v| {
            let down = top + (hem - top) * v;
            Point {
                position: bell(u, down, swell(u, v)),
                uv: Vec2::new(u * 8.0, 0.01 + 0.98 * v),
                bones: bones(u, down),
            }
        });
    };
    let pleats = |u: f32, v: f32| 0.13 * v * (u * TAU * PANELS as f32).cos();
    layer(Paint::textured("dancer_skirt.png"), [96, 10], 9.0, [0.0, 0.92], &pleats);
    layer(Paint::WHITE, [128, 3], 9.0, [0.82, 1.06], &|u, v| -0.16 + v * (0.12 + 0.11 * (u * TAU * 32.0).cos()));
    // The lining faces in, so its "inside" is far above.
    layer(Paint::plain([226, 222, 246]).unlined(), [32, 8], 1e3, [0.0, 1.04], &|_, v| -0.1 - 0.14 * v);
}
