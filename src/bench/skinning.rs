//! What skinning costs under each strategy: alone, drawn, and to upload.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::{Budget, Measurement, Report, Stopwatch, baselines, gpu_seconds, synthetic};
use crate::export::VertexReader;
use crate::gpu::{Gpu, Size};
use crate::model::{Camera, SelfShadow};
use crate::render::{RenderSettings, Strategy};
use crate::scene::Scene;
use crate::skin::{Deformation, Kind, SkinBone, SkinnedVertex};
use crate::snapshot::{Dancer, Figure, Snapshot};
use crate::{Error, Result};

const VERTEX_BYTES: usize = size_of::<SkinnedVertex>();
const MOST_INSTANCES: usize = 8192;
/// The most that one run hands to the GPU. Memory that the CPU can write is scarcer than the rest.
const UPLOAD_BYTES: usize = 96 << 20;

/// What a sweep varies, on a made-up model of 16,384 two-bone vertices and 256 bones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Sweep {
    Bones,
    Vertices,
    Instances,
    Weights,
}

/// Measures `strategies` on the scene's first dancer, with each instance at another time of its motion.
pub fn skinning(gpu: &Gpu, scene: &mut Scene, strategies: &[Strategy], sweeps: &[Sweep]) -> Result<Report> {
    let (budget, mut report) = (Budget::of(gpu), Report::on(gpu));
    let mut snapshot = Snapshot::default();
    let mut dancer_at = |share: f64| {
        scene.snapshot(share * f64::from(scene.last_frame()), 1.0, &mut snapshot);
        let with_vertices = snapshot.dancers.iter().filter(|dancer| !dancer.figure.skin.vertices.is_empty());
        with_vertices
            .min_by_key(|dancer| dancer.is_scenery)
            .cloned()
            .ok_or_else(|| Error::Usage("there is no model with vertices to skin".into()))
    };
    let figure = dancer_at(0.0)?.figure;
    // Steps of the golden ratio never repeat, and any first few of them cover the whole motion.
    let dancers = (0..most_instances(budget, &figure))
        .map(|index| dancer_at((index as f64 * 0.618_033_988_7 + 0.5).fract()))
        .collect::<Result<Vec<_>>>()?;
    let poses: Vec<Deformation> = dancers.iter().map(|dancer| dancer.deformation.clone()).collect();

    let limit = baselines::write_limit(gpu, budget)?;
    let mut lab = Lab { gpu, budget, reader: VertexReader::new(gpu)?, limit: limit.value };
    let textbook = baselines::textbook(gpu, budget, &figure, &poses)?;
    let (mut drawn, mut uploads) = (Vec::new(), Vec::new());
    for &strategy in strategies {
        if let Err(error) = strategy.check(gpu.adapter(), &figure) {
            report.notes.push(format!("{} was left out: {error}", strategy.name()));
            continue;
        }
        let (alone, upload) = lab.alone(format!("skinning/{}", strategy.name()), strategy, &figure, &poses, None)?;
        let speed_up = alone.value / textbook.value;
        report.results.push(alone.with_rounded("times_textbook", speed_up));
        uploads.extend((strategy != Strategy::Cpu).then_some(upload));
        drawn.push(lab.drawn(strategy, &dancers)?);
    }
    let share = 100.0 * 32.0 * textbook.value / limit.value;
    report
        .results
        .extend([textbook.with_rounded("percent_of_limit", share), limit].into_iter().chain(drawn).chain(uploads));
    for &sweep in sweeps {
        lab.sweep(sweep, strategies, &mut report)?;
    }
    Ok(report)
}

fn most_instances(budget: Budget, figure: &Figure) -> usize {
    let by_output = budget.bytes as usize / (figure.skin.vertices.len() * VERTEX_BYTES);
    by_output.min(UPLOAD_BYTES / upload_bytes(Strategy::Compute, figure)).clamp(1, MOST_INSTANCES)
}

/// For one instance.
fn upload_bytes(strategy: Strategy, figure: &Figure) -> usize {
    match strategy {
        Strategy::Attributes => figure.skin.vertices.len() * 4 * size_of::<SkinBone>(),
        Strategy::Cpu => figure.skin.vertices.len() * VERTEX_BYTES,
        Strategy::Compute if !figure.skin.needs_rotations() => {
            figure.skin.palette_size() * size_of::<[glam::Vec4; 3]>()
        }
        _ => figure.skin.palette_size() * size_of::<SkinBone>(),
    }
}

struct Lab<'a> {
    gpu: &'a Gpu,
    budget: Budget,
    reader: VertexReader,
    /// Bytes a second.
    limit: f64,
}

