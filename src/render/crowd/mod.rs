//! Crowds. The CPU's part of a frame does not depend on their size.
//!
//! `crowd_pose.comp` culls each dancer, picks its detail level and path, and blends its palette. Far dancers then go
//! through `crowd_raster.comp` into a visibility buffer, which `crowd_shade.comp` colours and `crowd_merge.frag` puts
//! on the stage. Near ones, and all on the hardware path, are drawn by `crowd.vert` and `crowd.frag`.

mod resources;

use bytemuck::{Pod, Zeroable};

pub use resources::Bucket;
use resources::{GpuCrowd, GpuTroupe};

use super::cache::{Cache, Identity};
use super::mesh::Kind;
use super::shaders;
use super::skinning::SkinSizes;
use super::targets::StageFormats;
use crate::gpu::{
    Barrier, Binding, Blend, Buffer, Commands, Cull, Depth, Error, Gpu, GraphicsDesc, Memory, Pipeline, Resource,
    Result, Sampler, Sampling, Shader, Size, Slice, Use,
};
use crate::snapshot::{Crowd, CrowdRaster, LEVELS, MESHLET_LANES, Snapshot, Troupe};

/// A detail level is used once it is off by less than this many pixels, which no one sees pop.
const ERROR_PIXELS: f32 = 0.35;
/// A thread takes a triangle sample by sample, so a dancer with a longer edge than this goes to the hardware.
const EDGE_PIXELS: f32 = 64.0;
/// `FIRST_OUTLINE` in `shaders/include/visibility.glsl`.
const MOST_TRIANGLES: u32 = 0xfe000;
const BUCKET_BYTES: u64 = size_of::<Bucket>() as u64;

const POSE_BINDINGS: [Binding; 8] = storage_but(&[(0, Binding::Uniform)]);
const BINDINGS: [Binding; 17] = storage_but(&[(0, Binding::Uniform), (1, Binding::Texture), (3, Binding::Texture)]);

const fn storage_but<const N: usize>(others: &[(usize, Binding)]) -> [Binding; N] {
    let (mut bindings, mut rest) = ([Binding::Storage; N], others);
    while let [(number, binding), later @ ..] = rest {
        (bindings[*number], rest) = (*binding, later);
    }
    bindings
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct CrowdPose {
    pub sizes: SkinSizes,
    pub dancers: u32,
    pub bones: u32,
    pub samples: u32,
    pub frame: f32,
    pub motion_frames: f32,
    pub error_pixels: f32,
    pub edge_pixels: f32,
    pub casts_shadows: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct CrowdDraw {
    pub sizes: SkinSizes,
    pub dancers: u32,
    pub first_dancer: u32,
    pub level: u32,
    pub first_meshlet: u32,
    pub casts_shadows: u32,
    pub error: f32,
}

/// The frame's uniforms and the shadow map.
type Shared<'a> = [Resource<'a>; 2];

pub struct CrowdPass {
    formats: StageFormats,
    store: Store,
    /// By shader and the kinds of vertex that it must know.
    kernels: Cache<(&'static str, u32), Pipeline>,
    /// `None` merges.
    draws: Cache<Option<Kind>, Pipeline>,
    /// The visibility buffer, and each sample's colour.
    samples: Cache<Size, [Buffer; 2]>,
    is_rasterising: bool,
}

/// The GPU's copies of the crowds.
struct Store {
    troupes: Cache<Identity<Troupe>, GpuTroupe>,
    crowds: Cache<Identity<Crowd>, GpuCrowd>,
    /// For each of the frame's crowds: its materials, and whether compute rasterises it.
    prepared: Vec<(Slice, bool)>,
    sampler: Sampler,
}

/// One crowd in one frame.
struct Part<'a> {
    crowd: &'a Crowd,
    troupe: &'a GpuTroupe,
    copy: &'a GpuCrowd,
    materials: Slice,
    is_rasterised: bool,
    constants: CrowdDraw,
    sampler: &'a Sampler,
}

impl Store {
    fn parts<'a>(&'a self, snapshot: &'a Snapshot) -> impl Iterator<Item = Part<'a>> {
        snapshot.crowds.iter().zip(&self.prepared).scan(0, |first_dancer, (crowd, &(materials, is_rasterised))| {
            let (troupe, copy, dancers) =
                (self.troupes.get(&crowd.troupe)?, self.crowds.get(crowd)?, crowd.members.len() as u32);
            let sizes = SkinSizes { morph_stride: crowd.troupe.morph_stride as u32, ..troupe.skin.sizes };
            let first_dancer = std::mem::replace(first_dancer, *first_dancer + dancers);
            let constants = CrowdDraw {
                sizes,
                dancers,
                first_dancer,
                level: 0,
                error: 0.0,
                first_meshlet: 0,
                casts_shadows: snapshot.has_ground_shadow().into(),
            };
            Some(Part { crowd, troupe, copy, materials, is_rasterised, constants, sampler: &self.sampler })
        })
    }
}

impl Part<'_> {
    /// The bindings of `shaders/include/crowd.glsl`.
    fn bind(&self, commands: &mut Commands, [frame, shadow_map]: Shared) {
        let (troupe, copy) = (self.troupe, self.copy);
        let textures = Resource::Texture(&troupe.textures, self.sampler);
        commands.bind(
            0,
            &[
                frame,
                shadow_map,
                self.materials.into(),
                textures,
                (&copy.members).into(),
                (&troupe.vertices).into(),
                (&copy.lists).into(),
            ],
        );
        troupe.skin.bind(commands, 7, copy.morphs.slice());
        commands.bind(13, &[(&copy.palettes).into()]);
    }

    /// Calls `each` with the bucket of every level that can be in use, after setting the constants for it.
    fn for_levels(&self, commands: &mut Commands, each: impl Fn(&mut Commands, Slice)) {
        for (index, level) in
            self.crowd.troupe.mesh.levels.iter().enumerate().take(if self.crowd.has_levels { LEVELS } else { 1 })
        {
            commands.push(&CrowdDraw {
                level: index as u32,
                first_meshlet: level.meshlets.start,
                error: level.error,
                ..self.constants
            });
            each(commands, self.copy.buckets.slice().nth(index, BUCKET_BYTES));
        }
    }
}

