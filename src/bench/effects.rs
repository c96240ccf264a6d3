//! The effects, each against what bounds it or against its other path.

use glam::Vec3;

use super::{Budget, Measurement, Report, Stopwatch, gpu_seconds};
use crate::gpu::{Barrier, Buffer, Commands, Frames, Gpu, GpuOptions, Memory, Size, Use};
use crate::model::SelfShadow;
use crate::render::{JuliaPass, RenderSettings};
use crate::scene::Scene;
use crate::scene::description::{Count, ExplosionDesc, JuliaDesc, Number};
use crate::snapshot::{Dancer, Shatter, ShatterLook, Snapshot};
use crate::{Error, Result};

/// Shatters the scene's first dancer. It opens the device a second time, without its geometry stage.
pub fn effects(gpu: &Gpu, options: &GpuOptions, scene: &mut Scene, settings: RenderSettings) -> Result<Report> {
    let mut report = Report::on(gpu);
    report.results.extend(julia(gpu)?);
    let mut snapshot = Snapshot::default();
    scene.snapshot(0.0, 16.0 / 9.0, &mut snapshot);
    let dancer = snapshot
        .dancers
        .iter()
        .min_by_key(|dancer| dancer.is_scenery)
        .ok_or_else(|| Error::Usage("there is no model to shatter".into()))?;

    let without = Gpu::new(&GpuOptions { no_geometry_shader: true, ..options.clone() })?;
    let paths = [("geometry", gpu), ("pulling", &without)];
    for measure in [particles::<2>, particles::<4>, shatter] {
        for (path, gpu) in paths.into_iter().skip(usize::from(!gpu.adapter().geometry_shader)) {
            report.results.push(measure(path, gpu, &mut Stopwatch::new(gpu, settings)?, dancer)?);
        }
    }
    without.close()?;
    Ok(report)
}

fn julia(gpu: &Gpu) -> Result<[Measurement; 2]> {
    let size = if gpu.adapter().is_software() { Size::new(960, 540) } else { Size::new(3840, 2160) };
    let (budget, mut frames, mut pass) = (Budget::of(gpu), Frames::new(gpu)?, JuliaPass::new(gpu)?);
    let bytes = 8 * u64::from(size.element_product());
    let [from, to] = [
        Buffer::new(gpu, "copy source", bytes, Memory::Device)?,
        Buffer::new(gpu, "copy target", bytes, Memory::Device)?,
    ];
    let mut steps = 0..;
    let mut step = |commands: &mut Commands, pass: &mut JuliaPass| {
        pass.advance_alone(commands, &JuliaDesc::default().at(steps.next().unwrap_or(0), 0.0), size)
    };
    let stepping = budget.repeat(|| {
        Ok(gpu_seconds(&frames.time(|commands| (0..8).try_for_each(|_| step(commands, &mut pass)))?, c"julia step"))
    })?;

    // As a buffer, which is the faster way: an H100 copies images through its small graphics pipeline.
    let copies = |commands: &mut Commands| {
        for _ in 0..8 {
            commands.barrier(&[Barrier::buffers(Use::TransferWrite, Use::TransferWrite)]);
            commands.pass(c"copy", |commands| commands.copy_buffer(from.slice(), to.slice()));
        }
        Ok(())
    };
    let copying = budget.repeat(|| Ok(gpu_seconds(&frames.time(copies)?, c"copy")))?;
    let [step, copy] = [("julia/step", stepping), ("julia/copy", copying)].map(|(name, seconds)| {
        Measurement::time(name, "ms", 1e3, seconds).with("size", format!("{}x{}", size.x, size.y))
    });
    let ratio = step.value / copy.value;
    Ok([step.with_rounded("times_copy", ratio), copy])
}

/// Whole frames of one burst that fills the view with particles, all alive, and about `PIXELS` wide at 1080p.
fn particles<const PIXELS: u32>(path: &str, gpu: &Gpu, stopwatch: &mut Stopwatch, _: &Dancer) -> Result<Measurement> {
    let count = if gpu.adapter().is_software() { 20_000 } else { 1_000_000 };
    let desc = ExplosionDesc {
        particles: Count(count),
        size: Number(0.03 * PIXELS as f32),
        speed: Number(55.0),
        sparks: Number(0.0),
        ..ExplosionDesc::default()
    };
    let snapshot = Snapshot { bursts: desc.at(18.0, Vec3::Y * 10.0, 0).into_iter().collect(), ..Snapshot::default() };
    let seconds = Budget::of(gpu).repeat(|| Ok([stopwatch.seconds(&snapshot)?]))?;
    Ok(Measurement::rate(format!("particles/{PIXELS}px/{path}"), "frames/s", 1.0, seconds).with("particles", count))
}

/// Counts the triangles that go in. The dancers are far away, so that filling pixels costs little.
fn shatter(path: &str, gpu: &Gpu, stopwatch: &mut Stopwatch, dancer: &Dancer) -> Result<Measurement> {
    let copies = if gpu.adapter().is_software() { 2 } else { 64 };
    let dancer = Dancer {
        shatter: Some(Shatter { lift: 0.1, peak: 0.2, look: ShatterLook::Material }),
        visible: true,
        ..dancer.clone()
    };
    let triangles = copies * dancer.figure.model.indices.len() / 3;
    let mut snapshot = Snapshot {
        dancers: vec![dancer; copies],
        self_shadow: SelfShadow { enabled: false, reach: 0.0 },
        ..Snapshot::default()
    };
    snapshot.camera.distance *= 8.0;
    let seconds = Budget::of(gpu).repeat(|| Ok(gpu_seconds(&stopwatch.passes(&snapshot)?, c"stage")))?;
    Ok(Measurement::rate(format!("shatter/{path}"), "triangles/s", triangles as f64, seconds)
        .with("triangles", triangles))
}
