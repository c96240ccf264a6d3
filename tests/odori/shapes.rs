use std::f32::consts::PI;

use odori::glam::{Vec2, Vec3, Vec3Swizzles};
use odori::model::Solid;
use odori::shapes::*;
use proptest::prelude::*;

use crate::common::seeded;

/// Each triangle's corners, and its normal with the length of its area.
fn faces(mesh: &Mesh) -> impl Iterator<Item = ([ShapeVertex; 3], Vec3)> {
    let corners = mesh
        .indices
        .as_chunks()
        .0
        .iter()
        .map(|triangle: &[u32; 3]| triangle.map(|index| mesh.vertices[index as usize]));
    corners.map(|[a, b, c]| ([a, b, c], (b.position - a.position).cross(c.position - a.position) / 2.0))
}

#[test]
fn flat_meshes_have_the_right_counts_winding_extent_area_and_uvs() {
    let cases = [
        (Flat::capsule(2.0, 3.0).unwrap().mesh(64), (132, 130), [-1.0, -2.5, 1.0, 2.5], 6.0 + PI),
        (Flat::capsule(2.0, 0.0).unwrap().mesh(64), (129, 128), [-1.0, -1.0, 1.0, 1.0], PI),
        (half_circle_mesh(1.0, 64), (66, 64), [-1.0, 0.0, 1.0, 1.0], PI / 2.0),
        (Flat::rectangle(Vec2::new(4.0, 2.0)).unwrap().mesh(64), (4, 2), [-2.0, -1.0, 2.0, 1.0], 8.0),
    ];
    for (mesh, counts, [left, bottom, right, top], area) in cases {
        let (mesh, low, high) = (mesh.unwrap(), Vec2::new(left, bottom), Vec2::new(right, top));
        assert_eq!((mesh.vertices.len(), mesh.indices.len() / 3), counts);
        assert!(
            faces(&mesh).all(|(_, face)| face.z < 0.0)
                && (faces(&mesh).map(|(_, face)| -face.z).sum::<f32>() - area).abs() < 2e-3
        );
        let points = || mesh.vertices.iter().map(|vertex| vertex.position.xy());
        assert!(
            points().fold(high, Vec2::min).abs_diff_eq(low, 1e-5)
                && points().fold(low, Vec2::max).abs_diff_eq(high, 1e-5)
        );
        let uv_of = |at: Vec3| Vec2::new(at.x - left, top - at.y) / (high - low);
        assert!(
            mesh.vertices
                .iter()
                .all(|vertex| vertex.normal == Vec3::NEG_Z && vertex.uv.abs_diff_eq(uv_of(vertex.position), 1e-5))
        );
    }
    assert_eq!((Flat::circle(0.0), Flat::circle(1.0).unwrap().mesh(1)), (Err(Error::Size), Err(Error::Segments)));
}

#[test]
fn solids_face_outward_and_hold_their_volume_also_when_appended() {
    let ball = 4.0 / 3.0 * PI;
    let solids = [
        (Solid::Sphere { radius: 1.0 }, ball),
        (Solid::Capsule { radius: 1.0, length: 2.0 }, ball + 2.0 * PI),
        (Solid::Box { half_size: Vec3::new(1.0, 2.0, 3.0) }, 48.0),
    ];
    let (mut mesh, mut expected) = (Mesh::default(), 0.0);
    for (solid, volume) in solids {
        mesh.append(&solid_mesh(solid, 48).unwrap());
        expected += volume;
        assert!(faces(&mesh).all(|(corners, face)| corners.iter().all(|corner| corner.normal.dot(face) > 0.0)));
        assert!((faces(&mesh).map(|([a, ..], face)| a.position.dot(face) / 3.0).sum::<f32>() - expected).abs() < 0.05);
    }
}

#[test]
fn parallel_capsules_touch_in_the_middle_of_their_overlap() {
    let upright = |x, y| Placed { shape: Flat::capsule(2.0, 4.0).unwrap(), position: Vec2::new(x, y), radians: 0.0 };
    assert_eq!(
        upright(0.0, 0.0).contact(&upright(1.5, 2.0)),
        Some(Contact { depth: 0.5, normal: Vec2::X, point: Vec2::new(0.75, 1.0) })
    );
    assert_eq!(upright(0.0, 0.0).contact(&upright(0.0, 0.0)).unwrap().depth, 2.0);
}

fn placed() -> impl Strategy<Value = Placed> {
    let radians = prop_oneof![Just(0.0), Just(PI / 2.0), -PI..PI];
    (0..3, 0.2..3f32, 0.2..3f32, -2.0..2f32, -2.0..2f32, radians).prop_map(|(kind, a, b, x, y, radians)| {
        let shape =
            [Flat::circle(a / 2.0), Flat::capsule(a, b), Flat::rectangle(Vec2::new(a, b))][kind as usize].unwrap();
        Placed { shape, position: Vec2::new(x, y), radians }
    })
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_contact_is_the_shortest_way_apart(a in placed(), b in placed(), turn in -PI..PI) {
        let shifted = |by: Vec2| a.contact(&Placed { position: b.position + by, ..b });
        match a.contact(&b) {
            Some(Contact { depth, normal, point }) => {
                prop_assert!(depth >= 0.0 && normal.is_normalized() && a.distance(point).max(b.distance(point)) < 1e-3);
                prop_assert!((b.contact(&a).unwrap().depth - depth).abs() < 1e-4 && shifted(normal * (depth + 2e-3)).is_none());
                prop_assert!(depth < 2e-3 || shifted(Vec2::from_angle(turn) * (depth - 2e-3)).is_some());
            }
            None => {
                let outline = b.shape.mesh(16).unwrap().vertices;
                prop_assert!(outline.iter().all(|vertex| a.distance(Vec2::from_angle(b.radians).rotate(vertex.position.xy()) + b.position) > 0.0));
            }
        }
    }
}
