//! PMD, MMD's first model format, lifted to the shape of PMX.

use glam::{Vec3, Vec4};

use super::reader::Reader;
use super::texture_names::{assign_textures, texture_index};
use super::{Result, physics};
use crate::model::{
    Append, Bone, Ik, IkLink, Material, MaterialColours, ModelData, Morph, MorphKind, Toon, Vertex, limits,
};

pub fn read(bytes: &[u8], warnings: &mut Vec<String>) -> Result<ModelData> {
    let reader = &mut Reader::new(bytes);
    reader.bytes(7)?;
    let mut model = ModelData { name: reader.shift_jis(20)?, ..ModelData::default() };
    reader.bytes(256)?;

    let count = reader.count("vertices", limits::VERTICES)?;
    model.vertices = reader.list(count, 38, vertex)?;
    let count = reader.count("triangles", limits::TRIANGLES * 3)?;
    model.indices = reader.list(count, 2, |reader| reader.u16().map(u32::from))?;
    let count = reader.count("materials", limits::MATERIALS)?;
    let mut first_index = 0;
    model.materials = reader.list(count, 70, |reader| material(reader, &mut first_index, &mut model.textures))?;
    model.bones = bones(reader)?;
    reader.section = "IK chains";
    let count = reader.u16()?.into();
    model.iks = reader.list(reader.within(count, limits::IK_CHAINS)?, 11, |reader| ik(reader, &model.bones))?;
    order_iks(&mut model);
    model.morphs = morphs(reader)?;

    // The file may end before any of the remaining sections.
    if reader.remaining() > 0 {
        display_lists_and_english_names(reader, &mut model)?;
    }
    toon_table(reader, &mut model)?;
    physics::read(
        reader,
        &mut model,
        warnings,
        |reader| Ok((reader.shift_jis(20)?, optional(reader.u16()?))),
        |reader| Ok((reader.shift_jis(20)?, [reader.u32()? as usize, reader.u32()? as usize])),
    )?;
    for body in &mut model.bodies {
        // Positions count from the body's bone, and a body without one rides on the first.
        let bone = *body.bone.get_or_insert(0);
        body.position += model.bones.get(bone).map_or(Vec3::ZERO, |bone| bone.position);
        if body.mode != crate::model::BodyMode::FollowsBone && bone == 0 {
            body.bone = None;
        }
    }
    Ok(model)
}

fn optional(index: u16) -> Option<usize> {
    (index != u16::MAX).then_some(index.into())
}

fn vertex(reader: &mut Reader) -> Result<Vertex> {
    let (position, normal, uv) = (reader.vec3()?, reader.vec3()?, reader.vec2()?);
    let bones = [reader.u16()?, reader.u16()?, 0, 0];
    let percent = f32::from(reader.u8()?.min(100));
    let weights = [percent / 100.0, (100.0 - percent) / 100.0, 0.0, 0.0];
    let edge_scale = if reader.u8()? == 0 { 1.0 } else { 0.0 };
    Ok(Vertex { position, normal, uv, bones, weights, edge_scale, ..Vertex::default() })
}

fn material(reader: &mut Reader, first_index: &mut u32, textures: &mut Vec<String>) -> Result<Material> {
    let (diffuse, power, specular, ambient) = (reader.vec4()?, reader.f32()?, reader.vec3()?, reader.vec3()?);
    let (toon, outline) = (usize::from(reader.u8()?), reader.u8()? != 0);
    let start = *first_index;
    *first_index = start.saturating_add(reader.u32()?);
    // By convention this exact alpha keeps a material out of the self shadow.
    let shadowed = (diffuse.w - 0.98).abs() > 1e-5;
    let mut material = Material {
        indices: start..*first_index,
        colours: MaterialColours { diffuse, specular: specular.extend(power), ambient, edge: Vec4::W, edge_size: 1.0 },
        toon: (toon < 10).then_some(Toon::Shared(toon)),
        two_sided: diffuse.w < 1.0,
        outline,
        ground_shadow: outline,
        casts_shadow: shadowed,
        receives_shadow: shadowed,
        ..Material::default()
    };
    assign_textures(&mut material, &reader.shift_jis(20)?, textures);
    Ok(material)
}