impl CrowdPass {
    pub fn new(gpu: &Gpu, formats: StageFormats) -> Result<Self> {
        let store = Store {
            troupes: Cache::default(),
            crowds: Cache::default(),
            prepared: Vec::new(),
            sampler: Sampler::new(gpu, Sampling::Tiled)?,
        };
        Ok(Self {
            formats,
            store,
            kernels: Cache::default(),
            draws: Cache::default(),
            samples: Cache::default(),
            is_rasterising: false,
        })
    }

    /// Whether compute rasterises `crowd`. It fails if that was asked for and cannot be.
    fn rasterises(&self, gpu: &Gpu, crowd: &Crowd, size: Size) -> Result<bool> {
        let (adapter, samples) = (gpu.adapter(), self.formats.samples);
        let obstacles = [
            (samples > 8, "it goes up to 8x MSAA"),
            (
                8 * u64::from(samples) * size.as_u64vec2().element_product()
                    > adapter.limits.max_storage_buffer_range.into(),
                "the frame has too many samples for this device",
            ),
            (crowd.troupe.mesh.meshlets() * MESHLET_LANES as u32 > MOST_TRIANGLES, "the model has too many triangles"),
        ];
        let obstacle = obstacles.into_iter().find_map(|(is_there, obstacle)| is_there.then_some(obstacle));
        match (crowd.raster, obstacle) {
            _ if !adapter.atomics_64 || !adapter.sample_shading => Ok(false),
            (CrowdRaster::Compute, Some(obstacle)) => {
                Err(Error::Unsupported(format!("the compute path cannot draw this crowd: {obstacle}")))
            }
            (CrowdRaster::Auto, None) => Ok(!adapter.is_software()),
            (raster, _) => Ok(raster == CrowdRaster::Compute),
        }
    }

