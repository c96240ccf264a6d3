//! Pictures against values worked out by hand.

use odori::glam::{Affine3A, Quat, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4};
use odori::model::*;
use odori::snapshot::{Snapshot, View};

use crate::common::*;

/// Red grows to the right and green downward, in two steps each.
fn quadrants() -> Texture {
    Texture::from_fn(64, 64, |x, y| Vec4::new((x / 32) as f32, (y / 32) as f32, 0.5, 1.0))
}

fn with_material(change: impl FnOnce(&mut Material)) -> ModelData {
    let mut data = ModelData { textures: vec![String::new()], ..square() };
    change(&mut data.materials[0]);
    data
}

#[test]
fn materials_shade_as_in_mmd() {
    with_offscreen(64, 64, |offscreen| {
        let mut render =
            |snapshot: &Snapshot, [x, y]: [u32; 2]| pixel(&offscreen.render_snapshot(snapshot).unwrap(), x, y);
        let lit = with_material(|m| {
            (m.colours.diffuse, m.colours.ambient) = (Vec4::new(1.0, 0.5, 0.0, 1.0), Vec3::splat(0.2))
        });
        assert_colour(render(&still(lit, &[]), [32, 32]), [0.8, 0.5, 0.2, 1.0]);

        let mut textured = still(with_material(|m| m.texture = Some(0)), &[quadrants()]);
        assert_colour(render(&textured, [40, 24]), [1.0, 0.0, 0.5, 1.0]);
        textured.dancers[0].uv_offsets = (0..4).map(|vertex| (vertex, Vec4::Y * 0.5)).collect();
        textured.dancers[0].shadings[0].tint_multiply[0] = Vec4::new(0.5, 1.0, 1.0, 1.0);
        assert_colour(render(&textured, [40, 24]), [0.5, 1.0, 0.5, 1.0]);

        // The normal points up and to the right, and the sub-texture's UV down and to the left.
        for (mode, expected) in [
            (SphereMode::Multiply, [0.4, 0.0, 0.2]),
            (SphereMode::Add, [1.0, 0.4, 0.9]),
            (SphereMode::SubTexture, [0.0, 0.4, 0.2]),
        ] {
            let mut data = with_material(|m| (m.sphere, m.colours.ambient) = (Some((0, mode)), Vec3::splat(0.4)));
            data.vertices
                .iter_mut()
                .for_each(|vertex| (vertex.normal, vertex.sub_uv) = (Vec3::new(0.5, 0.5, -0.7), Vec2::new(0.25, 0.75)));
            assert_colour(
                render(&still(data.clone(), &[quadrants()]), [32, 32]),
                Vec3::from(expected).extend(1.0).into(),
            );
            assert_colour(render(&still(data, &[]), [32, 32]), [0.4, 0.4, 0.4, 1.0]);
        }

        let mut toon =
            still(with_material(|m| m.toon = Some(Toon::Texture(0))), &[odori::format::texture::stock_toon(2)]);
        assert_colour(render(&toon, [32, 32]), [1.0; 4]);
        toon.light.direction = Vec3::NEG_Z;
        assert_colour(render(&toon, [32, 32]), [0.6, 0.6, 0.6, 1.0]);

        let mut shiny = still(
            with_material(|m| (m.colours.ambient, m.colours.specular) = (Vec3::ZERO, Vec4::new(1.0, 0.0, 0.0, 2.0))),
            &[],
        );
        // Lit from 90 degrees aside, the halfway vector is 45 degrees off.
        (shiny.light.direction, shiny.camera.perspective) = (Vec3::X, false);
        assert_colour(render(&shiny, [32, 32]), [0.3, 0.0, 0.0, 1.0]);
    });
}

