use glam::{Vec3, Vec4};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Material {
    pub name: String,
    /// The model's indices that this material draws.
    pub indices: std::ops::Range<u32>,
    pub colours: MaterialColours,
    /// An index into the model's `textures`, like those below.
    pub texture: Option<usize>,
    pub sphere: Option<(usize, SphereMode)>,
    pub toon: Option<Toon>,
    /// Lit smoothly by its normals and with no toon ramp, as MMD lights X files.
    pub is_accessory: bool,
    pub two_sided: bool,
    pub outline: bool,
    pub ground_shadow: bool,
    pub casts_shadow: bool,
    pub receives_shadow: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SphereMode {
    Multiply,
    Add,
    /// Multiplies, read at the vertex's `sub_uv` instead of by its normal.
    SubTexture,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Toon {
    Texture(usize),
    /// One of the ten stock ramps, from 0.
    Shared(usize),
}

/// The numbers of a material that morphs can change. Colours are gamma values, as stored.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MaterialColours {
    pub diffuse: Vec4,
    /// `w` is the power.
    pub specular: Vec4,
    pub ambient: Vec3,
    pub edge: Vec4,
    pub edge_size: f32,
}

impl MaterialColours {
    pub fn splat(value: f32) -> Self {
        let all = Vec4::splat(value);
        Self { diffuse: all, specular: all, ambient: all.truncate(), edge: all, edge_size: value }
    }

    /// Combines each number with its counterpart.
    pub fn zip(&self, other: &Self, combine: impl Fn(Vec4, Vec4) -> Vec4) -> Self {
        let rest = combine(self.ambient.extend(self.edge_size), other.ambient.extend(other.edge_size));
        Self {
            diffuse: combine(self.diffuse, other.diffuse),
            specular: combine(self.specular, other.specular),
            ambient: rest.truncate(),
            edge: combine(self.edge, other.edge),
            edge_size: rest.w,
        }
    }
}

/// A material's numbers after morphing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shading {
    pub colours: MaterialColours,
    /// For the texture, the sphere map and the toon ramp.
    pub tint_multiply: [Vec4; 3],
    pub tint_add: [Vec4; 3],
}

impl Shading {
    pub fn untinted(colours: MaterialColours) -> Self {
        Self { colours, tint_multiply: [Vec4::ONE; 3], tint_add: [Vec4::ZERO; 3] }
    }

    pub fn is_tinted(&self) -> bool {
        self.tint_multiply != [Vec4::ONE; 3] || self.tint_add != [Vec4::ZERO; 3]
    }
}

/// RGBA8 pixels with straight alpha, top row first. Never empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texture {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<u8>,
}

impl Texture {
    pub fn from_fn(width: u32, height: u32, colour: impl Fn(u32, u32) -> Vec4) -> Self {
        let pixels = (0..width * height)
            .flat_map(|i| (colour(i % width, i / width) * 255.0).round().to_array().map(|channel| channel as u8));
        Self { width, height, pixels: pixels.collect() }
    }

    pub fn is_opaque(&self) -> bool {
        self.pixels.as_chunks::<4>().0.iter().fold(255, |lowest, pixel| lowest & pixel[3]) == 255
    }

    /// The bottom left pixel, which in a toon ramp is the colour of shade.
    pub fn shade_colour(&self) -> Vec3 {
        let pixel = &self.pixels[((self.height - 1) * self.width * 4) as usize..];
        Vec3::new(pixel[0].into(), pixel[1].into(), pixel[2].into()) / 255.0
    }
}