impl Lab<'_> {
    /// The rate of skinning and storing, and the CPU's time to upload. `instances` is by default what the budget allows.
    fn alone(
        &mut self,
        name: String,
        strategy: Strategy,
        figure: &Arc<Figure>,
        poses: &[Deformation],
        instances: Option<usize>,
    ) -> Result<(Measurement, Measurement)> {
        let repeats = if strategy == Strategy::Compute { baselines::repeats(self.gpu) } else { 1 };
        let run = |reader: &mut VertexReader, instances: usize, repeats| -> Result<Vec<[f64; 2]>> {
            let times = reader.time(figure, strategy, &poses[..instances], repeats)?;
            let upload = times.iter().find(|time| time.name == c"upload").map_or(0.0, |time| time.cpu.as_secs_f64());
            let skinning = if strategy == Strategy::Cpu { vec![upload] } else { gpu_seconds(&times, c"skin") };
            Ok(skinning.into_iter().map(|skinning| [skinning, upload]).collect())
        };
        let most =
            (UPLOAD_BYTES / upload_bytes(strategy, figure)).clamp(1, instances.unwrap_or(usize::MAX).min(poses.len()));
        let instances = self.budget.size(most, |instances| Ok(run(&mut self.reader, instances, 1)?[0][0]))?;

        let checked = [0, instances / 2, instances - 1];
        for (actual, instance) in self.reader.read(figure, strategy, &poses[..instances], &checked)?.iter().zip(checked)
        {
            if let Some(vertex) = actual
                .iter()
                .zip(figure.skinned(&poses[instance]))
                .position(|(actual, expected)| !expected.is_near(actual))
            {
                return Err(Error::System(format!(
                    "{name}: vertex {vertex} of instance {instance} differs from the CPU's"
                )));
            }
        }
        let (skinning, uploads) = self
            .budget
            .repeat(|| run(&mut self.reader, instances, repeats))?
            .into_iter()
            .map(<(f64, f64)>::from)
            .unzip();
        let rate = Measurement::rate(name, "vertices/s", (instances * figure.skin.vertices.len()) as f64, skinning);
        let share = 100.0 * rate.value * VERTEX_BYTES as f64 / self.limit;
        let upload =
            Measurement::time(format!("upload/{}", strategy.name()), "µs/instance", 1e6 / instances as f64, uploads);
        Ok((
            rate.with("bytes_per_vertex", VERTEX_BYTES)
                .with("instances", instances)
                .with_rounded("percent_of_limit", share),
            upload.with("bytes_per_instance", upload_bytes(strategy, figure)),
        ))
    }

    /// Whole frames of dancers in a grid: surfaces and outlines, with no shadows or MSAA.
    fn drawn(&self, strategy: Strategy, dancers: &[Dancer]) -> Result<Measurement> {
        let size = if self.gpu.adapter().is_software() { Size::new(320, 180) } else { Size::new(1920, 1080) };
        let mut stopwatch = Stopwatch::new(self.gpu, RenderSettings { size, msaa: 1, skinning: strategy })?;
        let grid = |count: usize| {
            let side = (count as f32).sqrt().ceil();
            let place = |(dancer, index): (&Dancer, usize)| {
                let cell = Vec3::new(index as f32 % side, (index as f32 / side).floor(), 0.0)
                    - Vec3::new(side - 1.0, side - 1.0, 0.0) / 2.0;
                Dancer { world_from_model: Affine3A::from_translation(cell * 24.0), shatter: None, ..dancer.clone() }
            };
            let (camera, self_shadow) =
                (Camera { distance: -50.0 * side, ..Camera::default() }, SelfShadow { enabled: false, reach: 0.0 });
            Snapshot {
                camera,
                self_shadow,
                dancers: dancers.iter().zip(0..count).map(place).collect(),
                ..Snapshot::default()
            }
        };
        let figure = &dancers[0].figure;
        let instances =
            self.budget.size((UPLOAD_BYTES / upload_bytes(strategy, figure)).clamp(1, dancers.len()), |count| {
                stopwatch.seconds(&grid(count))
            })?;
        let snapshot = grid(instances);
        let seconds = self.budget.repeat(|| Ok([stopwatch.seconds(&snapshot)?]))?;
        let vertices = instances * figure.skin.vertices.len();
        Ok(Measurement::rate(format!("drawn/{}", strategy.name()), "vertices/s", vertices as f64, seconds)
            .with("instances", instances))
    }

    fn sweep(&mut self, sweep: Sweep, strategies: &[Strategy], report: &mut Report) -> Result<()> {
        let (vertices, bones, kind) = (16_384, 256, Kind::Two);
        let most_vertices = if self.gpu.adapter().is_software() { 1 << 16 } else { 1 << 19 };
        let points: Vec<_> = match sweep {
            Sweep::Bones => {
                [16, 64, 256, 1024, 4096].map(|bones| (bones.to_string(), (vertices, bones, kind), None)).into()
            }
            Sweep::Vertices => [1 << 10, 1 << 13, most_vertices]
                .map(|vertices| (vertices.to_string(), (vertices, bones, kind), None))
                .into(),
            Sweep::Instances => {
                [1, 16, 256, 4096].map(|count| (count.to_string(), (vertices, bones, kind), Some(count))).into()
            }
            Sweep::Weights => ["BDEF1", "BDEF2", "BDEF4", "SDEF", "QDEF"]
                .iter()
                .zip(Kind::ALL)
                .map(|(name, kind)| (name.to_string(), (vertices, bones, kind), None))
                .collect(),
        };
        let mut results = Vec::new();
        for (label, (vertices, bones, kind), instances) in points {
            let figure = Arc::new(Figure::untextured(synthetic::tube(vertices, bones, kind)));
            let poses: Vec<_> =
                (0..most_instances(self.budget, &figure) as u32).map(|seed| synthetic::pose(&figure, seed)).collect();
            for (order, &strategy) in strategies
                .iter()
                .enumerate()
                .filter(|(_, strategy)| strategy.check(self.gpu.adapter(), &figure).is_ok())
            {
                let name = format!("sweep/{}/{}/{label}", format!("{sweep:?}").to_lowercase(), strategy.name());
                let (rate, _) = self.alone(name, strategy, &figure, &poses, instances)?;
                // A count that this strategy cannot afford would be shown under the wrong label.
                results
                    .extend(instances.is_none_or(|count| rate.details["instances"] == count).then_some((order, rate)));
            }
        }
        results.sort_by_key(|(order, _)| *order);
        report.results.extend(results.into_iter().map(|(_, rate)| rate));
        Ok(())
    }
}
