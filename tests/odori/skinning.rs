use std::sync::Arc;

use odori::bench::synthetic::{pose, tube};
use odori::export::VertexReader;
use odori::glam::{Affine3A, Quat, Vec3, Vec4};
use odori::model::*;
use odori::render::Strategy;
use odori::skin::{Deformation, Kind, SkinnedVertex};
use odori::snapshot::{Dancer, Figure, Snapshot};
use odori::{Offscreen, RenderSettings};

use crate::common::*;

/// Every kind of vertex in one model, with morphs that overlap.
fn mixed(bones: usize) -> Arc<Figure> {
    let tubes = Kind::ALL.map(|kind| tube(4096, bones, kind));
    let mut data = ModelData::clone(&tubes[3]);
    data.vertices.iter_mut().enumerate().for_each(|(index, vertex)| *vertex = tubes[index / 3 % 5].vertices[index]);
    let offsets = |morph: u32| {
        (morph..600)
            .step_by(morph as usize + 2)
            .map(|vertex| (vertex, Vec3::new(random(morph, vertex), 0.1, 0.0)))
            .collect()
    };
    data.morphs = (0..40).map(|index| morph("", MorphKind::Vertex(offsets(index)))).collect();
    Arc::new(Figure::untextured(validated(data)))
}

fn morphed(figure: &Figure, seed: u32) -> Deformation {
    let morphs = (0..40)
        .filter(|index| index % 7 == seed || seed == 1)
        .map(|index| odori::skin::ActiveMorph { index, weight: random(seed, index) - 0.3 });
    Deformation { morphs: morphs.collect(), ..pose(figure, seed) }
}

/// Straight from the definitions.
fn by_the_book(model: &Model, index: usize, deformation: &Deformation) -> (Vec3, Vec3) {
    let Vertex { mut position, normal, bones, weights, blend, .. } = model.vertices[index];
    for active in &deformation.morphs {
        let MorphKind::Vertex(offsets) = &model.morphs[active.index as usize].kind else { unreachable!() };
        position += offsets
            .iter()
            .filter(|(vertex, _)| *vertex as usize == index)
            .map(|(_, offset)| *offset * active.weight)
            .sum::<Vec3>();
    }
    let (matrices, rotations) = (
        bones.map(|b| deformation.palette[usize::from(b)].affine()),
        bones.map(|b| deformation.palette[usize::from(b)].rotation),
    );
    let weighted = |each: &dyn Fn(usize) -> Vec4| (0..4).map(|i| each(i) * weights[i]).sum::<Vec4>();
    let linear = |each: &dyn Fn(&Affine3A) -> Vec3| weighted(&|i| each(&matrices[i]).extend(0.0)).truncate();
    match blend {
        Blend::Linear => {
            (linear(&|m| m.transform_point3(position)), linear(&|m| m.transform_vector3(normal)).normalize())
        }
        Blend::Spherical(sdef) => {
            let (Sdef { centre, references }, rotation) =
                (model.sdefs[sdef as usize], rotations[0].slerp(rotations[1], weights[1]));
            let mean = references[0] * weights[0] + references[1] * weights[1];
            let carried: Vec3 =
                (0..2).map(|i| matrices[i].transform_point3(centre + (references[i] - mean) / 2.0) * weights[i]).sum();
            (rotation * (position - centre) + carried, rotation * normal)
        }
        Blend::DualQuaternion => {
            let reals = rotations.map(|rotation| rotation * rotation.dot(rotations[0]).signum());
            let real = weighted(&|i| reals[i].into());
            let dual =
                weighted(&|i| (Quat::from_vec4(matrices[i].translation.extend(0.0)) * reals[i]).into()) / real.length();
            let real = Quat::from_vec4(real.normalize());
            (real * position + (Quat::from_vec4(dual) * real.conjugate()).xyz(), real * normal)
        }
    }
}

#[test]
fn the_cpu_follows_the_definition_of_every_kind() {
    let figure = mixed(257);
    let deformation = morphed(&figure, 1);
    let skinned = figure.skinned(&deformation);
    for (index, &slot) in figure.skin.slot_of_vertex.iter().enumerate() {
        let ((position, normal), actual) = (by_the_book(&figure.model, index, &deformation), skinned[slot as usize]);
        assert!(
            actual.position.distance(position) < 2e-4 && actual.normal().distance(normal) < 3e-4,
            "vertex {index}: {actual:?}, {position}"
        );
    }
}

#[test]
fn every_strategy_gives_the_cpus_vertices() {
    with_device(false, |gpu| {
        let mut reader = VertexReader::new(gpu).unwrap();
        for figure in [mixed(257), mixed(2000), Arc::new(Figure::untextured(tube(100, 3, Kind::Two)))] {
            let has_morphs = !figure.model.morphs.is_empty();
            let poses: Vec<_> =
                (0..8).map(|seed| if has_morphs { morphed(&figure, seed) } else { pose(&figure, seed) }).collect();
            for strategy in Strategy::ALL {
                let read = reader.read(&figure, strategy, &poses, &[0, 1, 2, 3, 4, 5, 6, 7]);
                if strategy == Strategy::Uniform
                    && figure.skin.palette_size() > Strategy::uniform_bones(gpu.adapter()) as usize
                {
                    assert!(read.unwrap_err().to_string().contains("use --skinning compute"));
                    continue;
                }
                for (actual, pose) in read.unwrap().iter().zip(&poses) {
                    assert!(
                        figure.skinned(pose).iter().zip(actual).all(|(a, b)| SkinnedVertex::is_near(a, b)),
                        "{strategy:?}"
                    );
                }
            }
        }
    });
}

