//! PMX 2.0 and 2.1.

use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use glam::{Vec2, Vec4Swizzles};

use super::reader::Reader;
use super::{Result, physics};
use crate::model::{
    Append, Blend, Bone, BoneOffset, Ik, IkLink, Impulse, Material, MaterialColours, MaterialOffset, ModelData, Morph,
    MorphKind, Sdef, SphereMode, Toon, Vertex, limits,
};

/// How many bytes one kind of index takes: 1, 2 or 4.
#[derive(Clone, Copy)]
struct Width(u8);

impl Width {
    /// Vertex indices are unsigned.
    #[inline]
    fn unsigned(self, reader: &mut Reader) -> Result<u32> {
        match self.0 {
            1 => reader.u8().map(u32::from),
            2 => reader.u16().map(u32::from),
            _ => reader.u32(),
        }
    }

    /// All others are signed, with -1 for none.
    #[inline]
    fn optional(self, reader: &mut Reader) -> Result<Option<usize>> {
        let value = self.unsigned(reader)?;
        Ok((value >> (self.0 * 8 - 1) == 0).then_some(value as usize))
    }

    /// Where "none" is a fault it becomes an index that validation will reject.
    #[inline]
    fn required(self, reader: &mut Reader) -> Result<usize> {
        Ok(self.optional(reader)?.unwrap_or(usize::MAX))
    }
}

struct Header {
    encoding: &'static Encoding,
    extra_uvs: usize,
    vertex: Width,
    texture: Width,
    material: Width,
    bone: Width,
    morph: Width,
    body: Width,
}

pub fn read(bytes: &[u8], warnings: &mut Vec<String>) -> Result<ModelData> {
    let reader = &mut Reader::new(bytes);
    let header = Header::read(reader)?;
    let mut model = ModelData { name: header.names(reader)?.0, ..ModelData::default() };
    header.names(reader)?; // The comment.

    let count = reader.count("vertices", limits::VERTICES)?;
    model.vertices = reader.list(count, 38, |reader| header.vertex(reader, &mut model.sdefs))?;
    let count = reader.count("triangles", limits::TRIANGLES * 3)?;
    model.indices = reader.list(count, header.vertex.0.into(), |reader| header.vertex.unsigned(reader))?;
    let count = reader.count("textures", limits::TEXTURES)?;
    model.textures = reader.list(count, 4, |reader| header.text(reader))?;
    let count = reader.count("materials", limits::MATERIALS)?;
    let mut first_index = 0;
    model.materials = reader.list(count, 80, |reader| header.material(reader, &mut first_index))?;
    let count = reader.count("bones", limits::BONES)?;
    let mut index = 0..;
    model.bones = reader.list(count, 28, |reader| header.bone(reader, index.next().unwrap_or(0), &mut model.iks))?;
    let count = reader.count("morphs", limits::MORPHS)?;
    let mut budget = limits::MORPH_OFFSETS;
    model.morphs = reader.list(count, 14, |reader| header.morph(reader, &mut budget))?;
    header.skip_display_lists(reader)?;
    physics::read(
        reader,
        &mut model,
        warnings,
        |reader| Ok((header.names(reader)?.0, header.bone.optional(reader)?)),
        |reader| {
            // PMX 2.1's other joint types share this record. MMD knows only the spring.
            let (name, _kind) = (header.names(reader)?.0, reader.u8()?);
            Ok((name, [header.body.required(reader)?, header.body.required(reader)?]))
        },
    )?;
    if let Ok(count @ 1..) = reader.u32() {
        warnings.push(format!("soft bodies are not simulated, as in MMD ({count})"));
    }
    Ok(model)
}

impl Header {
    fn read(reader: &mut Reader) -> Result<Self> {
        reader.bytes(4)?;
        let version = reader.f32()?;
        if !(1.99..2.11).contains(&version) {
            return Err(reader.error(format!("PMX version {version} is not supported, only 2.0 and 2.1")));
        }
        let length = reader.u8()?.into();
        match *reader.bytes(length)? {
            [encoding @ 0..=1, extra_uvs @ 0..=4, vertex, texture, material, bone, morph, body, ..]
                if [vertex, texture, material, bone, morph, body].iter().all(|width| matches!(width, 1 | 2 | 4)) =>
            {
                let [vertex, texture, material, bone, morph, body] =
                    [vertex, texture, material, bone, morph, body].map(Width);
                let encoding = if encoding == 0 { UTF_16LE } else { UTF_8 };
                Ok(Self { encoding, extra_uvs: extra_uvs.into(), vertex, texture, material, bone, morph, body })
            }
            _ => Err(reader.error("the text encoding, UV count or index sizes are not valid")),
        }
    }

