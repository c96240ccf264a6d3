//! What a crowd keeps on the GPU. It grows with dancers times bones, never dancers times vertices.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use image::{ImageBuffer, Rgba, imageops};
use rayon::prelude::*;

use crate::gpu::{
    Adapter, Barrier, Buffer, Commands, Error, Image, ImageDesc, ImageUsage, Memory, Result, Size, Slice, Use,
};
use crate::model::{Light, Texture};
use crate::render::COLOUR;
use crate::render::material::Material;
use crate::render::skinning::GpuSkin;
use crate::skin::{ActiveMorph, SkinBone};
use crate::snapshot::{Crowd, LEVELS, Troupe};

/// A material names each of its textures in 8 bits, and every device has this many layers.
const MOST_LAYERS: usize = 256;

/// One detail level of one crowd. See `shaders/include/crowd_types.glsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Bucket {
    pub index_count: u32,
    /// By the hardware.
    pub drawn_dancers: u32,
    pub first_index: u32,
    pub base_vertex: u32,
    pub first_instance: u32,
    pub meshlets: u32,
    pub groups: u32,
    pub one: u32,
    /// In compute.
    pub rasterised_dancers: u32,
    pub error: f32,
    pub longest_edge: f32,
}

pub struct GpuTroupe {
    pub skin: GpuSkin,
    pub vertices: Buffer,
    pub indices: Buffer,
    pub lanes: Buffer,
    pub bones: Buffer,
    pub morphs: Buffer,
    /// What each frame's buckets start from.
    pub empty_buckets: Buffer,
    pub textures: Image,
}

impl GpuTroupe {
    pub fn new(commands: &mut Commands, troupe: &Troupe) -> Result<Self> {
        let (mesh, name) = (&troupe.mesh, |part: &str| format!("{} crowd {part}", troupe.figure.model.name));
        let buckets = mesh.levels.iter().map(|level| Bucket {
            index_count: level.indices.len() as u32,
            first_index: level.indices.start,
            meshlets: level.meshlets.len() as u32,
            one: 1,
            error: level.error,
            longest_edge: level.longest_edge,
            ..Bucket::zeroed()
        });
        Ok(Self {
            vertices: commands.create_buffer(&name("vertices"), &mesh.vertices)?,
            indices: commands.create_buffer(&name("indices"), &mesh.indices)?,
            lanes: commands.create_buffer(&name("meshlets"), &mesh.lanes)?,
            bones: commands.create_buffer(&name("baked bones"), &troupe.bones)?,
            morphs: commands.create_buffer(&name("baked morphs"), &troupe.morphs)?,
            empty_buckets: commands.create_buffer(&name("empty buckets"), &buckets.collect::<Vec<_>>())?,
            textures: texture_array(commands, &name("textures"), &troupe.figure.textures)?,
            // Last, since its barrier serves the buffers above too.
            skin: GpuSkin::new(commands, &troupe.figure)?,
        })
    }
}

/// All of `textures` at one size, followed by a white layer.
fn texture_array(commands: &mut Commands, name: &str, textures: &[Arc<Texture>]) -> Result<Image> {
    if textures.len() >= MOST_LAYERS {
        return Err(Error::Unsupported(format!("a crowd's model may have at most {} textures", MOST_LAYERS - 1)));
    }
    let largest = textures.iter().map(|texture| texture.width.max(texture.height)).fold(64, u32::max);
    let side = largest.next_power_of_two().min(if textures.len() > 32 { 512 } else { 1024 });
    let resized = |texture: &Arc<Texture>| {
        let source = ImageBuffer::<Rgba<u8>, _>::from_raw(texture.width, texture.height, &texture.pixels[..]);
        source
            .map(|source| imageops::resize(&source, side, side, imageops::FilterType::Triangle).into_raw())
            .unwrap_or_default()
    };
    let mut pixels = textures.par_iter().map(resized).collect::<Vec<_>>().concat();
    pixels.resize((textures.len() + 1) * (4 * side * side) as usize, 255);
    let usage = ImageUsage::SAMPLED | ImageUsage::TRANSFER_SRC | ImageUsage::TRANSFER_DST;
    let desc = ImageDesc {
        mipmapped: true,
        layers: Some(textures.len() as u32 + 1),
        ..ImageDesc::new(Size::splat(side), COLOUR, usage)
    };
    let image = Image::new(commands.gpu(), name, desc)?;
    commands.fill_image(&image, &pixels).map(|()| image)
}