#[test]
fn materials_blend_in_file_order_and_transparent_output_is_straight() {
    with_offscreen(64, 64, |offscreen| {
        let layers = |order: [usize; 2]| {
            let (mut data, squares) =
                (ModelData::default(), [(-1.0, [1.0, 0.0, 0.0, 0.5]), (1.0, [0.0, 0.0, 1.0, 1.0])]);
            order
                .map(|index| squares[index])
                .into_iter()
                .for_each(|(z, colour)| add_square(&mut data, [0.0, 10.0, z], 6.0, colour));
            Snapshot { background: Vec4::ZERO, ..still(data, &[]) }
        };
        assert_colour(pixel(&offscreen.render_snapshot(&layers([1, 0])).unwrap(), 32, 32), [0.5, 0.0, 0.5, 1.0]);
        let near_first = offscreen.render_snapshot(&layers([0, 1])).unwrap();
        assert!(
            near_first.pixels.chunks(4).all(|pixel| pixel == [0; 4] || pixel[..3] == [255, 0, 0] && pixel[3] <= 128)
        );
        assert_colour(pixel(&near_first, 32, 32), [1.0, 0.0, 0.0, 0.5]);
    });
}

#[test]
fn back_faces_are_culled_and_outlines_keep_their_width() {
    let ball = odori::shapes::solid_mesh(Solid::Sphere { radius: 1.0 }, 32).unwrap();
    let mut data = with_material(|m| {
        (m.outline, m.colours.edge, m.colours.edge_size) = (true, Vec4::new(1.0, 0.0, 0.0, 1.0), 3.0)
    });
    data.vertices = ball
        .vertices
        .iter()
        .map(|v| Vertex { position: v.position * 0.5 + Vec3::Y * 10.0, normal: v.normal, ..Vertex::default() })
        .collect();
    (data.materials[0].indices, data.indices) = (0..ball.indices.len() as u32, ball.indices);
    with_offscreen(128, 128, |offscreen| {
        let mut snapshot = still(data, &[]);
        for distance in [-5.0, -12.0] {
            snapshot.camera.distance = distance;
            let picture = offscreen.render_snapshot(&snapshot).unwrap();
            let red: f32 = (0..64).map(|x| pixel(&picture, x, 64)).map(|[r, g, ..]| f32::from(r - g) / 255.0).sum();
            assert!((red - 3.0).abs() < 0.4, "{red}");
        }
        for two_sided in [false, true] {
            let mut behind = still(with_material(|m| m.two_sided = two_sided), &[]);
            behind.camera.angles.y = 3.0;
            assert_eq!(covered(&offscreen.render_snapshot(&behind).unwrap()) > 0.1, two_sided);
        }
    });
}

#[test]
fn shadows_fall_where_the_light_says_and_darken_once() {
    let mut data = with_material(|m| (m.toon, m.receives_shadow) = (Some(Toon::Texture(0)), true));
    for z in [-4.0, -4.1] {
        add_square(&mut data, [4.0, 14.0, z], 1.5, [1.0; 4]);
    }
    data.materials[1..].iter_mut().for_each(|material| (material.casts_shadow, material.ground_shadow) = (true, true));
    let mut snapshot = Snapshot {
        ground_shadow: true,
        background: Vec4::ONE,
        ..still(data, &[odori::format::texture::stock_toon(2)])
    };
    (snapshot.light.direction, snapshot.self_shadow.enabled, snapshot.camera.distance) =
        (Vec3::new(-1.0, -1.0, 1.0), true, -70.0);
    with_offscreen(128, 128, |offscreen| {
        let mut at = |snapshot: &Snapshot, point: [f32; 3]| {
            let at = View::new(&snapshot.camera, UVec2::splat(128)).project(point.into()).unwrap();
            pixel(&offscreen.render_snapshot(snapshot).unwrap(), at.x as u32, at.y as u32)
        };
        assert_colour(at(&snapshot, [0.0, 10.0, 0.0]), [0.6, 0.6, 0.6, 1.0]);
        assert_colour(at(&snapshot, [-4.0, 10.0, 0.0]), [1.0; 4]);
        snapshot.camera.angles.x = -0.5;
        assert_colour(at(&snapshot, [-10.0, 0.0, 10.0]), [0.7, 0.7, 0.7, 1.0]);
        snapshot.dancers[0].shadings[1..].iter_mut().for_each(|shading| shading.colours.diffuse.w = 0.0);
        assert_colour(at(&snapshot, [0.0, 10.0, 0.0]), [1.0; 4]);
        assert_colour(at(&snapshot, [-10.0, 0.0, 10.0]), [1.0; 4]);
    });
}