    fn text(&self, reader: &mut Reader) -> Result<String> {
        let length = reader.u32()? as usize;
        Ok(self.encoding.decode_without_bom_handling(reader.bytes(length)?).0.into_owned())
    }

    /// Japanese, then English.
    fn names(&self, reader: &mut Reader) -> Result<(String, String)> {
        Ok((self.text(reader)?, self.text(reader)?))
    }

    #[inline]
    fn vertex(&self, reader: &mut Reader, sdefs: &mut Vec<Sdef>) -> Result<Vertex> {
        let (position, normal, uv) = (reader.vec3()?, reader.vec3()?, reader.vec2()?);
        let mut sub_uv = Vec2::ZERO;
        if self.extra_uvs > 0 {
            sub_uv = reader.vec4()?.xy();
            reader.bytes(16 * (self.extra_uvs - 1))?;
        }
        let kind = reader.u8()?;
        let bone_count = match kind {
            0 => 1,
            1 | 3 => 2,
            2 | 4 => 4,
            _ => return Err(reader.error(format!("unknown weight kind {kind}"))),
        };
        let mut bones = [0; 4];
        for bone in &mut bones[..bone_count] {
            *bone = u16::try_from(self.bone.required(reader)?).unwrap_or(u16::MAX);
        }
        let weights = match bone_count {
            1 => [1.0, 0.0, 0.0, 0.0],
            2 => reader.f32().map(|first| [first, 1.0 - first, 0.0, 0.0])?,
            _ => reader.vec4()?.to_array(),
        };
        let blend = match kind {
            3 => {
                sdefs.push(Sdef { centre: reader.vec3()?, references: [reader.vec3()?, reader.vec3()?] });
                Blend::Spherical(sdefs.len() as u32 - 1)
            }
            4 => Blend::DualQuaternion,
            _ => Blend::Linear,
        };
        Ok(Vertex { position, normal, uv, sub_uv, edge_scale: reader.f32()?, blend, bones, weights })
    }

    fn material(&self, reader: &mut Reader, first_index: &mut u32) -> Result<Material> {
        let name = self.names(reader)?.0;
        let (diffuse, specular, ambient, flags) = (reader.vec4()?, reader.vec4()?, reader.vec3()?, reader.u8()?);
        let colours = MaterialColours { diffuse, specular, ambient, edge: reader.vec4()?, edge_size: reader.f32()? };
        let (texture, sphere) = (self.texture.optional(reader)?, self.texture.optional(reader)?);
        let sphere_mode = match reader.u8()? {
            1 => Some(SphereMode::Multiply),
            2 => Some(SphereMode::Add),
            3 => Some(SphereMode::SubTexture),
            _ => None,
        };
        let toon = match reader.u8()? {
            0 => self.texture.optional(reader)?.map(Toon::Texture),
            _ => Width(1).optional(reader)?.map(Toon::Shared),
        };
        self.text(reader)?; // A memo.
        let start = *first_index;
        *first_index = start.saturating_add(reader.u32()?);
        Ok(Material {
            is_accessory: false,
            name,
            indices: start..*first_index,
            colours,
            texture,
            sphere: sphere.zip(sphere_mode),
            toon,
            two_sided: flags & 0x01 != 0,
            ground_shadow: flags & 0x02 != 0,
            casts_shadow: flags & 0x04 != 0,
            receives_shadow: flags & 0x08 != 0,
            outline: flags & 0x10 != 0,
        })
    }

