//! Writes PMX, for the readers to read back.

use odori::glam::{Vec3, Vec4};
use odori::model::*;

use crate::pmd::{put_body, put_joint};
use crate::vmd::Bytes;

#[derive(Clone, Copy)]
pub struct Style {
    pub utf8: bool,
    /// Bytes for a vertex index, and for every other index.
    pub widths: [u8; 2],
}

pub fn write(model: &ModelData) -> Vec<u8> {
    Style { utf8: false, widths: [4, 2] }.write(model)
}

impl Style {
    fn text<'a>(self, bytes: &'a mut Bytes, text: &str) -> &'a mut Bytes {
        let encoded: Vec<u8> =
            if self.utf8 { text.into() } else { text.encode_utf16().flat_map(u16::to_le_bytes).collect() };
        bytes.list(encoded, |bytes, byte| bytes.put(byte))
    }

    fn names<'a>(self, bytes: &'a mut Bytes, name: &str, english: &str) -> &'a mut Bytes {
        self.text(self.text(bytes, name), english)
    }

    fn vertex(self, bytes: &mut Bytes, index: u32) -> &mut Bytes {
        bytes.0.extend(&index.to_le_bytes()[..self.widths[0].into()]);
        bytes
    }

    fn index(self, bytes: &mut Bytes, index: impl Into<Option<usize>>) -> &mut Bytes {
        bytes.0.extend(&index.into().unwrap_or(usize::MAX).to_le_bytes()[..self.widths[1].into()]);
        bytes
    }

    pub fn write(self, model: &ModelData) -> Vec<u8> {
        let mut bytes = Bytes::default();
        bytes.put(*b"PMX ").put(2.1f32).put([8, self.utf8.into(), 1, self.widths[0]]).put([self.widths[1]; 5]);
        self.names(self.names(&mut bytes, &model.name, ""), "", "");
        bytes.list(&model.vertices, |bytes, vertex| {
            let (kind, count) = match (vertex.blend, vertex.weights) {
                (Blend::Spherical(_), _) => (3u8, 2),
                (Blend::DualQuaternion, _) => (4, 4),
                (_, [_, 0.0, ..]) => (0, 1),
                (_, [_, _, 0.0, _]) => (1, 2),
                _ => (2, 4),
            };
            bytes.put(vertex.position).put(vertex.normal).put([vertex.uv, vertex.sub_uv, vertex.sub_uv]).put(kind);
            vertex.bones[..count].iter().for_each(|&bone| _ = self.index(bytes, usize::from(bone)));
            vertex.weights[..if count == 4 { 4 } else { count - 1 }].iter().for_each(|&weight| _ = bytes.put(weight));
            if let Blend::Spherical(index) = vertex.blend {
                bytes.put(model.sdefs[index as usize].centre).put(model.sdefs[index as usize].references);
            }
            bytes.put(vertex.edge_scale)
        });
        bytes
            .list(&model.indices, |bytes, &index| self.vertex(bytes, index))
            .list(&model.textures, |bytes, name| self.text(bytes, name));
        bytes.list(&model.materials, |bytes, material| self.material(bytes, material));
        bytes.list(model.bones.iter().enumerate(), |bytes, (index, bone)| {
            self.bone(bytes, bone, model.iks.iter().find(|ik| ik.goal == index))
        });
        bytes
            .list(&model.morphs, |bytes, morph| {
                self.morph(self.names(bytes, &morph.name, &morph.english_name).put(4u8), &morph.kind)
            })
            .put(0u32);
        bytes.list(&model.bodies, |bytes, body| {
            put_body(self.index(self.names(bytes, &body.name, ""), body.bone), body, Vec3::ZERO)
        });
        bytes.list(&model.joints, |bytes, joint| {
            self.names(bytes, &joint.name, "").put(0u8);
            put_joint(self.index(self.index(bytes, joint.bodies[0]), joint.bodies[1]), joint)
        });
        bytes.0
    }

    fn material<'a>(self, bytes: &'a mut Bytes, material: &Material) -> &'a mut Bytes {
        let Material { colours, two_sided, ground_shadow, casts_shadow, receives_shadow, outline, .. } = *material;
        let flags: u8 = [two_sided, ground_shadow, casts_shadow, receives_shadow, outline]
            .into_iter()
            .zip(0..)
            .map(|(is, bit)| u8::from(is) << bit)
            .sum();
        self.names(bytes, &material.name, "")
            .put([colours.diffuse, colours.specular])
            .put(colours.ambient)
            .put(flags)
            .put(colours.edge)
            .put(colours.edge_size);
        self.index(self.index(bytes, material.texture), material.sphere.map(|(index, _)| index))
            .put(material.sphere.map_or(0, |(_, mode)| mode as u8 + 1));
        match material.toon {
            Some(Toon::Shared(index)) => bytes.put([1, index as u8]),
            Some(Toon::Texture(index)) => self.index(bytes.put(0u8), index),
            None => self.index(bytes.put(0u8), None),
        };
        self.text(bytes, "").put(material.indices.len() as u32)
    }

    fn bone<'a>(self, bytes: &'a mut Bytes, bone: &Bone, ik: Option<&Ik>) -> &'a mut Bytes {
        let append =
            bone.append.map_or([false; 3], |append| [append.from_model_space, append.rotation, append.translation]);
        let flags = [
            (5, ik.is_some()),
            (7, append[0]),
            (8, append[1]),
            (9, append[2]),
            (10, bone.fixed_axis.is_some()),
            (12, bone.after_physics),
        ];
        self.index(self.names(bytes, &bone.name, &bone.english_name).put(bone.position), bone.parent).put(bone.layer);
        bytes.put(flags.map(|(bit, is)| u16::from(is) << bit).iter().sum::<u16>()).put(Vec3::ZERO);
        bone.append.iter().for_each(|append| _ = self.index(bytes, append.source).put(append.ratio));
        bone.fixed_axis.iter().for_each(|&axis| _ = bytes.put(axis));
        let Some(ik) = ik else { return bytes };
        self.index(bytes, ik.effector).put(ik.iterations).put(ik.step_radians).list(&ik.links, |bytes, link| {
            link.limits
                .into_iter()
                .fold(self.index(bytes, link.bone).put(u8::from(link.limits.is_some())), |bytes, limits| {
                    bytes.put(limits)
                })
        })
    }

    fn morph<'a>(self, bytes: &'a mut Bytes, kind: &MorphKind) -> &'a mut Bytes {
        let number = |bytes: &mut Bytes, first, second| {
            _ = bytes.put(if matches!(kind, MorphKind::Group(_) | MorphKind::Uv(_)) { first } else { second } as u8)
        };
        match kind {
            MorphKind::Group(members) | MorphKind::Flip(members) => {
                number(bytes, 0, 9);
                bytes.list(members, |bytes, &(morph, ratio)| self.index(bytes, morph).put(ratio))
            }
            MorphKind::Uv(offsets) | MorphKind::SubUv(offsets) => {
                number(bytes, 3, 4);
                bytes.list(offsets, |bytes, &(vertex, offset)| {
                    self.vertex(bytes, vertex).put(Vec4::from((offset, 0.0, 0.0)))
                })
            }
            MorphKind::Vertex(offsets) => {
                bytes.put(1u8).list(offsets, |bytes, &(vertex, offset)| self.vertex(bytes, vertex).put(offset))
            }
            MorphKind::Bone(offsets) => bytes.put(2u8).list(offsets, |bytes, offset| {
                self.index(bytes, offset.bone).put(offset.translation).put(offset.rotation)
            }),
            MorphKind::Material(offsets) => {
                bytes.put(8u8).list(offsets, |bytes, MaterialOffset { material, adds, colours, tints }| {
                    self.index(bytes, *material)
                        .put(u8::from(*adds))
                        .put([colours.diffuse, colours.specular])
                        .put(colours.ambient);
                    bytes.put(colours.edge).put(colours.edge_size).put(*tints)
                })
            }
            MorphKind::Impulse(impulses) => bytes.put(10u8).list(impulses, |bytes, impulse| {
                self.index(bytes, impulse.body)
                    .put(u8::from(impulse.in_body_space))
                    .put([impulse.velocity, impulse.spin])
            }),
            MorphKind::Inert => bytes.put(5u8).put(0u32),
        }
    }
}

