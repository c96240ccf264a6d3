//! Real files, which are not ours to ship. `ODORI_CORPUS` names their folder, and `--ignored` runs these.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use odori::model::random;
use odori::scene::Library;
use odori::{Scene, animation};
use rayon::prelude::*;

use crate::common::*;

type Row = HashMap<String, String>;

fn corpus() -> PathBuf {
    Path::new(&std::env::var_os("ODORI_CORPUS").expect("ODORI_CORPUS is not set")).canonicalize().unwrap()
}

fn table(name: &str) -> Vec<Row> {
    let text = std::fs::read_to_string(corpus().join(name)).unwrap();
    let mut lines = text.lines().map(|line| line.split('\t').map(String::from).collect::<Vec<_>>());
    let header = lines.next().unwrap();
    lines.map(|fields| header.iter().cloned().zip(fields).collect()).collect()
}

fn files(wanted: impl Fn(&Row) -> bool) -> Vec<PathBuf> {
    let files: Vec<_> =
        table("manifest.tsv").iter().filter(|row| wanted(row)).map(|row| corpus().join(&row["file"])).collect();
    assert!(!files.is_empty());
    files
}

fn count(row: &Row, column: &str) -> u32 {
    row[column].parse().unwrap_or(0)
}

#[test]
#[ignore = "needs ODORI_CORPUS"]
fn every_file_has_the_manifests_counts() {
    for row in table("manifest.tsv") {
        let output = Folder::new().command("odori inspect --json").arg(corpus().join(&row["file"])).output().unwrap();
        let report = &serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()[0];
        assert_eq!(report["kind"], row["kind"]);
        for (column, expected) in
            row.iter().filter(|(column, value)| *column != "commit" && value.parse::<u32>().is_ok())
        {
            assert_eq!(&report[column].to_string(), expected, "{column} of {}", row["file"]);
        }
    }
}

#[test]
#[ignore = "needs ODORI_CORPUS"]
fn the_camera_meets_the_values_from_mmd() {
    let motion = Library::default().motion(&corpus().join("motions/camera-edge.vmd")).unwrap();
    for row in table("../expected/camera-edge.tsv") {
        let camera = animation::camera_at(&motion.camera, row["frame"].parse().unwrap()).unwrap();
        let actual = [camera.distance].into_iter().chain(camera.target.to_array()).chain(camera.angles.to_array());
        for (actual, column) in actual.zip(["distance", "x", "y", "z", "rx", "ry", "rz"]) {
            assert!(
                (actual - row[column].parse::<f32>().unwrap()).abs() < 5e-4,
                "{column} on frame {}: {actual}",
                row["frame"]
            );
        }
    }
}

#[test]
#[ignore = "needs ODORI_CORPUS"]
fn every_model_renders_and_the_same_from_a_japanese_zip() {
    with_offscreen(160, 160, |offscreen| {
        for model in files(|row| row["file"].starts_with("models/")) {
            let (home, folder) = (model.parent().unwrap(), Folder::new());
            let inner = |path: &Path| {
                format!("モデル配布/{}", path.strip_prefix(home).unwrap().to_str().unwrap().to_uppercase())
            };
            let entry = |file: &odori::files::Location| {
                (encoding_rs::SHIFT_JIS.encode(&inner(file.path())).0.into(), file.read(u64::MAX).unwrap())
            };
            let archive = folder.write(
                "m.zip",
                zip(&Library::default().open(home).unwrap().files().unwrap().iter().map(entry).collect::<Vec<_>>()),
            );
            let mut scenes = [model.clone(), archive.join(inner(&model))].map(|path| Scene::open(&[path]).unwrap());
            let has_mesh = !snapshot_of(&mut scenes[0], 0.0).dancers[0].figure.model.indices.is_empty();
            let [plain, zipped] = scenes.map(|mut scene| offscreen.render(&mut scene, 0.0).unwrap());
            assert!(plain == zipped && (covered(&plain) > 0.0) == has_mesh, "{model:?}");
        }
    });
}