    fn bone(&self, reader: &mut Reader, index: usize, iks: &mut Vec<Ik>) -> Result<Bone> {
        let (name, english_name) = self.names(reader)?;
        let (position, parent, layer) = (reader.vec3()?, self.bone.optional(reader)?, reader.u32()? as i32);
        let flags = reader.u16()?;
        let has = |flag: u16| flags & flag != 0;
        let (tail_is_bone, has_ik, from_model_space) = (has(0x0001), has(0x0020), has(0x0080));
        let (rotation, translation, has_fixed_axis) = (has(0x0100), has(0x0200), has(0x0400));
        let (has_local_axes, after_physics, has_outside_parent) = (has(0x0800), has(0x1000), has(0x2000));

        reader.bytes(if tail_is_bone { self.bone.0.into() } else { 12 })?;
        let mut append = None;
        if rotation || translation {
            let (source, ratio) = (self.bone.optional(reader)?, reader.f32()?);
            append = source.map(|source| Append { source, ratio, rotation, translation, from_model_space });
        }
        let fixed_axis = has_fixed_axis.then(|| reader.vec3()).transpose()?;
        reader.bytes(24 * usize::from(has_local_axes) + 4 * usize::from(has_outside_parent))?;
        if has_ik {
            reader.within(iks.len() + 1, limits::IK_CHAINS)?;
            iks.push(self.ik(reader, index)?);
        }
        Ok(Bone { name, english_name, position, parent, layer, after_physics, append, fixed_axis })
    }

    fn ik(&self, reader: &mut Reader, goal: usize) -> Result<Ik> {
        let (effector, iterations, step_radians) = (self.bone.required(reader)?, reader.u32()?, reader.f32()?);
        let count = reader.count("bones", limits::IK_LINKS)?;
        let links = reader.list(count, 2, |reader| {
            let bone = self.bone.required(reader)?;
            Ok(IkLink { bone, limits: if reader.u8()? == 0 { None } else { Some([reader.vec3()?, reader.vec3()?]) } })
        })?;
        Ok(Ik { goal, effector, iterations, step_radians, links })
    }

    fn morph(&self, reader: &mut Reader, budget: &mut usize) -> Result<Morph> {
        let (name, english_name) = self.names(reader)?;
        let [_panel, kind] = reader.array()?;
        let count = reader.count("morphs", *budget)?;
        *budget -= count;
        let member = |reader: &mut Reader| Ok((self.morph.required(reader)?, reader.f32()?));
        let uv = |reader: &mut Reader| Ok((self.vertex.unsigned(reader)?, reader.vec4()?.xy()));
        let kind = match kind {
            0 => MorphKind::Group(reader.list(count, 5, member)?),
            1 => {
                MorphKind::Vertex(reader.list(count, 13, |reader| Ok((self.vertex.unsigned(reader)?, reader.vec3()?)))?)
            }
            2 => MorphKind::Bone(reader.list(count, 29, |reader| {
                Ok(BoneOffset {
                    bone: self.bone.required(reader)?,
                    translation: reader.vec3()?,
                    rotation: reader.rotation()?,
                })
            })?),
            3 => MorphKind::Uv(reader.list(count, 17, uv)?),
            4 => MorphKind::SubUv(reader.list(count, 17, uv)?),
            5..=7 => reader.list(count, 17, uv).map(|_| MorphKind::Inert)?,
            8 => MorphKind::Material(reader.list(count, 114, |reader| self.material_offset(reader))?),
            9 => MorphKind::Flip(reader.list(count, 5, member)?),
            10 => MorphKind::Impulse(reader.list(count, 26, |reader| {
                let (body, in_body_space) = (self.body.required(reader)?, reader.u8()? != 0);
                Ok(Impulse { body, in_body_space, velocity: reader.vec3()?, spin: reader.vec3()? })
            })?),
            _ => return Err(reader.error(format!("unknown morph kind {kind}"))),
        };
        Ok(Morph { name, english_name, kind })
    }

    fn material_offset(&self, reader: &mut Reader) -> Result<MaterialOffset> {
        Ok(MaterialOffset {
            material: self.material.optional(reader)?,
            adds: reader.u8()? != 0,
            colours: MaterialColours {
                diffuse: reader.vec4()?,
                specular: reader.vec4()?,
                ambient: reader.vec3()?,
                edge: reader.vec4()?,
                edge_size: reader.f32()?,
            },
            tints: [reader.vec4()?, reader.vec4()?, reader.vec4()?],
        })
    }

    fn skip_display_lists(&self, reader: &mut Reader) -> Result<()> {
        let count = reader.count("display lists", usize::MAX)?;
        reader.list(count, 13, |reader| {
            self.names(reader)?;
            let (_special, entries) = (reader.u8()?, reader.u32()? as usize);
            reader.list(entries, 2, |reader| {
                if reader.u8()? == 0 { self.bone } else { self.morph }.unsigned(reader).map(drop)
            })?;
            Ok(())
        })?;
        Ok(())
    }
}
