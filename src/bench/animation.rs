//! The CPU's work for one dancer, on one thread.

use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

use super::{Budget, Measurement, Report};
use crate::animation::Pose;
use crate::model::{limits, random};
use crate::scene::{Animator, Description, Library, Scene, Simulation};
use crate::skin::{Deformation, Scratch, SkinnedVertex};
use crate::snapshot::Snapshot;
use crate::{Error, Result, format};

const BUDGET: Budget =
    Budget { run_seconds: 0.0, warming: Duration::ZERO, repeating: Duration::from_millis(700), bytes: 0 };

fn seconds_of(mut work: impl FnMut()) -> Result<Vec<f64>> {
    BUDGET.repeat(|| {
        let start = Instant::now();
        work();
        Ok([start.elapsed().as_secs_f64()])
    })
}

/// Jumps about in a scene that has been simulated to its end, as the player's timeline does.
fn seeking(description: &Description, library: &mut Library) -> Result<Measurement> {
    let (mut scene, mut snapshot) = (Scene::load(description.clone(), library)?, Snapshot::default());
    let (last, mut jumps) = (scene.last_frame() as f32, 0);
    scene.snapshot(last.into(), 1.0, &mut snapshot);
    let seconds = seconds_of(|| {
        jumps += 1;
        scene.snapshot((random(0, jumps) * last).into(), 1.0, black_box(&mut snapshot));
    })?;
    Ok(Measurement::time("animation/seek", "ms", 1e3, seconds))
}

/// Measures the first model that has a motion. Each sample is the mean over the whole motion.
pub fn animation(description: &Description, library: &mut Library) -> Result<Report> {
    let desc = description
        .models
        .iter()
        .find(|model| !model.motions.is_empty())
        .ok_or_else(|| Error::Usage("there is no model with a motion".into()))?;
    let figure = library.figure(&desc.file.target)?;
    let (animator, _) = Animator::new(
        &figure.model,
        &desc.motions.iter().map(|file| library.motion(&file.target)).collect::<Result<Vec<_>>>()?,
    );
    let (frames, mut pose) = (animator.last_frame() + 1, Pose::rest(&figure.model));
    let over_the_motion = |name, each_frame: &mut dyn FnMut(f64)| {
        let seconds = seconds_of(|| (0..frames).for_each(|frame| each_frame(frame.into())))?;
        Ok::<_, Error>(Measurement::time(name, "µs/frame", 1e6 / f64::from(frames), seconds).with("frames", frames))
    };
    let mut results =
        vec![over_the_motion("animation/pose", &mut |frame| animator.pose(frame, None, black_box(&mut pose)))?];

    let mut deformation = Deformation::default();
    results.push(over_the_motion("animation/palette", &mut |_| {
        figure.skin.deform(&pose.model_from_bone, &pose.morph_weights, black_box(&mut deformation))
    })?);
    // With no budget there is one checkpoint, so every round simulates from the start.
    if let Some(mut simulation) = Simulation::new(&figure.model, 0) {
        results.push(over_the_motion("animation/physics", &mut |frame| {
            _ = black_box(simulation.bones_at(&animator, frame))
        })?);
    }
    results.push(seeking(description, library)?);

    let deformed = |sample: u32| {
        animator.pose(f64::from(frames * sample / 64), None, &mut pose);
        figure.skin.deform(&pose.model_from_bone, &pose.morph_weights, &mut deformation);
        deformation.clone()
    };
    let poses: Vec<_> = (0..64).map(deformed).collect();
    let (mut output, mut scratch) = (vec![SkinnedVertex::default(); figure.skin.vertices.len()], Scratch::default());
    let one_thread =
        rayon::ThreadPoolBuilder::new().num_threads(1).build().map_err(|error| Error::System(error.to_string()))?;
    let skin_all = || poses.iter().for_each(|pose| figure.cpu_skin().skin(pose, &mut scratch, black_box(&mut output)));
    let seconds = one_thread.install(|| seconds_of(skin_all))?;
    results.push(
        Measurement::rate("animation/skinning", "vertices/s", (poses.len() * output.len()) as f64, seconds)
            .with("bytes_per_vertex", 16),
    );

    let parsing = |name, path: &Path, parse: fn(&[u8])| {
        let bytes = library.open(path)?.read(limits::FILE_BYTES).map_err(|error| Error::file(path, error))?;
        let seconds = seconds_of(|| parse(black_box(&bytes)))?;
        Ok::<_, Error>(Measurement::time(name, "ms", 1e3, seconds).with("bytes", bytes.len()))
    };
    results.push(parsing("parse/model", &desc.file.target, |bytes| drop(black_box(format::read_model(bytes))))?);
    results
        .push(parsing("parse/motion", &desc.motions[0].target, |bytes| drop(black_box(format::read_motion(bytes))))?);

    let processors = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let name = processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    Ok(Report {
        device: name.map_or(std::env::consts::ARCH, |(_, name)| name).into(),
        driver: "one thread".into(),
        results,
        notes: Vec::new(),
    })
}
