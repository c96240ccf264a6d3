//! Both crowd paths on the same frames.

use serde_json::{Map, Value};

use super::{Budget, Measurement, Report, Stopwatch};
use crate::Result;
use crate::gpu::{Buffer, Gpu, Memory};
use crate::profile::summarise;
use crate::render::{Bucket, RenderSettings};
use crate::scene::{Description, Library, Scene};
use crate::snapshot::{CrowdRaster, LEVELS, Snapshot};

/// `description` must have a crowd. Without a `size` it grows tenfold until a frame is slow.
pub fn crowd(
    gpu: &Gpu,
    description: &Description,
    library: &mut Library,
    settings: RenderSettings,
    (size, only): (Option<u32>, CrowdRaster),
) -> Result<Report> {
    let mut report = Report::on(gpu);
    let sizes = size
        .map_or(if gpu.adapter().is_software() { vec![10, 100] } else { vec![100, 1000, 10_000, 100_000] }, |size| {
            vec![size]
        });
    for (name, raster) in [("crowd/compute", CrowdRaster::Compute), ("crowd/hardware", CrowdRaster::Hardware)] {
        if raster == CrowdRaster::Compute && !(gpu.adapter().atomics_64 && gpu.adapter().sample_shading) {
            report
                .notes
                .push("the compute path was left out: this device lacks 64-bit atomics or sample shading".into());
            continue;
        }
        let mut stopwatch = Stopwatch::new(gpu, settings)?;
        for &size in sizes.iter().filter(|_| only == CrowdRaster::Auto || only == raster) {
            let mut description = description.clone();
            description.set_crowd(size, library)?;
            description.crowds.iter_mut().for_each(|crowd| crowd.raster = raster);
            let result = match measure(gpu, &mut stopwatch, &mut Scene::load(description, library)?, name) {
                Err(crate::Error::Gpu(error @ crate::gpu::Error::Unsupported(_))) if sizes.len() > 1 => {
                    report.notes.push(format!("{name} stopped: {error}"));
                    break;
                }
                result => result?,
            };
            let is_slow = result.value < 10.0;
            report.results.push(result);
            if is_slow {
                break;
            }
        }
    }
    Ok(report)
}

fn measure(gpu: &Gpu, stopwatch: &mut Stopwatch, scene: &mut Scene, name: &str) -> Result<Measurement> {
    let (size, mut snapshot, mut frames) =
        (stopwatch.renderer.settings().size.as_vec2(), Snapshot::default(), (0..).step_by(7));
    let times = Budget::of(gpu).repeat(|| {
        scene.snapshot(frames.next().map_or(0.0, f64::from), size.x / size.y, &mut snapshot);
        stopwatch.passes(&snapshot)
    })?;
    let bytes = snapshot.crowds.len() * LEVELS * size_of::<Bucket>();
    let counts = Buffer::new(gpu, "crowd counts", bytes as u64, Memory::Readback)?;
    let counted = stopwatch.frames.submit(|commands| {
        stopwatch.renderer.record_crowd_counts(commands, &snapshot, counts.slice());
        Ok(())
    })?;
    let buckets: &[Bucket] = bytemuck::cast_slice(&counts.read(counted)?[..bytes]);
    let sum = |of: fn(&Bucket) -> u64| buckets.iter().map(of).sum::<u64>();

    let seconds =
        times.iter().filter(|time| time.depth == 0).map(|frame| frame.gpu.max(frame.cpu).as_secs_f64()).collect();
    let passes = summarise(&times).into_iter().filter(|pass| pass.path.len() > 1 && pass.gpu_ms[0] >= 0.005);
    let passes: Map<String, Value> =
        passes.map(|pass| (pass.path[1..].join("/"), ((pass.gpu_ms[0] * 100.0).round() / 100.0).into())).collect();
    Ok(Measurement::rate(name, "frames/s", 1.0, seconds)
        .with("dancers", snapshot.crowds.iter().map(|crowd| crowd.members.len()).sum::<usize>())
        .with("in_view", sum(|bucket| (bucket.drawn_dancers + bucket.rasterised_dancers).into()))
        .with("by_hardware", sum(|bucket| bucket.drawn_dancers.into()))
        .with(
            "triangles",
            sum(|bucket| {
                u64::from(bucket.drawn_dancers + bucket.rasterised_dancers) * u64::from(bucket.index_count / 3)
            }),
        )
        .with("memory_mib", gpu.allocated_bytes() >> 20)
        .with("pass_ms", passes))
}