/// The materials under this frame's light.
pub fn materials(commands: &mut Commands, troupe: &Troupe, light: &Light) -> Result<Slice> {
    let (figure, (slice, room)) = (&troupe.figure, commands.reserve(troupe.shadings.len())?);
    for (index, (room, maps)) in room.iter_mut().zip(&figure.maps).enumerate() {
        let [texture, sphere, toon] = [maps.texture, maps.sphere.map(|(sphere, _)| sphere), maps.toon]
            .map(|layer| layer.unwrap_or(figure.textures.len()) as u32);
        *room = Material {
            layers: texture | sphere << 8 | toon << 16,
            ..Material::new(figure, index, &troupe.shadings[index], light, false)
        };
    }
    Ok(slice)
}

pub struct GpuCrowd {
    pub members: Buffer,
    pub buckets: Buffer,
    pub lists: Buffer,
    pub palettes: Buffer,
    pub morphs: Buffer,
}

/// For each dancer: in the lists, the palettes and the morphs.
fn bytes_each(troupe: &Troupe) -> [u64; 3] {
    let bones = GpuSkin::bone_stride(&troupe.figure.skin) as usize;
    [2 * LEVELS * size_of::<u32>(), bones * size_of::<SkinBone>(), troupe.morph_stride * size_of::<ActiveMorph>()]
        .map(|bytes| bytes as u64)
}

impl GpuCrowd {
    pub fn new(commands: &mut Commands, crowd: &Crowd) -> Result<Self> {
        let members = commands.create_buffer("crowd members", &crowd.members)?;
        commands.barrier(&[Barrier::buffers(Use::TransferWrite, Use::AnyRead)]);
        let [lists, palettes, morphs] = bytes_each(&crowd.troupe).map(|bytes| bytes * crowd.members.len() as u64);
        let buffer = |name, bytes| Buffer::new(commands.gpu(), name, bytes, Memory::Device);
        Ok(Self {
            members,
            buckets: buffer("crowd buckets", (LEVELS * size_of::<Bucket>()) as u64)?,
            lists: buffer("crowd lists", lists)?,
            palettes: buffer("crowd palettes", palettes)?,
            morphs: buffer("crowd morphs", morphs)?,
        })
    }
}

/// Refuses crowds that would take more than two thirds of the memory, or more than one binding holds.
pub fn check_memory(adapter: &Adapter, crowds: &[Arc<Crowd>]) -> Result<()> {
    let sizes =
        crowds.iter().map(|crowd| bytes_each(&crowd.troupe).map(|bytes| (bytes * crowd.members.len() as u64) as f64));
    let (total, largest) =
        sizes.flatten().fold((0.0, 0.0), |(total, largest), bytes| (total + bytes, bytes.max(largest)));
    let binding = f64::from(adapter.limits.max_storage_buffer_range - (1 << 20));
    let share = (adapter.memory_bytes as f64 * 2.0 / 3.0 / total).min(binding / largest);
    if share >= 1.0 {
        return Ok(());
    }
    let dancers: usize = crowds.iter().map(|crowd| crowd.members.len()).sum();
    // A little less, since a cast is shared out by chance.
    let fitting = (dancers as f64 * share * if crowds.len() > 1 { 0.95 } else { 1.0 }) as usize;
    Err(Error::Unsupported(format!(
        "a crowd of {dancers} does not fit in the memory of {}; {fitting} would",
        adapter.name
    )))
}
