//! Makes Koyori, the built-in dancer, with her dance and her stage: `cargo run --example make_dancer`.

mod body;
mod camera;
mod chains;
mod dance;
mod dress;
mod face;
mod hair;
mod pmd;
mod sculptor;
mod skeleton;
mod textures;
mod vmd;

use std::f32::consts::TAU;
use std::path::PathBuf;

use odori::glam::{Vec2, Vec3};
use odori::model::ModelData;
use sculptor::{Paint, Point, Sculptor, on};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args_os()
        .nth(1)
        .map_or_else(|| PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("assets"), PathBuf::from);
    let dancer = dancer();
    println!(
        "{} vertices, {} triangles, {} bones, {} rigid bodies",
        dancer.vertices.len(),
        dancer.indices.len() / 3,
        dancer.bones.len(),
        dancer.bodies.len()
    );
    std::fs::write(folder.join("dancer.pmd"), pmd::write(&dancer))?;
    std::fs::write(folder.join("stage.pmd"), pmd::write(&stage()))?;
    std::fs::write(folder.join("dance.vmd"), vmd::write(&dance::dance()))?;
    std::fs::write(folder.join("camera.vmd"), vmd::write(&camera::camera()))?;
    for (name, texture) in textures::all() {
        texture.save_png(&folder.join(name), true)?;
    }
    Ok(())
}

fn dancer() -> ModelData {
    let mut sculptor = Sculptor::named("Koyori");
    skeleton::build(&mut sculptor);
    body::build(&mut sculptor);
    dress::build(&mut sculptor);
    hair::build(&mut sculptor);
    face::build(&mut sculptor);
    sculptor.finish()
}

/// A round platform whose top is the floor.
fn stage() -> ModelData {
    const RADIUS: f32 = 13.0;
    let mut sculptor = Sculptor::named("Round stage");
    let bone = sculptor.bone("センター", "center", None, Vec3::ZERO);
    let mut ring = |paint: Paint, [from, to]: [Vec2; 2]| {
        sculptor.surface(paint, [96, 1], Some(Vec3::NEG_Y * 0.6), |u, v| {
            let (at, around) = (from.lerp(to, v), Vec2::from_angle(u * TAU));
            Point {
                position: Vec3::new(around.x * at.x, at.y, around.y * at.x),
                uv: around * at.x / RADIUS * 0.5 + 0.5,
                bones: on(bone),
            }
        });
    };
    ring(Paint::textured("stage.png").unlined(), [Vec2::ZERO, Vec2::new(RADIUS, 0.0)]);
    ring(Paint::GOLD.unlined(), [Vec2::new(RADIUS, 0.0), Vec2::new(RADIUS + 0.15, -0.25)]);
    ring(Paint::NAVY.unlined(), [Vec2::new(RADIUS + 0.15, -0.25), Vec2::new(RADIUS - 0.3, -1.2)]);
    ring(Paint::NAVY.unlined(), [Vec2::new(RADIUS - 0.3, -1.2), Vec2::new(0.0, -1.2)]);
    sculptor.finish()
}