    /// All that comes before the stage is drawn.
    pub fn prepare(&mut self, commands: &mut Commands, snapshot: &Snapshot, size: Size, shared: Shared) -> Result<()> {
        self.store.crowds.sweep();
        self.store.troupes.sweep();
        self.store.prepared.clear();
        if snapshot.crowds.is_empty() {
            return Ok(());
        }
        resources::check_memory(commands.gpu().adapter(), &snapshot.crowds)?;
        for crowd in &snapshot.crowds {
            let is_rasterised = self.rasterises(commands.gpu(), crowd, size)?;
            self.store.troupes.get_or_make(Identity::of(&crowd.troupe), || GpuTroupe::new(commands, &crowd.troupe))?;
            self.store.crowds.get_or_make(Identity::of(crowd), || GpuCrowd::new(commands, crowd))?;
            self.store.prepared.push((resources::materials(commands, &crowd.troupe, &snapshot.light)?, is_rasterised));
        }
        self.is_rasterising = self.store.prepared.iter().any(|&(_, is_rasterised)| is_rasterised);
        commands.pass(c"crowd pose", |commands| self.pose(commands, snapshot, shared[0]))?;
        if self.is_rasterising { self.rasterise(commands, snapshot, size, shared) } else { Ok(()) }
    }

    fn pose(&mut self, commands: &mut Commands, snapshot: &Snapshot, frame: Resource) -> Result<()> {
        // The frame before may still be drawing from the buckets, the lists and the palettes.
        commands.barrier(&[
            Barrier::buffers(Use::AnyRead, Use::TransferWrite),
            Barrier::buffers(Use::AnyRead, Use::ComputeWrite),
        ]);
        for Part { troupe, copy, .. } in self.store.parts(snapshot) {
            commands.copy_buffer(troupe.empty_buckets.slice(), copy.buckets.slice());
        }
        commands.barrier(&[Barrier::buffers(Use::TransferWrite, Use::ComputeWrite)]);
        let shader = &shaders::CROWD_POSE_COMP;
        commands.use_pipeline(
            self.kernels
                .get_or_make((shader.name, 0), || Pipeline::compute(commands.gpu(), shader, &POSE_BINDINGS, &[]))?,
        );
        for Part { crowd, troupe, copy, is_rasterised, constants, .. } in self.store.parts(snapshot) {
            let motion_frames = crowd.troupe.motion_frames.max(1);
            commands.bind(0, &[frame]);
            commands.bind(
                1,
                &[
                    &copy.members,
                    &troupe.bones,
                    &troupe.morphs,
                    &copy.buckets,
                    &copy.lists,
                    &copy.palettes,
                    &copy.morphs,
                ]
                .map(Into::into),
            );
            commands.push(&CrowdPose {
                sizes: constants.sizes,
                dancers: constants.dancers,
                bones: crowd.troupe.figure.skin.palette_size() as u32,
                samples: crowd.troupe.samples as u32,
                frame: (snapshot.frame % f64::from(motion_frames)) as f32,
                motion_frames: motion_frames as f32,
                error_pixels: if crowd.has_levels { ERROR_PIXELS } else { 0.0 },
                edge_pixels: if is_rasterised { EDGE_PIXELS } else { 0.0 },
                casts_shadows: constants.casts_shadows,
            });
            commands.dispatch(constants.dancers.min(256), constants.dancers.div_ceil(256));
        }
        commands.barrier(&[Barrier::buffers(Use::ComputeWrite, Use::AnyRead)]);
        Ok(())
    }

