//! The six ways to get bones to the vertices. All call the one function in `shaders/include/skinning.glsl`, or its
//! twin on the CPU, and give the same vertices.

mod mesh;
mod strategy;

use bytemuck::{Pod, Zeroable};

pub use mesh::{GpuSkin, SkinSizes};
pub use strategy::Strategy;

use super::cache::Cache;
use super::shaders;
use crate::gpu::{
    Attachments, Barrier, Binding, Buffer, Commands, Error, Format, Gpu, GraphicsDesc, Image, ImageDesc, ImageUsage,
    Memory, Pipeline, Resource, Result, Sampler, Sampling, Size, Slice, Topology, Use,
};
use crate::skin::{ActiveMorph, Deformation, Kind, Scratch, SkinBone, SkinnedVertex};
use crate::snapshot::Figure;

const GROUP_SIZE: u32 = 128;
const BONE_BYTES: u64 = size_of::<SkinBone>() as u64;
const TEXTURE_ROW_BONES: usize = 1024;

/// The mesh, the active morphs, and the three kinds of palette; then the output.
pub const BINDINGS: [Binding; 10] = {
    let mut bindings = [Binding::Storage; 10];
    (bindings[7], bindings[8]) = (Binding::Uniform, Binding::Texture);
    bindings
};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SkinJob {
    pub sizes: SkinSizes,
    pub first_instance: u32,
    pub instances: u32,
    pub vertex_stride: u32,
}

/// The poses of one figure's instances, where their strategy wants them. It lasts one submission.
#[derive(Clone, Copy)]
pub struct Poses {
    pub strategy: Strategy,
    pub sizes: SkinSizes,
    pub instances: usize,
    morphs: Slice,
    /// Palettes; for `attributes` each vertex's bones; for `cpu` the skinned vertices.
    data: Slice,
}

/// What one figure's strategies keep between frames. Both grow with the number of instances.
#[derive(Default)]
pub struct Workspace {
    skinned: Option<Buffer>,
    palette_image: Option<Image>,
}

pub struct Skinner {
    kernels: Cache<u32, Pipeline>,
    captures: Cache<Strategy, Pipeline>,
    exact: Sampler,
    scratch: Scratch,
}

