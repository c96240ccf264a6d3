//! Writes a model as PMD, as far as PMD can hold it.

use odori::glam::Vec3;
use odori::model::{Body, Joint, ModelData, MorphKind, Solid, Toon};

use crate::vmd::Bytes;

const COMMENT: &str = "Made by Odori's make_dancer example. MIT licence.";

pub fn write(model: &ModelData) -> Vec<u8> {
    let mut bytes = Bytes::default();
    bytes.text("Pmd", 3).put(1f32).text(&model.name, 20).text(COMMENT, 256);
    assert!(model.vertices.len() <= 1 << 16, "PMD indexes vertices in 16 bits");
    bytes.list(&model.vertices, |bytes, vertex| {
        let percent = (vertex.weights[0] * 100.0).round() as u8;
        bytes
            .put(vertex.position)
            .put(vertex.normal)
            .put(vertex.uv)
            .put([vertex.bones[0], vertex.bones[1]])
            .put([percent, 0])
    });
    bytes.list(&model.indices, |bytes, &index| bytes.put(index as u16));
    bytes.list(&model.materials, |bytes, material| {
        let colours = material.colours;
        bytes.put(colours.diffuse).put(colours.specular.w).put(colours.specular.truncate()).put(colours.ambient);
        bytes
            .put([if material.toon.is_some() { 0 } else { 255 }, u8::from(material.outline)])
            .put(material.indices.len() as u32);
        bytes.text(material.texture.map_or("", |texture| &model.textures[texture]), 20)
    });
    bones(&mut bytes, model);
    morphs(&mut bytes, model);
    names(&mut bytes, model);

    let own_toon = model.materials.iter().find_map(|material| {
        if let Some(Toon::Texture(index)) = material.toon { Some(&model.textures[index]) } else { None }
    });
    for number in 1..=10 {
        bytes.text(own_toon.filter(|_| number == 1).unwrap_or(&format!("toon{number:02}.bmp")), 100);
    }
    bytes.list(&model.bodies, |bytes, body| {
        let bone = body.bone.unwrap_or(0);
        put_body(bytes.text(&body.name, 20).put(bone as u16), body, model.bones[bone].position)
    });
    bytes.list(&model.joints, |bytes, joint| {
        put_joint(bytes.text(&joint.name, 20).put(joint.bodies.map(|body| body as u32)), joint)
    });
    bytes.0
}

/// What follows a body's name and bone, in PMX too.
pub fn put_body<'a>(bytes: &'a mut Bytes, body: &Body, origin: Vec3) -> &'a mut Bytes {
    let (shape, size) = match body.solid {
        Solid::Sphere { radius } => (0u8, Vec3::X * radius),
        Solid::Box { half_size } => (1, half_size),
        Solid::Capsule { radius, length } => (2, Vec3::new(radius, length, 0.0)),
    };
    bytes.put(body.group).put(body.mask).put(shape).put(size).put(body.position - origin).put(body.angles);
    bytes
        .put([body.mass, body.linear_damping, body.angular_damping, body.restitution, body.friction])
        .put(body.mode as u8)
}

/// What follows a joint's name and bodies, in PMX too.
pub fn put_joint<'a>(bytes: &'a mut Bytes, joint: &Joint) -> &'a mut Bytes {
    bytes
        .put([joint.position, joint.angles])
        .put(joint.linear_limits)
        .put(joint.angular_limits)
        .put([joint.linear_stiffness, joint.angular_stiffness])
}

fn bones(bytes: &mut Bytes, model: &ModelData) {
    bytes.put(model.bones.len() as u16);
    for (index, bone) in model.bones.iter().enumerate() {
        let child = model.bones.iter().position(|child| child.parent == Some(index)).unwrap_or(0);
        let solved_by = model.iks.iter().find(|ik| ik.links.iter().any(|link| link.bone == index));
        let (kind, tail, link) = match (bone.append, solved_by) {
            (Some(append), _) => (9u8, append.source, (append.ratio * 100.0).round() as usize),
            (_, Some(ik)) => (4, child, ik.goal),
            _ if bone.fixed_axis.is_some() => (8, child, 0),
            _ if model.iks.iter().any(|ik| ik.goal == index) => (2, child, 0),
            // The first few can be moved as well as turned.
            _ => (u8::from(index < 3), child, 0),
        };
        bytes
            .text(&bone.name, 20)
            .put(bone.parent.map_or(u16::MAX, |parent| parent as u16))
            .put(tail as u16)
            .put(kind)
            .put(link as u16)
            .put(bone.position);
    }
    bytes.put(model.iks.len() as u16);
    for ik in &model.iks {
        bytes
            .put([ik.goal as u16, ik.effector as u16])
            .put(ik.links.len() as u8)
            .put(ik.iterations as u16)
            .put(ik.step_radians / 4.0);
        ik.links.iter().for_each(|link| _ = bytes.put(link.bone as u16));
    }
}

fn morphs(bytes: &mut Bytes, model: &ModelData) {
    let offsets = |kind: &MorphKind| if let MorphKind::Vertex(offsets) = kind { offsets.clone() } else { Vec::new() };
    let mut base: Vec<u32> =
        model.morphs.iter().flat_map(|morph| offsets(&morph.kind)).map(|(vertex, _)| vertex).collect();
    base.sort_unstable();
    base.dedup();
    bytes.put(model.morphs.len() as u16 + 1).text("base", 20).put(base.len() as u32).put(0u8);
    base.iter().for_each(|&vertex| _ = bytes.put(vertex).put(model.vertices[vertex as usize].position));
    for morph in &model.morphs {
        let offsets = offsets(&morph.kind);
        bytes.text(&morph.name, 20).put(offsets.len() as u32).put(4u8);
        offsets.iter().for_each(|(vertex, offset)| {
            _ = bytes.put(base.partition_point(|known| known < vertex) as u32).put(*offset)
        });
    }
}

/// The display lists, with all bones in one group, and the English names.
fn names(bytes: &mut Bytes, model: &ModelData) {
    bytes.put(model.morphs.len() as u8);
    (1..=model.morphs.len()).for_each(|morph| _ = bytes.put(morph as u16));
    bytes.put(1u8).text("体", 50).list(1..model.bones.len(), |bytes, bone| bytes.put(bone as u16).put(1u8));
    bytes.put(1u8).text(&model.name, 20).text(COMMENT, 256);
    let english =
        model.bones.iter().map(|bone| &bone.english_name).chain(model.morphs.iter().map(|morph| &morph.english_name));
    english.for_each(|name| _ = bytes.text(name, 20));
    bytes.text("Body", 50);
}