    fn rasterise(&mut self, commands: &mut Commands, snapshot: &Snapshot, size: Size, shared: Shared) -> Result<()> {
        let (gpu, samples) = (commands.gpu(), self.formats.samples);
        let buffer = |name, bytes_each: u64| {
            Buffer::new(
                gpu,
                name,
                bytes_each * u64::from(samples) * size.as_u64vec2().element_product(),
                Memory::Device,
            )
        };
        let [visibility, colours] =
            &*self.samples.only(size, || Ok([buffer("crowd visibility", 8)?, buffer("crowd colours", 4)?]))?;
        let mut for_parts = |commands: &mut Commands, shader: &'static Shader, each: &dyn Fn(&mut Commands, &Part)| {
            self.store.parts(snapshot).filter(|part| part.is_rasterised).try_for_each(|part| {
                let kinds = part.troupe.skin.kinds;
                commands.use_pipeline(self.kernels.get_or_make((shader.name, kinds), || {
                    Pipeline::compute(gpu, shader, &BINDINGS, &[samples, kinds])
                })?);
                part.bind(commands, shared);
                commands.bind(14, &[(&part.troupe.lanes).into(), visibility.into()]);
                each(commands, &part);
                Ok::<_, Error>(())
            })
        };
        commands.pass(c"crowd raster", |commands| {
            commands.fill_buffer(visibility.slice(), 0);
            commands.barrier(&[Barrier::buffers(Use::TransferWrite, Use::ComputeWrite)]);
            for_parts(commands, &shaders::CROWD_RASTER_COMP, &|commands, part| {
                commands.bind(16, &[(&part.copy.buckets).into()]);
                part.for_levels(commands, |commands, bucket| {
                    commands.dispatch_indirect(bucket.part(std::mem::offset_of!(Bucket, meshlets) as u64, 12));
                    commands.barrier(&[Barrier::buffers(Use::ComputeWrite, Use::ComputeWrite)]);
                });
            })
        })?;
        commands.pass(c"crowd shade", |commands| {
            for_parts(commands, &shaders::CROWD_SHADE_COMP, &|commands, part| {
                commands.bind(16, &[colours.into()]);
                commands.push(&part.constants);
                commands.dispatch(size.x.div_ceil(16), (size.y * samples).div_ceil(8));
                commands.barrier(&[Barrier::buffers(Use::ComputeWrite, Use::ComputeWrite)]);
            })
        })?;
        commands.barrier(&[Barrier::buffers(Use::ComputeWrite, Use::FragmentRead)]);
        Ok(())
    }

    /// On the stage: after the scenery, and before any other ground shadow, whose stencil it shares.
    pub fn draw(&mut self, commands: &mut Commands, snapshot: &Snapshot, shared: Shared) -> Result<()> {
        let (gpu, formats) = (commands.gpu(), self.formats);
        if snapshot.crowds.is_empty() {
            return Ok(());
        }
        if let Some([visibility, colours]) = self.samples.first().filter(|_| self.is_rasterising) {
            let desc = GraphicsDesc {
                shaders: &[&shaders::FULLSCREEN_VERT, &shaders::CROWD_MERGE_FRAG],
                constants: &[formats.samples],
                bindings: &[Binding::Uniform, Binding::Storage, Binding::Storage],
                blend: Blend::Over,
                depth: Depth::TestAndWriteOnce,
                ..formats.desc()
            };
            commands.use_pipeline(self.draws.get_or_make(None, || Pipeline::graphics(gpu, &desc))?);
            commands.pass(c"crowd merge", |commands| {
                commands.set_cull(Cull::NONE);
                commands.bind(0, &[shared[0], visibility.into(), colours.into()]);
                commands.draw(0..3);
            });
        }
        let passes = [
            (Kind::Surface, Cull::NONE, Blend::Replace, Depth::TestAndWrite),
            (Kind::Outline, Cull::FRONT, Blend::Replace, Depth::TestAndWrite),
            (Kind::GroundShadow, Cull::NONE, Blend::Over, Depth::TestOnce),
        ];
        commands.pass(c"crowd draw", |commands| {
            for (kind, cull, blend, depth) in passes.into_iter().take(2 + usize::from(snapshot.has_ground_shadow())) {
                let (shaders, constants) = (&[&shaders::CROWD_VERT, &shaders::CROWD_FRAG], &[kind as u32]);
                let desc = GraphicsDesc { shaders, constants, bindings: &BINDINGS, blend, depth, ..formats.desc() };
                commands.use_pipeline(self.draws.get_or_make(Some(kind), || Pipeline::graphics(gpu, &desc))?);
                commands.set_cull(cull);
                for part in self.store.parts(snapshot) {
                    part.bind(commands, shared);
                    commands.bind_indices(part.troupe.indices.slice());
                    part.for_levels(commands, |commands, bucket| commands.draw_indexed_indirect(bucket));
                }
            }
            Ok(())
        })
    }

    pub fn copy_buckets(&self, commands: &mut Commands, snapshot: &Snapshot, output: Slice) {
        for (index, part) in self.store.parts(snapshot).enumerate() {
            commands.copy_buffer(part.copy.buckets.slice(), output.nth(index, LEVELS as u64 * BUCKET_BYTES));
        }
        commands.barrier(&[Barrier::buffers(Use::TransferWrite, Use::HostRead)]);
    }
}