impl Skinner {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let exact = Sampler::new(gpu, Sampling::Exact)?;
        Ok(Self { kernels: Cache::default(), captures: Cache::default(), exact, scratch: Scratch::default() })
    }

    /// The CPU's part of `strategy`, which must not be `auto`. For `cpu` that is all of it.
    pub fn upload<'a>(
        &mut self,
        commands: &mut Commands,
        (figure, skin, workspace): (&Figure, &GpuSkin, &mut Workspace),
        strategy: Strategy,
        poses: impl Iterator<Item = &'a Deformation> + Clone,
    ) -> Result<Poses> {
        strategy.check(commands.gpu().adapter(), figure)?;
        let (instances, morph_stride) =
            poses.clone().fold((0, 0), |(count, most), pose| (count + 1, pose.morphs.len().max(most)));
        let sizes = SkinSizes { morph_stride: morph_stride as u32, ..skin.sizes };
        let (morphs, room) = commands.reserve::<ActiveMorph>(instances * morph_stride)?;
        for (pose, room) in poses.clone().zip(room.chunks_mut(morph_stride.max(1))) {
            room.iter_mut().enumerate().for_each(|(i, morph)| *morph = pose.morphs.get(i).copied().unwrap_or_default());
        }

        let (vertices, stride) = (figure.skin.vertices.len(), skin.vertex_stride() as usize);
        let data = match strategy {
            Strategy::Cpu => {
                let (data, room) = commands.reserve::<SkinnedVertex>(instances * stride)?;
                figure.cpu_skin().skin_all(
                    poses,
                    &mut self.scratch,
                    room.chunks_mut(stride).map(|room| &mut room[..vertices]),
                );
                data
            }
            // Without SDEF or QDEF the rotations would only take a share of the memory bus.
            Strategy::Compute if !figure.skin.needs_rotations() => {
                let (data, room) = commands.reserve::<[glam::Vec4; 3]>(instances * sizes.bone_stride as usize)?;
                for (pose, room) in poses.zip(room.chunks_mut(sizes.bone_stride as usize)) {
                    room.iter_mut().zip(&pose.palette).for_each(|(rows, bone)| *rows = bone.rows);
                }
                data
            }
            Strategy::Attributes => {
                let (data, room) = commands.reserve::<[SkinBone; 4]>(instances * stride)?;
                for (pose, room) in poses.zip(room.chunks_mut(stride)) {
                    room.iter_mut()
                        .zip(&figure.skin.vertices)
                        .for_each(|(bones, vertex)| *bones = vertex.bones().map(|slot| pose.palette[slot]));
                }
                data
            }
            _ => {
                let bones = instances * sizes.bone_stride as usize;
                let image = (strategy == Strategy::Texture)
                    .then(|| workspace.palette_image(commands.gpu(), bones))
                    .transpose()?;
                let (data, room) = commands
                    .reserve::<SkinBone>(image.map_or(bones, |image| image.size().y as usize * TEXTURE_ROW_BONES))?;
                poses
                    .zip(room.chunks_mut(sizes.bone_stride as usize))
                    .for_each(|(pose, room)| room[..pose.palette.len()].copy_from_slice(&pose.palette));
                if let Some(image) = image {
                    commands.barrier(&[Barrier::image(image, Use::VertexRead, Use::TransferWrite).discarding()]);
                    commands.copy_to_image(data, image);
                    commands.barrier(&[Barrier::image(image, Use::TransferWrite, Use::VertexRead)]);
                }
                data
            }
        };
        Ok(Poses { strategy, sizes, instances, morphs, data })
    }

    /// Every instance's skinned vertices, [`GpuSkin::instance_bytes`] apart, ready for any read.
    ///
    /// A strategy of the vertex stage stores them only when asked here; to draw, it skins as it goes.
    pub fn skin(
        &mut self,
        commands: &mut Commands,
        (skin, workspace): (&GpuSkin, &mut Workspace),
        poses: &Poses,
    ) -> Result<Slice> {
        if poses.strategy == Strategy::Cpu {
            return Ok(poses.data);
        }
        let output = workspace.skinned(commands.gpu(), poses.instances as u64 * skin.instance_bytes())?;
        let writing = if poses.strategy == Strategy::Compute { Use::ComputeWrite } else { Use::VertexWrite };
        // The frame before may still be drawing from the output.
        commands.barrier(&[Barrier::buffers(Use::AnyRead, writing)]);
        commands.pass(c"skin", |commands| match poses.strategy {
            Strategy::Compute => self.dispatch(commands, (skin, workspace), poses, output),
            _ => self.capture(commands, (skin, workspace), poses, output),
        })?;
        commands.barrier(&[Barrier::buffers(writing, Use::AnyRead)]);
        Ok(output)
    }

    fn dispatch(
        &mut self,
        commands: &mut Commands,
        mesh: (&GpuSkin, &Workspace),
        poses: &Poses,
        output: Slice,
    ) -> Result<()> {
        let (gpu, skin) = (commands.gpu(), mesh.0);
        // Light vertices wait on memory, which likes its writes close together. Heavy ones wait on their bones.
        let [per_thread, at_once] = if skin.kinds < 1 << Kind::Four as u32 { [3, 1] } else { [6, 2] };
        let make =
            || Pipeline::compute(gpu, &shaders::SKIN_COMP, &BINDINGS, &[GROUP_SIZE, per_thread, skin.kinds, at_once]);
        commands.use_pipeline(self.kernels.get_or_make(skin.kinds, make)?);
        self.bind(commands, 0, mesh, poses, 0);
        // A binding may be as small as 128 MiB.
        let batch =
            (u64::from(gpu.adapter().limits.max_storage_buffer_range) / skin.instance_bytes()).min(65_535) as usize;
        for first in (0..poses.instances).step_by(batch) {
            let instances = batch.min(poses.instances - first) as u32;
            commands.bind(
                9,
                &[output
                    .part(first as u64 * skin.instance_bytes(), u64::from(instances) * skin.instance_bytes())
                    .into()],
            );
            commands.push(&SkinJob {
                sizes: poses.sizes,
                first_instance: first as u32,
                instances,
                vertex_stride: skin.vertex_stride(),
            });
            commands.dispatch(poses.sizes.vertices.div_ceil(GROUP_SIZE), instances.div_ceil(per_thread));
        }
        Ok(())
    }

    fn capture(
        &mut self,
        commands: &mut Commands,
        mesh: (&GpuSkin, &Workspace),
        poses: &Poses,
        output: Slice,
    ) -> Result<()> {
        let (gpu, skin, strategy) = (commands.gpu(), mesh.0, poses.strategy);
        if !gpu.adapter().vertex_stores {
            return Err(Error::Unsupported(
                "this GPU cannot store vertices from the vertex stage; use `compute` or `cpu`".into(),
            ));
        }
        commands.use_pipeline(self.captures.get_or_make(strategy, || {
            let desc = GraphicsDesc {
                shaders: &[strategy.capture_shader()],
                constants: &[0, 0, Strategy::uniform_bones(gpu.adapter())],
                bindings: &BINDINGS,
                vertex_buffers: strategy.vertex_buffers(),
                topology: Topology::POINT_LIST,
                ..GraphicsDesc::default()
            };
            Pipeline::graphics(gpu, &desc)
        })?);
        commands.render(Attachments::default(), |commands| {
            for instance in 0..poses.instances {
                self.bind(commands, 0, mesh, poses, instance);
                commands.bind(9, &[output.nth(instance, skin.instance_bytes()).into()]);
                commands.push(&SkinJob {
                    sizes: poses.sizes,
                    first_instance: instance as u32,
                    instances: 1,
                    vertex_stride: 0,
                });
                commands.draw(0..poses.sizes.vertices);
            }
        });
        Ok(())
    }

    /// Binds what skinning `instance` reads, for a pipeline whose [`BINDINGS`] start at `first`.
    pub fn bind(
        &self,
        commands: &mut Commands,
        first: u32,
        (skin, workspace): (&GpuSkin, &Workspace),
        poses: &Poses,
        instance: usize,
    ) {
        skin.bind(commands, first, poses.morphs);
        match (poses.strategy, &workspace.palette_image) {
            (Strategy::Attributes, _) => {
                commands.bind_vertices([poses.data.nth(instance, u64::from(skin.vertex_stride()) * 4 * BONE_BYTES)])
            }
            (Strategy::Uniform, _) => commands
                .bind(first + 7, &[poses.data.nth(instance, u64::from(poses.sizes.bone_stride) * BONE_BYTES).into()]),
            (Strategy::Texture, Some(image)) => commands.bind(first + 8, &[Resource::Texture(image, &self.exact)]),
            _ => commands.bind(first + 6, &[poses.data.into()]),
        }
    }
}

impl Workspace {
    fn skinned(&mut self, gpu: &Gpu, bytes: u64) -> Result<Slice> {
        let kept = self.skinned.take().filter(|buffer| buffer.size() >= bytes);
        let buffer = kept.map_or_else(|| Buffer::new(gpu, "skinned vertices", bytes, Memory::Device), Ok)?;
        Ok(self.skinned.insert(buffer).slice().part(0, bytes))
    }

    fn palette_image(&mut self, gpu: &Gpu, bones: usize) -> Result<&Image> {
        let size = Size::new(4 * TEXTURE_ROW_BONES as u32, bones.div_ceil(TEXTURE_ROW_BONES) as u32);
        let desc = ImageDesc::new(size, Format::R32G32B32A32_SFLOAT, ImageUsage::SAMPLED | ImageUsage::TRANSFER_DST);
        let kept = self.palette_image.take().filter(|image| image.size() == size);
        Ok(self.palette_image.insert(kept.map_or_else(|| Image::new(gpu, "palette texture", desc), Ok)?))
    }
}
