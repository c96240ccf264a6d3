//! A material as `shaders/include/toon.glsl` reads it.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use crate::model::{Light, Shading, SphereMode};
use crate::snapshot::Figure;

pub const HAS_TEXTURE: u32 = 1;
const HAS_SPHERE_MULTIPLY: u32 = 2;
const HAS_SPHERE_ADD: u32 = 4;
const HAS_SUB_TEXTURE: u32 = 8;
const HAS_TOON: u32 = 16;
const HAS_SHADOW: u32 = 32;
const HAS_SPECULAR: u32 = 64;
const HAS_TINT: u32 = 128;
pub const HAS_ALPHA: u32 = 256;
pub const HAS_CLASSIC_LOOK: u32 = 512;
const HAS_DIFFUSE: u32 = 1024;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Material {
    pub lit: Vec4,
    pub specular: Vec4,
    pub edge: Vec4,
    pub shade: Vec3,
    pub edge_size: f32,
    pub tint_multiply: [Vec4; 3],
    pub tint_add: [Vec4; 3],
    pub features: u32,
    pub id: u32,
    pub layers: u32,
    pub padding: u32,
}

impl Material {
    pub fn new(figure: &Figure, index: usize, shading: &Shading, light: &Light, shadows_are_on: bool) -> Self {
        let (maps, colours) = (&figure.maps[index], &shading.colours);
        let (material, diffuse) = (&figure.model.materials[index], colours.diffuse.truncate());
        // An accessory gets less of the light's colour, and white light by its normal instead.
        let dimming = if material.is_accessory { 0.3 } else { 0.0 };
        let lit = (diffuse * (light.colour - dimming) + colours.ambient)
            .extend(colours.diffuse.w)
            .clamp(Vec4::ZERO, Vec4::ONE);
        let specular = colours.specular * light.colour.extend(1.0);
        let has_specular = specular.w > 0.0 && specular.truncate() != Vec3::ZERO;
        let is_shadowed = shadows_are_on && material.receives_shadow;
        let sphere = maps.sphere.map(|(_, mode)| mode);
        let features = [
            (HAS_TEXTURE, maps.texture.is_some()),
            (HAS_SPHERE_MULTIPLY, sphere == Some(SphereMode::Multiply)),
            (HAS_SPHERE_ADD, sphere == Some(SphereMode::Add)),
            (HAS_SUB_TEXTURE, sphere == Some(SphereMode::SubTexture)),
            (HAS_TOON, maps.toon.is_some() && !is_shadowed),
            // With no ramp, shade is as light as the rest, and only a highlight can tell.
            (HAS_SHADOW, is_shadowed && (maps.toon.is_some() || has_specular || material.is_accessory)),
            (HAS_DIFFUSE, material.is_accessory),
            (HAS_SPECULAR, has_specular),
            (HAS_TINT, shading.is_tinted()),
            (HAS_ALPHA, maps.has_alpha || lit.w < 1.0),
        ];
        let toon_shade = maps.toon.map_or(Vec3::ONE, |toon| figure.textures[toon].shade_colour());
        Self {
            lit,
            specular,
            edge: colours.edge,
            shade: if material.is_accessory { diffuse } else { toon_shade },
            edge_size: colours.edge_size,
            tint_multiply: shading.tint_multiply,
            tint_add: shading.tint_add,
            features: features.into_iter().filter(|(_, has)| *has).map(|(bit, _)| bit).sum(),
            ..Self::zeroed()
        }
    }

    /// MMD skips a material that a morph has faded out, with its outline and its shadows.
    pub fn is_visible(&self) -> bool {
        self.lit.w > 0.0
    }

    pub fn has_visible_edge(&self) -> bool {
        self.edge_size > 0.0 && self.edge.w >= 1.0 / 255.0
    }
}
