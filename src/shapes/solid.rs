//! Meshes for spheres, boxes and capsules.

use glam::{Vec2, Vec3};

use super::{Error, Mesh, ShapeVertex, arc, check_size};
use crate::model::Solid;

/// A closed mesh with `segments` to each half circle.
pub fn solid_mesh(solid: Solid, segments: u32) -> Result<Mesh, Error> {
    match solid {
        Solid::Sphere { radius } => round(check_size(radius)?, 0.0, segments),
        Solid::Capsule { radius, length: 0.0 } => round(check_size(radius)?, 0.0, segments),
        Solid::Capsule { radius, length } => round(check_size(radius)?, check_size(length)?, segments),
        Solid::Box { half_size } => {
            check_size(half_size.min_element()).and(check_size(half_size.length())).map(|_| cuboid(half_size))
        }
    }
}

fn cuboid(half_size: Vec3) -> Mesh {
    let mut mesh = Mesh::default();
    for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::Z };
        let vertices = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)].map(Vec2::from).map(|uv| {
            let position = normal + normal.cross(up) * (2.0 * uv.x - 1.0) + up * (1.0 - 2.0 * uv.y);
            ShapeVertex { position: position * half_size, normal, uv }
        });
        mesh.append(&Mesh { vertices: vertices.into(), indices: vec![0, 1, 2, 0, 2, 3] });
    }
    mesh
}

/// Turns a capsule's outline about Y.
fn round(radius: f32, length: f32, segments: u32) -> Result<Mesh, Error> {
    // An even number puts a ring on the equator, where the two caps part.
    let quarter = segments.div_ceil(2);
    let from_the_top = arc(segments).and(arc(2 * quarter))?.map(|direction| Vec2::new(direction.y, -direction.x));
    let upper = from_the_top.clone().take(quarter as usize + 1).map(|normal| (normal, length / 2.0));
    let lower = from_the_top.skip(quarter as usize + usize::from(length == 0.0)).map(|normal| (normal, -length / 2.0));
    let (mut mesh, columns) = (Mesh::default(), 2 * segments);
    for (outward, lift) in upper.chain(lower) {
        mesh.vertices.extend((0..=columns).map(|column| {
            let u = column as f32 / columns as f32;
            let around = Vec2::from_angle(u * std::f32::consts::TAU) * outward.x;
            let normal = Vec3::new(around.x, outward.y, around.y);
            let position = normal * radius + Vec3::Y * lift;
            ShapeVertex { position, normal, uv: Vec2::new(u, 0.5 - position.y / (length + 2.0 * radius)) }
        }));
    }
    let bands = mesh.vertices.len() as u32 / (columns + 1) - 1;
    for (band, column) in (0..bands).flat_map(|band| (0..columns).map(move |column| (band, column))) {
        let (top, bottom) = (band * (columns + 1) + column, (band + 1) * (columns + 1) + column);
        // At the poles one triangle of each pair has no area.
        mesh.indices.extend((band > 0).then_some([top, top + 1, bottom + 1]).into_iter().flatten());
        mesh.indices.extend((band + 1 < bands).then_some([top, bottom + 1, bottom]).into_iter().flatten());
    }
    Ok(mesh)
}