#[test]
fn models_of_257_and_2000_bones_look_as_if_they_were_built_in_that_pose() {
    with_device(false, |gpu| {
        for figure in [mixed(257), mixed(2000)] {
            let (deformation, mut baked) = (morphed(&figure, 1), ModelData::clone(&figure.model));
            for (index, vertex) in baked.vertices.iter_mut().enumerate() {
                *vertex = Vertex { position: by_the_book(&figure.model, index, &deformation).0, ..Vertex::default() };
            }
            let built = still(baked, &[]);
            let hidden =
                Dancer { world_from_model: Affine3A::from_translation(Vec3::X * 99.0), ..Dancer::new(&figure) };
            let posed =
                Snapshot { dancers: vec![hidden, Dancer { deformation, ..Dancer::new(&figure) }], ..built.clone() };
            for skinning in Strategy::ALL.into_iter().filter(|strategy| strategy.check(gpu.adapter(), &figure).is_ok())
            {
                let mut offscreen = Offscreen::new(gpu, RenderSettings { skinning, ..settings(128, 128) }).unwrap();
                let [expected, actual] = [&built, &posed].map(|snapshot| offscreen.render_snapshot(snapshot).unwrap());
                assert!(covered(&expected) > 0.1 && differing(&expected, &actual, 1) < 0.003, "{skinning:?}");
            }
        }
    });
}

#[test]
fn a_model_with_no_bones_or_no_mesh_still_works() {
    with_offscreen(32, 32, |offscreen| {
        let boneless = offscreen.render_snapshot(&still(ModelData { bones: vec![], ..square() }, &[])).unwrap();
        assert_colour(pixel(&boneless, 16, 16), [1.0; 4]);
        assert_eq!(
            covered(
                &offscreen
                    .render_snapshot(&still(ModelData { bones: square().bones, ..ModelData::default() }, &[]))
                    .unwrap()
            ),
            0.0
        );
    });
}

#[test]
fn every_benchmark_gives_its_named_results() {
    let folder = Folder::new();
    folder.write("m.pmx", pmx::write(&ModelData::clone(&tube(512, 20, Kind::Two))));
    let suites = [
        (
            "skinning m.pmx --sweep weights --chart c.svg",
            &["skinning/compute", "skinning/attributes", "skinning/textbook", "limit/write", "drawn/cpu"][..],
        ),
        ("animation", &["animation/pose", "animation/physics"]),
        ("effects m.pmx", &["julia/step", "particles/2px/pulling", "shatter/geometry"]),
        ("crowd m.pmx --crowd 5", &["crowd/compute", "crowd/hardware"]),
        ("export m.pmx --frames 0..5", &["export/raw", "export/png", "export/mp4"]),
    ];
    for (suite, names) in suites {
        let report = folder.json(&format!("odori bench {suite} --size 64x64 --validate --json"));
        let is_measured = |name: &&str| {
            report["results"]
                .as_array()
                .unwrap()
                .iter()
                .any(|r| r["name"] == *name && r["value"].as_f64().unwrap() > 0.0)
        };
        assert!(names.iter().all(is_measured), "{report:#}");
    }
    assert!(String::from_utf8(folder.read("c.svg")).unwrap().contains(">textbook</text>"));
}

#[test]
fn a_frame_that_was_refused_does_not_spoil_the_next() {
    with_device(false, |gpu| {
        let mut offscreen =
            Offscreen::new(gpu, RenderSettings { skinning: Strategy::Uniform, ..settings(32, 32) }).unwrap();
        let (good, mut bad) = (still(square(), &[]), still(ModelData::clone(&tube(70_000, 65_535, Kind::One)), &[]));
        bad.dancers.insert(0, good.dancers[0].clone());
        assert!(offscreen.render_snapshot(&bad).is_err());
        assert_colour(pixel(&offscreen.render_snapshot(&good).unwrap(), 16, 16), [1.0; 4]);
    });
}

#[test]
fn a_model_that_the_device_cannot_bind_is_refused_and_the_next_one_renders() {
    // Lavapipe binds 128 MiB, and the index of this many morphs over this many vertices takes more.
    let mut model = square();
    model.vertices.resize(1_100_000, Vertex::default());
    model.morphs = (1..16_384).map(|_| morph("", MorphKind::Vertex(Vec::new()))).collect();
    model.morphs.push(morph("all", MorphKind::Vertex((0..1_100_000).map(|vertex| (vertex, Vec3::X)).collect())));
    with_device(false, |gpu| {
        let mut offscreen =
            Offscreen::new(gpu, RenderSettings { skinning: Strategy::Compute, ..settings(32, 32) }).unwrap();
        match offscreen.render_snapshot(&still(model, &[])) {
            Ok(picture) => {
                assert!(gpu.adapter().limits.max_storage_buffer_range > 135 << 20 && covered(&picture) > 0.1)
            }
            Err(error) => assert!(error.to_string().contains("needs a buffer of 135 MiB"), "{error}"),
        }
        assert!(covered(&offscreen.render_snapshot(&still(square(), &[])).unwrap()) > 0.1);
    });
}
