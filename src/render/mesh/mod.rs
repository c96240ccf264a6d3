//! Draws the dancers: skinned once in `prepare`, then drawn by each pass that needs them.

mod pipelines;

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::Vec4;

pub use pipelines::{DATA_FORMATS, Kind};
use pipelines::{Geometry, MATERIAL_BINDING, Pipelines, SHADOW_BINDING, SKIN_BINDING, SURFACE_BINDING};

use super::cache::{Cache, Identity};
use super::figure::{GpuFigure, SurfaceVertex, upload_texture};
use super::frame::rows;
use super::material::{HAS_ALPHA, HAS_CLASSIC_LOOK, Material};
use super::skinning::{Poses, SkinSizes, Skinner, Strategy, Workspace};
use super::targets::StageFormats;
use crate::gpu::{Commands, Cull, Gpu, Image, Resource, Result, Sampler, Sampling, Slice};
use crate::model::{self, SphereMode, Texture};
use crate::snapshot::{Dancer, Figure, Maps, ShatterLook, Snapshot};

/// Where any device can start a uniform binding.
const MATERIAL_STRIDE: usize = 256;

#[derive(Clone, Copy)]
pub enum Pass<'a> {
    /// With outlines. Each pass that draws colour is given the shadow map.
    Surface(Resource<'a>),
    GroundShadow(Resource<'a>),
    Wire(Resource<'a>),
    ShadowMap(u32),
    Data,
}

impl<'a> Pass<'a> {
    fn shadow_map(self) -> Option<Resource<'a>> {
        match self {
            Self::Surface(map) | Self::GroundShadow(map) | Self::Wire(map) => Some(map),
            Self::ShadowMap(_) | Self::Data => None,
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MeshDraw {
    pub world_from_model: [[f32; 4]; 3],
    pub skin_sizes: SkinSizes,
    pub instance: u32,
    pub lift: f32,
    pub peak: f32,
    pub shadow_map: u32,
}

impl MeshDraw {
    fn new(dancer: &Dancer, prepared: &Prepared, pass: Pass) -> Self {
        let (lift, peak) = dancer.shatter.map_or((0.0, 0.0), |shatter| (shatter.lift, shatter.peak));
        Self {
            world_from_model: rows(&dancer.world_from_model).map(Into::into),
            skin_sizes: prepared.poses.sizes,
            instance: prepared.instance as u32,
            lift,
            peak,
            shadow_map: if let Pass::ShadowMap(map) = pass { map } else { 0 },
        }
    }
}

/// One dancer's share of what `prepare` made.
#[derive(Clone)]
struct Prepared {
    poses: Poses,
    instance: usize,
    /// `None` if the vertex stage skins.
    skinned: Option<Slice>,
    surface: Slice,
    /// In `materials`, and on the GPU.
    materials: Range<usize>,
    uniforms: Slice,
}

impl Prepared {
    /// Vertices that were skinned before are drawn alike, whoever skinned them.
    fn strategy(&self) -> Strategy {
        if self.skinned.is_some() { Strategy::Compute } else { self.poses.strategy }
    }
}

pub struct MeshPass {
    strategy: Strategy,
    skinner: Skinner,
    pipelines: Pipelines,
    figures: Cache<Identity<Figure>, (GpuFigure, Workspace)>,
    /// Bound where a material has no texture.
    white: Cache<(), Image>,
    tiled: Sampler,
    clamped: Sampler,
    /// For each of the snapshot's dancers; `None` if it is hidden.
    prepared: Vec<Option<Prepared>>,
    materials: Vec<Material>,
    surface_scratch: Vec<SurfaceVertex>,
}

impl MeshPass {
    pub fn new(gpu: &Gpu, formats: StageFormats, strategy: Strategy) -> Result<Self> {
        Ok(Self {
            strategy: strategy.resolve(gpu.adapter()),
            skinner: Skinner::new(gpu)?,
            pipelines: Pipelines::new(formats),
            figures: Cache::default(),
            white: Cache::default(),
            tiled: Sampler::new(gpu, Sampling::Tiled)?,
            clamped: Sampler::new(gpu, Sampling::Smooth)?,
            prepared: Vec::new(),
            materials: Vec::new(),
            surface_scratch: Vec::new(),
        })
    }

    pub fn set_strategy(&mut self, gpu: &Gpu, strategy: Strategy) {
        self.strategy = strategy.resolve(gpu.adapter());
    }

    /// Uploads what is new, and skins all dancers of each figure together.
    pub fn prepare(&mut self, commands: &mut Commands, snapshot: &Snapshot, shadows_are_on: bool) -> Result<()> {
        self.figures.sweep();
        self.materials.clear();
        self.prepared.clear();
        self.prepared.resize(snapshot.dancers.len(), None);
        self.white.get_or_make((), || upload_texture(commands, "white", &Texture::from_fn(1, 1, |_, _| Vec4::ONE)))?;
        commands.pass(c"skinning", |commands| {
            for (index, dancer) in snapshot.dancers.iter().enumerate() {
                if dancer.visible && self.prepared[index].is_none() && !dancer.figure.model.indices.is_empty() {
                    self.prepare_figure(commands, snapshot, &dancer.figure, shadows_are_on)?;
                }
            }
            Ok(())
        })
    }

    fn prepare_figure(
        &mut self,
        commands: &mut Commands,
        snapshot: &Snapshot,
        figure: &Arc<Figure>,
        shadows_are_on: bool,
    ) -> Result<()> {
        let upload = || Ok((GpuFigure::new(commands, figure)?, Workspace::default()));
        let (copy, workspace) = self.figures.get_or_make(Identity::of(figure), upload)?;
        let dancers = snapshot
            .dancers
            .iter()
            .enumerate()
            .filter(|(_, dancer)| dancer.visible && Arc::ptr_eq(&dancer.figure, figure));
        // Shatter without a geometry stage pulls whole triangles, which must have been skinned before.
        let pulls =
            !commands.gpu().adapter().geometry_shader && dancers.clone().any(|(_, dancer)| dancer.shatter.is_some());
        let strategy = if pulls && self.strategy.skins_in_vertex_stage() { Strategy::Compute } else { self.strategy };
        let deformations = dancers.clone().map(|(_, dancer)| &dancer.deformation);
        let poses = self.skinner.upload(commands, (figure, &copy.skin, workspace), strategy, deformations)?;
        let skinned = (!strategy.skins_in_vertex_stage())
            .then(|| self.skinner.skin(commands, (&copy.skin, workspace), &poses))
            .transpose()?;

        for (instance, (index, dancer)) in dancers.enumerate() {
            let first = self.materials.len();
            self.materials.extend(dancer.shadings.iter().enumerate().map(|(material, shading)| {
                let mut uniform = Material::new(figure, material, shading, &snapshot.light, shadows_are_on);
                uniform.id = (index as u32 + 1) << 16 | (material as u32 + 1);
                if dancer.shatter.is_some_and(|shatter| shatter.look == ShatterLook::Classic) {
                    uniform.features = HAS_CLASSIC_LOOK | uniform.features & HAS_ALPHA;
                }
                uniform
            }));
            let (uniforms, room) = commands.reserve::<u8>(dancer.shadings.len() * MATERIAL_STRIDE)?;
            for (material, room) in self.materials[first..].iter().zip(room.chunks_mut(MATERIAL_STRIDE)) {
                room[..size_of::<Material>()].copy_from_slice(bytemuck::bytes_of(material));
            }
            self.prepared[index] = Some(Prepared {
                poses,
                instance,
                skinned: skinned.map(|all| all.nth(instance, copy.skin.instance_bytes())),
                surface: copy.surface(commands, figure, &dancer.uv_offsets, &mut self.surface_scratch)?,
                materials: first..self.materials.len(),
                uniforms,
            });
        }
        Ok(())
    }

    /// Draws the dancers that `wanted` picks, each material in the file's order.
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        snapshot: &Snapshot,
        frame: Slice,
        pass: Pass,
        wanted: impl Fn(&Dancer) -> bool,
    ) -> Result<()> {
        for (index, dancer) in snapshot.dancers.iter().enumerate().filter(|(_, dancer)| wanted(dancer)) {
            match self.prepared[index].clone() {
                Some(prepared) if dancer.shatter.is_some() => {
                    commands.pass(c"shatter", |commands| self.draw_dancer(commands, dancer, &prepared, frame, pass))?
                }
                Some(prepared) => self.draw_dancer(commands, dancer, &prepared, frame, pass)?,
                None => {}
            }
        }
        Ok(())
    }

    fn draw_dancer(
        &mut self,
        commands: &mut Commands,
        dancer: &Dancer,
        prepared: &Prepared,
        frame: Slice,
        pass: Pass,
    ) -> Result<()> {
        let (Some((copy, workspace)), Some(white)) = (self.figures.get(&dancer.figure), self.white.first()) else {
            return Ok(());
        };
        let geometry = match dancer.shatter {
            None => Geometry::Plain(prepared.strategy()),
            Some(_) if commands.gpu().adapter().geometry_shader => Geometry::Shattered(prepared.strategy()),
            Some(_) => Geometry::Pulled,
        };
        // Binding needs a pipeline, and what is bound outlasts it, since all of them have one layout.
        let mut is_bound = false;
        let materials = dancer.figure.model.materials.iter().zip(&self.materials[prepared.materials.clone()]);
        let shown = materials.enumerate().filter(|(_, (m, uniform))| uniform.is_visible() && !m.indices.is_empty());
        for (index, (material, uniform)) in shown {
            for (nth, (kind, cull)) in draws(pass, material, uniform, dancer.shatter.is_some()).enumerate() {
                commands.use_pipeline(self.pipelines.get(commands.gpu(), kind, geometry, uniform)?);
                if !std::mem::replace(&mut is_bound, true) {
                    commands.push(&MeshDraw::new(dancer, prepared, pass));
                    commands.bind(0, &[frame.into()]);
                    pass.shadow_map().into_iter().for_each(|map| commands.bind(SHADOW_BINDING, &[map]));
                    self.bind_geometry(commands, (copy, workspace), prepared, geometry);
                }
                if nth == 0 {
                    let image = |texture: Option<usize>| texture.map_or(white, |texture| &copy.textures[texture]);
                    let uniform = prepared.uniforms.nth(index, MATERIAL_STRIDE as u64);
                    self.bind_material(commands, uniform, &dancer.figure.maps[index], image);
                }
                commands.set_cull(cull);
                match geometry {
                    Geometry::Pulled => commands.draw(3 * material.indices.start..3 * material.indices.end),
                    _ => commands.draw_indexed(material.indices.clone(), 0),
                }
            }
        }
        Ok(())
    }

    fn bind_geometry(
        &self,
        commands: &mut Commands,
        (copy, workspace): (&GpuFigure, &Workspace),
        prepared: &Prepared,
        geometry: Geometry,
    ) {
        commands.bind_indices(copy.indices.slice());
        match prepared.skinned {
            Some(skinned) if geometry == Geometry::Pulled => {
                commands.bind(SURFACE_BINDING, &[prepared.surface.into(), skinned.into(), (&copy.indices).into()])
            }
            Some(skinned) => commands.bind_vertices([skinned, prepared.surface]),
            None => {
                commands.bind(SURFACE_BINDING, &[prepared.surface.into()]);
                self.skinner.bind(commands, SKIN_BINDING, (&copy.skin, workspace), &prepared.poses, prepared.instance);
            }
        }
    }

    fn bind_material<'a>(
        &self,
        commands: &mut Commands,
        uniform: Slice,
        maps: &Maps,
        image: impl Fn(Option<usize>) -> &'a Image,
    ) {
        let (sphere, mode) = maps.sphere.unzip();
        let sphere_sampler = if mode == Some(SphereMode::SubTexture) { &self.tiled } else { &self.clamped };
        let resources = [
            uniform.into(),
            Resource::Texture(image(maps.texture), &self.tiled),
            Resource::Texture(image(sphere), sphere_sampler),
            Resource::Texture(image(maps.toon), &self.clamped),
        ];
        commands.bind(MATERIAL_BINDING, &resources);
    }
}

/// What `pass` draws of one material. As in MMD, an outline comes straight after its surface.
fn draws(
    pass: Pass,
    material: &model::Material,
    uniform: &Material,
    is_shattered: bool,
) -> impl Iterator<Item = (Kind, Cull)> {
    // A shard is open at the back, and its outline would show as a black blot.
    let cull = if material.two_sided || is_shattered { Cull::NONE } else { Cull::BACK };
    let has_outline = material.outline && uniform.has_visible_edge() && !is_shattered;
    let (first, second) = match pass {
        Pass::Surface(_) => (Some((Kind::Surface, cull)), has_outline.then_some((Kind::Outline, Cull::FRONT))),
        Pass::GroundShadow(_) => (material.ground_shadow.then_some((Kind::GroundShadow, Cull::NONE)), None),
        Pass::ShadowMap(_) => (material.casts_shadow.then_some((Kind::ShadowMap, cull)), None),
        Pass::Data => (Some((Kind::Data, cull)), None),
        Pass::Wire(_) => (Some((Kind::Wire, cull)), None),
    };
    first.into_iter().chain(second)
}