#[test]
#[ignore = "needs ODORI_CORPUS"]
fn every_character_survives_every_dance() {
    let dances = files(|row| count(row, "bone_keys") > 70);
    files(|row| count(row, "joints") > 10).into_par_iter().chain([PathBuf::from("builtin:dancer.pmd")]).for_each(
        |model| {
            for dance in &dances {
                let (mut scene, mut snapshot) = (Scene::open(&[&model, dance]).unwrap(), Default::default());
                for frame in 0..=scene.last_frame() {
                    scene.snapshot(frame.into(), 1.0, &mut snapshot);
                    let dancer = &snapshot.dancers[0];
                    let (bones, at) = (&dancer.figure.model, |bone: usize| dancer.model_from_bone[bone].translation);
                    for body in bones.bodies.iter().filter(|body| body.mode != odori::model::BodyMode::FollowsBone) {
                        let Some((bone, parent)) = body.bone.and_then(|bone| Some((bone, bones.bones[bone].parent?)))
                        else {
                            continue;
                        };
                        let stretch = at(bone).distance(at(parent)) - bones.rest_offset(bone).length();
                        assert!(
                            stretch < 6.0,
                            "{model:?} with {dance:?}: {} is {stretch} off on frame {frame}",
                            body.name
                        );
                    }
                }
            }
        },
    );
}

#[test]
#[ignore = "needs ODORI_CORPUS"]
fn frame_900_alone_is_frame_900_of_a_sequence() {
    let folder = Folder::new();
    std::os::unix::fs::symlink(corpus(), folder.path("c")).unwrap();
    let render = "odori render c/models/miku/miku_v2.pmd c/motions/wavefile_v2.vmd --size 96x96 --validate";
    folder.run(&format!("{render} --frames 0..901 -o %d.png"));
    folder.run(&format!("{render} --frames 900 -o alone.png"));
    assert!(folder.read("900.png") == folder.read("alone.png"));
}

#[test]
#[ignore = "needs ODORI_CORPUS"]
fn ten_thousand_damaged_files_load_or_fail_clearly() {
    let (files, folder) = (files(|_| true), Folder::new());
    let (mut loaded, mut slowest) = (0, Duration::ZERO);
    with_offscreen(16, 16, |offscreen| {
        for case in 0..10_000u32 {
            let mut bytes = std::fs::read(&files[case as usize % files.len()]).unwrap();
            // Half of the damage goes to the end, where bones, morphs and bodies lie.
            let length = bytes.len();
            let place = |which: u32| {
                ((1.0 - random(case, which).powi(if case % 4 < 2 { 1 } else { 6 })) * (length - 1) as f32) as usize
            };
            match case % 3 {
                0 => bytes.truncate(place(0)),
                _ => (0..1 + case % 16).for_each(|which| bytes[place(which)] = (random(which, !case) * 256.0) as u8),
            }
            let (path, start) = (folder.write("case", bytes), Instant::now());
            // A motion gets a small model, where by itself it would get the built-in dancer.
            let is_motion = !files[case as usize % files.len()].starts_with(corpus().join("models"));
            let inputs = [corpus().join("models/lowpoly-miku/miku.pmd"), path];
            match Scene::open(&inputs[usize::from(!is_motion)..]).and_then(|mut scene| {
                if case % 10 == 1 {
                    offscreen.render(&mut scene, 1.0).map(drop)
                } else {
                    Ok(_ = snapshot_of(&mut scene, 1.0))
                }
            }) {
                Ok(()) => loaded += 1,
                Err(error) => assert!(matches!(error, odori::Error::File { .. }), "case {case}: {error}"),
            }
            slowest = slowest.max(start.elapsed());
        }
    });
    println!("{loaded} loaded; the slowest took {slowest:?}");
    assert!((1000..9000).contains(&loaded));
}