/// A model with one of everything.
pub fn sampler() -> ModelData {
    let mut model = crate::physics::pendulum();
    model.bones.extend([super::bone("IK", None, [1.0, 2.0, 3.0]), super::bone("捩り", Some(0), [0.0; 3])]);
    let append = Some(Append { source: 1, ratio: -0.5, rotation: true, translation: true, from_model_space: true });
    model.bones[4] =
        Bone { append, fixed_axis: Some(Vec3::X), after_physics: true, layer: 2, ..model.bones[4].clone() };
    let links = vec![IkLink { bone: 1, limits: Some([Vec3::NEG_X, Vec3::ZERO]) }, IkLink { bone: 0, limits: None }];
    model.iks.push(Ik { goal: 3, effector: 2, iterations: 9, step_radians: 0.5, links });
    (0..49).for_each(|index| super::add_square(&mut model, [index as f32, 0.0, 0.0], 1.0, [0.5; 4]));
    model.sdefs.push(Sdef { centre: Vec3::X, references: [Vec3::Y, Vec3::Z] });
    let blends = [
        (Blend::Linear, [0.25, 0.75, 0.0, 0.0]),
        (Blend::Spherical(0), [0.5, 0.5, 0.0, 0.0]),
        (Blend::Linear, [0.25; 4]),
        (Blend::DualQuaternion, [0.25; 4]),
    ];
    for (vertex, (blend, weights)) in model.vertices.iter_mut().zip(blends) {
        *vertex = Vertex {
            blend,
            weights,
            bones: if weights[3] > 0.0 { [3, 2, 1, 0] } else { [2, 1, 0, 0] },
            sub_uv: [0.5, 0.25].into(),
            ..*vertex
        };
    }
    model.textures = vec!["髪.png".into(), "a.spa".into()];
    let (texture, sphere, toon) = (Some(0), Some((1, SphereMode::Add)), Some(Toon::Shared(3)));
    model.materials[0] = Material {
        texture,
        sphere,
        toon,
        two_sided: true,
        outline: true,
        casts_shadow: true,
        ..model.materials[0].clone()
    };
    let kinds = [
        MorphKind::Vertex(vec![(190, Vec3::ONE)]),
        MorphKind::Group(vec![(0, 0.5)]),
        MorphKind::Flip(vec![(0, 1.0), (1, 0.5)]),
        MorphKind::Uv(vec![(1, [0.5, 0.0].into())]),
        MorphKind::SubUv(vec![(2, [0.0, 0.5].into())]),
        MorphKind::Bone(vec![BoneOffset {
            bone: 1,
            translation: Vec3::Y,
            rotation: odori::glam::Quat::from_xyzw(0.0, 0.6, 0.0, 0.8),
        }]),
        MorphKind::Material(vec![MaterialOffset {
            material: None,
            adds: true,
            colours: MaterialColours::splat(0.25),
            tints: [Vec4::X; 3],
        }]),
        MorphKind::Impulse(vec![Impulse { body: 1, in_body_space: true, velocity: Vec3::X, spin: Vec3::Y }]),
    ];
    model.morphs =
        kinds.into_iter().enumerate().map(|(index, kind)| super::morph(&format!("モーフ{index}"), kind)).collect();
    model
}
