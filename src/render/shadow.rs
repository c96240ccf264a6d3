//! The self shadow: depth as the light sees it, in a near map around the dancers and a far one over the stage.

use glam::camera::lh::proj::directx::orthographic;
use glam::{Affine3A, Mat4, Quat, Vec3, Vec3A, Vec3Swizzles};

use super::cache::Cache;
use super::eraser::Eraser;
use super::frame::toward_light;
use super::shaders;
use crate::gpu::{
    Area, Attachments, Barrier, Commands, Format, Gpu, GraphicsDesc, Image, ImageDesc, ImageUsage, Load, Resource,
    Result, Sampler, Sampling, Size, Use,
};
use crate::model::Bounds;
use crate::snapshot::Snapshot;

pub const FORMAT: Format = Format::D32_SFLOAT;
const SIDE: u32 = 2048;

/// Where the maps lie in one frame.
#[derive(Default)]
pub struct Fit {
    pub shadow_from_world: [Mat4; 2],
    /// 0 for a map that is not in use.
    pub texel: [f32; 2],
}

impl Fit {
    pub fn new(snapshot: &Snapshot) -> Self {
        let mut fit = Self::default();
        let light_from_world = Affine3A::from_quat(Quat::from_rotation_arc(-toward_light(&snapshot.light), Vec3::Z));
        let bounds_of = |scenery: bool| -> Bounds {
            let shown = snapshot.dancers.iter().filter(|dancer| dancer.visible && dancer.is_scenery == scenery);
            let margin =
                |dancer: &crate::snapshot::Dancer| 0.5 + dancer.shatter.map_or(0.0, |s| s.lift.abs().max(s.peak.abs()));
            shown.map(|dancer| dancer.bounds.grown(margin(dancer)).transformed(&light_from_world)).collect()
        };
        let (dancers, scenery) = (bounds_of(false), bounds_of(true));
        let all = dancers.union(scenery);
        let reach = Bounds::around(
            light_from_world.transform_point3a(snapshot.camera.target.into()),
            Vec3A::splat(snapshot.self_shadow.reach),
        );
        let stage = Bounds { min: scenery.min.max(reach.min).with_z(0.0), max: scenery.max.min(reach.max).with_z(0.0) };
        let covered = [dancers, stage].into_iter().filter(|bounds| snapshot.self_shadow.enabled && !bounds.is_empty());
        for (map, bounds) in covered.enumerate() {
            // Sizes come in steps and the centre moves by whole texels, or every shadow's edge would shimmer.
            let radius = ((bounds.half_size().xy().max_element() * 1.02).log2() * 2.0).ceil().exp2().sqrt();
            let texel = 2.0 * radius / SIDE as f32;
            let centre = (bounds.centre().xy() / texel).round() * texel;
            let (low, high) = (centre - radius, centre + radius);
            // Mirrored in Y like the camera's projection, so that front faces stay front faces.
            fit.shadow_from_world[map] =
                orthographic(low.x, high.x, high.y, low.y, all.max.z, all.min.z) * light_from_world;
            fit.texel[map] = texel;
        }
        fit
    }

    pub fn is_on(&self) -> bool {
        self.texel[0] > 0.0
    }
}

pub struct ShadowMap {
    /// By how many maps lie side by side in it. With none it is one texel, only to have something to bind.
    maps: Cache<u32, (Image, Option<Eraser>)>,
    sampler: Sampler,
}

impl ShadowMap {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { maps: Cache::default(), sampler: Sampler::new(gpu, Sampling::Shadow)? })
    }

    /// Calls `draw` for each map in use, and returns what shading binds.
    pub fn record(
        &mut self,
        commands: &mut Commands,
        fit: &Fit,
        mut draw: impl FnMut(&mut Commands, u32) -> Result<()>,
    ) -> Result<Resource<'_>> {
        let (gpu, maps) = (commands.gpu(), fit.texel.iter().filter(|&&texel| texel > 0.0).count() as u32);
        let (image, eraser) = self.maps.get_or_make(maps, || {
            let (size, usage) = (
                if maps == 0 { Size::ONE } else { Size::new(maps * SIDE, SIDE) },
                ImageUsage::DEPTH_STENCIL_ATTACHMENT | ImageUsage::SAMPLED,
            );
            let eraser = || {
                Eraser::new(
                    gpu,
                    size,
                    &shaders::SHADOW_TILES_COMP,
                    GraphicsDesc { depth_format: FORMAT, ..GraphicsDesc::default() },
                )
            };
            Ok((
                Image::new(gpu, "shadow maps", ImageDesc::new(size, FORMAT, usage))?,
                (maps > 0).then(eraser).transpose()?,
            ))
        })?;
        let Some(eraser) = eraser else {
            commands.barrier(&[Barrier::image(image, Use::AnyRead, Use::AnyRead).discarding()]);
            return Ok(Resource::Texture(image, &self.sampler));
        };
        commands.pass(c"shadow map", |commands| {
            let load = eraser.begin();
            commands.barrier(&[Barrier::image(image, Use::AnyRead, Use::DepthTarget).for_load(load)]);
            commands.render(Attachments { colour: None, depth: Some(image), load }, |commands| {
                if load == Load::Keep {
                    eraser.erase(commands);
                }
                (0..maps).try_for_each(|map| {
                    let area = Area { origin: Size::new(map * SIDE, 0), size: Size::splat(SIDE) };
                    commands.set_viewport(area);
                    commands.set_scissor(area);
                    draw(commands, map)
                })
            })?;
            commands.barrier(&[Barrier::image(image, Use::DepthTarget, Use::AnyRead)]);
            // A software driver clears faster than it scans.
            if !gpu.adapter().is_software() {
                eraser.scan(commands, image, |_| {});
            }
            Ok(Resource::Texture(image, &self.sampler))
        })
    }
}
