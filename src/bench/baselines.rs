//! What skinning is measured against: the memory's own speed, and the kernel that tutorials teach.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec4, Vec4};

use super::{Budget, Measurement, gpu_seconds};
use crate::gpu::{Barrier, Binding, Buffer, Commands, Frames, Gpu, Memory, Pipeline, Use};
use crate::render::shaders;
use crate::skin::{Deformation, Kind, SkinnedVertex};
use crate::snapshot::Figure;
use crate::{Error, Result};

/// Times `dispatch`, several times over in one submission so that the GPU stays at speed.
fn time_kernel(frames: &mut Frames, repeats: usize, dispatch: impl Fn(&mut Commands)) -> Result<Vec<f64>> {
    let times = frames.time(|commands| {
        for _ in 0..repeats {
            commands.barrier(&[Barrier::buffers(Use::ComputeWrite, Use::ComputeWrite)]);
            commands.pass(c"kernel", &dispatch);
        }
        Ok(())
    })?;
    Ok(gpu_seconds(&times, c"kernel"))
}

pub fn repeats(gpu: &Gpu) -> usize {
    if gpu.adapter().is_software() { 1 } else { 8 }
}

/// The best of a few ways to do nothing but write.
pub fn write_limit(gpu: &Gpu, budget: Budget) -> Result<Measurement> {
    const MIB: u64 = 1 << 20;
    let (mut frames, buffer) = (Frames::new(gpu)?, Buffer::new(gpu, "written", budget.bytes, Memory::Device)?);
    let measure = |writes_per_thread: u32| {
        let pipeline = Pipeline::compute(gpu, &shaders::BENCH_WRITE_COMP, &[Binding::Storage], &[writes_per_thread])?;
        let mut write = |mebibytes: usize, repeats| {
            time_kernel(&mut frames, repeats, |commands| {
                commands.use_pipeline(&pipeline);
                commands.bind(0, &[(&buffer).into()]);
                commands.dispatch(MIB as u32 / (256 * 16 * writes_per_thread), mebibytes as u32);
            })
        };
        let mebibytes = budget.size((budget.bytes / MIB) as usize, |mebibytes| Ok(write(mebibytes, 1)?[0]))?;
        let (bytes, seconds) = (mebibytes as u64 * MIB, budget.repeat(|| write(mebibytes, repeats(gpu)))?);
        Ok(Measurement::rate("limit/write", "bytes/s", bytes as f64, seconds).with("bytes", bytes))
    };
    let mut all = [1, 4, 16].map(measure).into_iter().collect::<Result<Vec<_>>>()?;
    all.sort_by(|a, b| b.value.total_cmp(&a.value));
    Ok(all.swap_remove(0))
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct TextbookVertex {
    position: Vec4,
    normal: Vec4,
    bones: UVec4,
    weights: Vec4,
}

/// It takes vertices in the file's order, knows no morphs, and blends every kind linearly.
pub fn textbook(gpu: &Gpu, budget: Budget, figure: &Figure, poses: &[Deformation]) -> Result<Measurement> {
    let (skin, mut frames) = (&figure.skin, Frames::new(gpu)?);
    let in_file_order = || skin.slot_of_vertex.iter().map(|&slot| (slot as usize, &skin.vertices[slot as usize]));
    let vertices: Vec<_> = in_file_order()
        .map(|(_, vertex)| TextbookVertex {
            position: vertex.position.extend(1.0),
            normal: vertex.normal.extend(0.0),
            bones: vertex.bones().map(|slot| slot as u32).into(),
            weights: vertex.all_weights(),
        })
        .collect();
    let instance_bytes = 32 * vertices.len() as u64;
    let poses = &poses[..((budget.bytes / instance_bytes) as usize).clamp(1, poses.len())];
    let palettes: Vec<Mat4> = poses.iter().flat_map(|pose| &pose.palette).map(|bone| bone.affine().into()).collect();

    let mut commands = frames.begin()?;
    let inputs = [
        commands.create_buffer("textbook vertices", &vertices)?,
        commands.create_buffer("textbook palettes", &palettes)?,
    ];
    commands.barrier(&[Barrier::buffers(Use::TransferWrite, Use::ComputeRead)]);
    commands.submit()?;
    let output = Buffer::new(gpu, "textbook output", poses.len() as u64 * instance_bytes, Memory::Device)?;
    let pipeline = Pipeline::compute(gpu, &shaders::BENCH_TEXTBOOK_COMP, &[Binding::Storage; 3], &[])?;
    let run = |frames: &mut Frames, instances: usize, repeats| {
        time_kernel(frames, repeats, |commands| {
            commands.use_pipeline(&pipeline);
            commands.bind(0, &[(&inputs[0]).into(), (&inputs[1]).into(), (&output).into()]);
            commands.push(&[vertices.len() as u32, skin.palette_size() as u32]);
            commands.dispatch((vertices.len() as u32).div_ceil(64), instances as u32);
        })
    };
    let instances = budget.size(poses.len(), |instances| Ok(run(&mut frames, instances, 1)?[0]))?;
    let seconds = budget.repeat(|| run(&mut frames, instances, repeats(gpu)))?;

    let readback = Buffer::new(gpu, "textbook readback", instance_bytes, Memory::Readback)?;
    let copied = frames.submit(|commands| {
        commands.barrier(&[Barrier::buffers(Use::ComputeWrite, Use::TransferRead)]);
        commands.copy_buffer(output.slice().nth(instances - 1, instance_bytes), readback.slice());
        commands.barrier(&[Barrier::buffers(Use::TransferWrite, Use::HostRead)]);
        Ok(())
    })?;
    let expected = figure.skinned(&Deformation { morphs: Vec::new(), ..poses[instances - 1].clone() });
    let written = bytemuck::cast_slice::<u8, [Vec4; 2]>(&readback.read(copied)?[..instance_bytes as usize]);
    let mut linear = in_file_order().zip(written).filter(|((_, vertex), _)| vertex.kind() <= Kind::Four);
    if !linear.all(|((slot, _), [position, _])| {
        expected[slot].is_near(&SkinnedVertex { position: position.truncate(), ..expected[slot] })
    }) {
        return Err(Error::System("the textbook kernel's vertices differ from the CPU's".into()));
    }
    let rate = Measurement::rate("skinning/textbook", "vertices/s", (instances * vertices.len()) as f64, seconds);
    Ok(rate.with("bytes_per_vertex", 32).with("instances", instances))
}