fn bones(reader: &mut Reader) -> Result<Vec<Bone>> {
    const FOLLOWS: u8 = 5;
    const TWISTS: u8 = 8;
    const FOLLOWS_IN_PART: u8 = 9;
    reader.section = "bones";
    let count = reader.u16()?.into();
    let records = reader.list(count, 39, |reader| {
        let (name, parent, tail) = (reader.shift_jis(20)?, optional(reader.u16()?), usize::from(reader.u16()?));
        let (kind, link, position) = (reader.u8()?, reader.u16()?, reader.vec3()?);
        let follow =
            |source, ratio| Append { source, ratio, rotation: true, translation: false, from_model_space: false };
        let append = match kind {
            FOLLOWS => Some(follow(link.into(), 1.0)),
            FOLLOWS_IN_PART => Some(follow(tail, f32::from(link as i16) / 100.0)),
            _ => None,
        };
        Ok((Bone { name, position, parent, append, ..Bone::default() }, (kind == TWISTS).then_some(tail)))
    })?;
    let positions: Vec<Vec3> = records.iter().map(|(bone, _)| bone.position).collect();
    let with_axis = |(bone, twist_tail): (Bone, Option<usize>)| Bone {
        fixed_axis: twist_tail.and_then(|tail| positions.get(tail)).map(|&tail| tail - bone.position),
        ..bone
    };
    Ok(records.into_iter().map(with_axis).collect())
}

fn ik(reader: &mut Reader, bones: &[Bone]) -> Result<Ik> {
    let (goal, effector, count) = (reader.u16()?.into(), reader.u16()?.into(), reader.u8()?.into());
    let (iterations, step_radians) = (reader.u16()?.into(), reader.f32()? * 4.0);
    let links = reader.list(reader.within(count, limits::IK_LINKS)?, 2, |reader| {
        let bone = usize::from(reader.u16()?);
        let is_knee = bones.get(bone).is_some_and(|bone| bone.name.contains("ひざ"));
        Ok(IkLink { bone, limits: is_knee.then(|| [-180f32, -0.5].map(|degrees| Vec3::X * degrees.to_radians())) })
    })?;
    Ok(Ik { goal, effector, iterations, step_radians, links })
}

/// PMD solves its chains after all bones, in list order. Layers say the same in PMX's terms.
fn order_iks(model: &mut ModelData) {
    for (ik, layer) in model.iks.iter().zip(1..) {
        if let Some(goal) = model.bones.get_mut(ik.goal) {
            goal.layer = layer;
        }
    }
}

fn morphs(reader: &mut Reader) -> Result<Vec<Morph>> {
    reader.section = "morphs";
    let count = reader.u16()?.into();
    let (mut base, mut budget) = (Vec::new(), limits::MORPH_OFFSETS);
    reader.list(reader.within(count, limits::MORPHS)?, 25, |reader| {
        let (name, count, is_base) = (reader.shift_jis(20)?, reader.count("morphs", budget)?, reader.u8()? == 0);
        budget -= count;
        let mut offsets = reader.list(count, 16, |reader| Ok((reader.u32()?, reader.vec3()?)))?;
        // The base morph lists the vertices that can move; the others count within that list.
        let kind = if is_base && base.is_empty() {
            base = offsets;
            MorphKind::Inert
        } else {
            offsets
                .iter_mut()
                .for_each(|(index, _)| *index = base.get(*index as usize).map_or(u32::MAX, |entry| entry.0));
            MorphKind::Vertex(offsets)
        };
        Ok(Morph { name, english_name: String::new(), kind })
    })
}

fn display_lists_and_english_names(reader: &mut Reader, model: &mut ModelData) -> Result<()> {
    reader.section = "display lists";
    let morphs = usize::from(reader.u8()?);
    reader.bytes(morphs * 2)?;
    let groups = usize::from(reader.u8()?);
    reader.bytes(groups * 50)?;
    let bones = reader.u32()? as usize;
    reader.bytes(bones.saturating_mul(3))?;

    reader.section = "English names";
    if reader.remaining() > 0 && reader.u8()? != 0 {
        reader.bytes(20 + 256)?;
        let morphs = model.morphs.iter_mut().skip(1).map(|morph| &mut morph.english_name);
        for name in model.bones.iter_mut().map(|bone| &mut bone.english_name).chain(morphs) {
            *name = reader.shift_jis(20)?;
        }
        reader.bytes(groups * 50)?;
    }
    Ok(())
}

/// PMD names all ten ramps by file, so that a model can bring its own under the stock names.
fn toon_table(reader: &mut Reader, model: &mut ModelData) -> Result<()> {
    reader.section = "toon table";
    let names = match reader.remaining() {
        0 => (1..=10).map(|number| format!("toon{number:02}.bmp")).collect(),
        _ => reader.list(10, 100, |reader| reader.shift_jis(100))?,
    };
    for material in &mut model.materials {
        if let Some(Toon::Shared(index)) = material.toon
            && !names[index].is_empty()
        {
            material.toon = Some(Toon::Texture(texture_index(&mut model.textures, &names[index])));
        }
    }
    Ok(())
}