#[test]
fn depth_reprojects_onto_the_mesh_and_ids_are_never_blended() {
    let mut data = square();
    add_square(&mut data, [3.0, 13.0, -2.0], 4.0, [1.0; 4]);
    let mut snapshot = still(data, &[]);
    snapshot.dancers[0].world_from_model = Affine3A::from_quat(Quat::from_rotation_y(0.6));
    for perspective in [true, false] {
        snapshot.camera = Camera { perspective, angles: Vec3::new(-0.3, 0.1, 0.2), ..Camera::default() };
        let (view, pixels) = (
            View::new(&snapshot.camera, UVec2::new(96, 64)),
            with_offscreen(96, 64, |offscreen| offscreen.render_data(&snapshot).unwrap()),
        );
        let mut seen = [0; 3];
        for (index, pixel) in pixels
            .iter()
            .enumerate()
            .inspect(|(_, pixel)| seen[pixel.material as usize] += 1)
            .filter(|(_, pixel)| pixel.model == 1)
        {
            let aside = (Vec2::new((index % 96) as f32, (index / 96) as f32) + 0.5 - Vec2::new(48.0, 32.0))
                * Vec2::new(1.0, -1.0)
                * view.pixel_size();
            let world = view
                .view_from_world
                .inverse()
                .transform_point3((aside * if perspective { pixel.depth } else { 1.0 }).extend(pixel.depth));
            let on_mesh = Quat::from_rotation_y(-0.6) * world;
            assert!(
                (on_mesh.z + 2.0 * (pixel.material - 1) as f32).abs() < 0.01
                    && (on_mesh.xy() - Vec2::Y * 10.0).abs().max_element() < 7.01,
                "{on_mesh}"
            );
            assert!(pixel.normal().distance(Quat::from_rotation_y(0.6) * Vec3::NEG_Z) < 1e-3);
        }
        assert!(seen.iter().all(|&count| count > 200), "{seen:?}");
    }
}

#[test]
fn the_automatic_view_holds_the_whole_dance() {
    let mut scene = scene(
        "[light]\nground_shadow = false\n[[model]]\nfile = 'builtin:dancer.pmd'\nmotions = ['builtin:dance.vmd']\nposition = [40, 0, 9]",
    );
    with_offscreen(60, 90, |offscreen| {
        for frame in [0.0, 60.0, 204.0, 255.0] {
            let picture = offscreen.render(&mut scene, frame).unwrap();
            let mut border = (0..60).flat_map(|x| [(x, 0), (x, 89)]).chain((0..90).flat_map(|y| [(0, y), (59, y)]));
            assert!(
                covered(&picture) > 0.08 && border.all(|(x, y)| pixel(&picture, x, y) == [255; 4]),
                "frame {frame}"
            );
        }
    });
}

#[test]
fn an_accessory_is_lit_by_its_normals() {
    let mut model = square();
    model.materials[0].is_accessory = true;
    (model.materials[0].colours.diffuse, model.materials[0].colours.ambient) =
        (Vec4::new(0.5, 0.5, 0.5, 1.0), Vec3::X * 0.2);
    let mut snapshot = still(model, &[]);
    with_offscreen(32, 32, |offscreen| {
        for (direction, facing) in [(Vec3::Z, 1.0), (Vec3::new(0.0, -0.8, 0.6), 0.6), (Vec3::NEG_Z, 0.0)] {
            snapshot.light = Light { colour: Vec3::splat(0.6), direction };
            let grey = 0.5 * (0.3 + facing);
            assert_colour(pixel(&offscreen.render_snapshot(&snapshot).unwrap(), 16, 16), [0.2 + grey, grey, grey, 1.0]);
        }
    });
}
