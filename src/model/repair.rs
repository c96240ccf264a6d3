//! Makes a freshly read model safe to use, so that no later stage needs a guard.

use glam::{Quat, Vec3, Vec4};

use super::{Blend, MaterialColours, ModelData, MorphKind, Solid, Toon, Vertex, limits};

/// Counts each kind of fault, so that a thousand bad vertices make one warning.
#[derive(Default)]
struct Faults(Vec<(&'static str, usize)>);

impl Faults {
    /// Records `fault` unless `fine`, and returns `fine`.
    #[inline]
    fn check(&mut self, fine: bool, fault: &'static str) -> bool {
        if !fine {
            self.record(fault);
        }
        fine
    }

    #[cold]
    fn record(&mut self, fault: &'static str) {
        match self.0.iter_mut().find(|(known, _)| *known == fault) {
            Some((_, count)) => *count += 1,
            None => self.0.push((fault, 1)),
        }
    }

    #[inline]
    fn numbers<'a>(&mut self, numbers: impl IntoIterator<Item = &'a mut f32>) {
        for number in numbers {
            if !self.check(number.abs() <= limits::MAGNITUDE, "numbers that are not finite or far too large became 0") {
                *number = 0.0;
            }
        }
    }

    #[inline]
    fn vectors<'a>(&mut self, vectors: impl IntoIterator<Item = &'a mut Vec3>) {
        vectors.into_iter().for_each(|vector| self.numbers(vector.as_mut()));
    }

    fn colours(&mut self, colours: &mut MaterialColours) {
        self.numbers(
            [&mut colours.diffuse, &mut colours.specular, &mut colours.edge].into_iter().flat_map(Vec4::as_mut),
        );
        self.numbers(colours.ambient.as_mut().iter_mut().chain([&mut colours.edge_size]));
    }
}

pub fn repair(model: &mut ModelData, warnings: &mut Vec<String>) {
    let mut faults = Faults::default();
    triangles(model, &mut faults);
    vertices(model, &mut faults);
    materials(model, &mut faults);
    bones(model, &mut faults);
    iks(model, &mut faults);
    morphs(model, &mut faults);
    morph_loops(model, &mut faults);
    physics(model, &mut faults);
    warnings.extend(faults.0.iter().map(|(fault, count)| format!("{fault} ({count})")));
}

fn triangles(model: &mut ModelData, faults: &mut Faults) {
    let count = model.vertices.len() as u32;
    let whole = if count == 0 { 0 } else { model.indices.len() / 3 * 3 };
    faults.check(whole == model.indices.len(), "indices that form no triangle were dropped");
    model.indices.truncate(whole);
    for triangle in model.indices.as_chunks_mut::<3>().0 {
        if !faults.check(triangle.iter().all(|&index| index < count), "triangles with a missing vertex were hidden") {
            *triangle = [0; 3];
        }
    }
}

fn vertices(model: &mut ModelData, faults: &mut Faults) {
    let mut without_normal = Vec::new();
    for (index, vertex) in model.vertices.iter_mut().enumerate() {
        faults.vectors([&mut vertex.position, &mut vertex.normal]);
        faults.numbers(vertex.uv.as_mut().iter_mut().chain(vertex.sub_uv.as_mut()).chain([&mut vertex.edge_scale]));
        vertex.normal = vertex.normal.normalize_or_zero();
        if vertex.normal == Vec3::ZERO {
            without_normal.push(index);
        }
        weights(vertex, model.bones.len(), model.sdefs.len(), faults);
    }
    for sdef in &mut model.sdefs {
        faults.vectors(sdef.references.iter_mut().chain([&mut sdef.centre]));
    }
    if without_normal.is_empty() {
        return;
    }
    // No warning: X files often have no normals at all, and MMD accepts zero ones.
    let mut sums = vec![Vec3::ZERO; model.vertices.len()];
    for triangle in model.indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| model.vertices[index as usize].position);
        triangle.iter().for_each(|&index| sums[index as usize] += (b - a).cross(c - a));
    }
    without_normal.into_iter().for_each(|index| model.vertices[index].normal = sums[index].normalize_or(Vec3::Y));
}

fn weights(vertex: &mut Vertex, bone_count: usize, sdef_count: usize, faults: &mut Faults) {
    let (mut bones, mut weights, mut used) = ([0; 4], [0.0; 4], 0);
    for (bone, weight) in vertex.bones.into_iter().zip(vertex.weights) {
        let is_usable = weight <= limits::MAGNITUDE && usize::from(bone) < bone_count;
        if weight > 0.0 && bone_count > 0 && faults.check(is_usable, "weights on a missing bone were dropped") {
            let slot = bones[..used].iter().position(|&known| known == bone).unwrap_or(used);
            bones[slot] = bone;
            weights[slot] += weight;
            used = used.max(slot + 1);
        }
    }
    let total: f32 = weights.iter().sum();
    if bone_count > 0 {
        let weighted = faults.check(total > 1e-12, "vertices with no bone were bound to the first one");
        weights = if weighted { weights.map(|weight| weight / total) } else { [1.0, 0.0, 0.0, 0.0] };
    }
    let blends = match vertex.blend {
        Blend::Spherical(index) => used == 2 && (index as usize) < sdef_count,
        _ => used > 1,
    };
    *vertex = Vertex { bones, weights, blend: if blends { vertex.blend } else { Blend::Linear }, ..*vertex };
}

fn materials(model: &mut ModelData, faults: &mut Faults) {
    let (indices, textures) = (model.indices.len() as u32, model.textures.len());
    for material in &mut model.materials {
        faults.check(material.indices.end <= indices, "materials with more triangles than the model were cut short");
        let [start, end] = [material.indices.start, material.indices.end].map(|index| index.min(indices) / 3 * 3);
        material.indices = start..end.max(start);
        faults.colours(&mut material.colours);
        let mut exists = |index, count| faults.check(index < count, "texture numbers out of range were ignored");
        material.texture = material.texture.filter(|&index| exists(index, textures));
        material.sphere = material.sphere.filter(|&(index, _)| exists(index, textures));
        material.toon = material.toon.filter(|toon| match *toon {
            Toon::Texture(index) => exists(index, textures),
            Toon::Shared(index) => exists(index, 10),
        });
    }
}

fn bones(model: &mut ModelData, faults: &mut Faults) {
    let count = model.bones.len();
    for (index, bone) in model.bones.iter_mut().enumerate() {
        faults.vectors([&mut bone.position]);
        bone.parent =
            bone.parent.filter(|&parent| faults.check(parent < count, "bones with a missing parent became roots"));
        bone.append = bone.append.filter(|append| {
            append.source != index && faults.check(append.source < count, "bones stopped following a missing bone")
        });
        faults.numbers(bone.append.as_mut().map(|append| &mut append.ratio));
        bone.fixed_axis = bone.fixed_axis.and_then(Vec3::try_normalize);
    }
    // Each walk toward the root marks its path; meeting its own mark is a loop.
    let mut walked_from = vec![None; count];
    for start in 0..count {
        let mut bone = start;
        while walked_from[bone].is_none() {
            walked_from[bone] = Some(start);
            let Some(parent) = model.bones[bone].parent else { break };
            if !faults.check(walked_from[parent] != Some(start), "loops among bone parents were broken") {
                model.bones[bone].parent = None;
            }
            bone = parent;
        }
    }
}

fn iks(model: &mut ModelData, faults: &mut Faults) {
    let count = model.bones.len();
    model.iks.retain_mut(|ik| {
        ik.iterations = ik.iterations.min(limits::IK_ITERATIONS);
        faults.numbers([&mut ik.step_radians]);
        for limits in ik.links.iter_mut().filter_map(|link| link.limits.as_mut()) {
            faults.vectors(limits.iter_mut());
            *limits = [limits[0].min(limits[1]), limits[0].max(limits[1])];
        }
        let mut bones = ik.links.iter().map(|link| link.bone).chain([ik.goal, ik.effector]);
        faults.check(bones.all(|bone| bone < count), "IK chains with a missing bone were skipped")
    });
}

fn morphs(model: &mut ModelData, faults: &mut Faults) {
    const MISSING: &str = "morph entries with a missing target were dropped";
    let (morph_count, vertex_count) = (model.morphs.len(), model.vertices.len() as u32);
    for morph in &mut model.morphs {
        match &mut morph.kind {
            MorphKind::Group(members) | MorphKind::Flip(members) => members.retain_mut(|(member, ratio)| {
                faults.numbers([ratio]);
                faults.check(*member < morph_count, MISSING)
            }),
            MorphKind::Vertex(offsets) => offsets.retain_mut(|(vertex, offset)| {
                faults.vectors([offset]);
                faults.check(*vertex < vertex_count, MISSING)
            }),
            MorphKind::Uv(offsets) | MorphKind::SubUv(offsets) => offsets.retain_mut(|(vertex, offset)| {
                faults.numbers(offset.as_mut());
                faults.check(*vertex < vertex_count, MISSING)
            }),
            MorphKind::Bone(offsets) => offsets.retain_mut(|offset| {
                faults.vectors([&mut offset.translation]);
                offset.rotation = Quat::from_vec4(Vec4::from(offset.rotation).normalize_or(Vec4::W));
                faults.check(offset.bone < model.bones.len(), MISSING)
            }),
            MorphKind::Material(offsets) => offsets.retain_mut(|offset| {
                faults.colours(&mut offset.colours);
                faults.numbers(offset.tints.iter_mut().flat_map(Vec4::as_mut));
                faults.check(offset.material.is_none_or(|material| material < model.materials.len()), MISSING)
            }),
            MorphKind::Impulse(impulses) => impulses.retain_mut(|impulse| {
                faults.vectors([&mut impulse.velocity, &mut impulse.spin]);
                faults.check(impulse.body < model.bodies.len(), MISSING)
            }),
            MorphKind::Inert => {}
        }
    }
}

/// A depth-first search that drops each member leading back to a group still being searched.
fn morph_loops(model: &mut ModelData, faults: &mut Faults) {
    enum Visit {
        Enter(usize),
        Leave(usize),
    }
    let (mut seen, mut open) = (vec![false; model.morphs.len()], vec![false; model.morphs.len()]);
    let mut stack: Vec<_> = (0..model.morphs.len()).rev().map(Visit::Enter).collect();
    while let Some(visit) = stack.pop() {
        match visit {
            Visit::Leave(morph) => open[morph] = false,
            Visit::Enter(morph) if seen[morph] => {}
            Visit::Enter(morph) => {
                (seen[morph], open[morph]) = (true, true);
                stack.push(Visit::Leave(morph));
                if let MorphKind::Group(members) | MorphKind::Flip(members) = &mut model.morphs[morph].kind {
                    members.retain(|&(member, _)| faults.check(!open[member], "loops among group morphs were broken"));
                    stack.extend(members.iter().map(|&(member, _)| Visit::Enter(member)));
                }
            }
        }
    }
}

fn physics(model: &mut ModelData, faults: &mut Faults) {
    // Riggers type huge masses and springs on purpose, so these are bounded without a word.
    let bounded = |value: f32, most: f32| if value.is_nan() { 0.0 } else { value.clamp(0.0, most) };
    for body in &mut model.bodies {
        body.bone =
            body.bone.filter(|&bone| faults.check(bone < model.bones.len(), "rigid bodies lost a missing bone"));
        body.group &= 15;
        faults.vectors([&mut body.position, &mut body.angles]);
        let size = |value: f32| bounded(value.abs(), 1e4).max(1e-3);
        body.solid = match body.solid {
            Solid::Sphere { radius } => Solid::Sphere { radius: size(radius) },
            Solid::Box { half_size } => Solid::Box { half_size: half_size.map(size) },
            Solid::Capsule { radius, length } => Solid::Capsule { radius: size(radius), length: size(length) },
        };
        body.mass = bounded(body.mass, 1e15);
        body.friction = bounded(body.friction, 10.0);
        for share in [&mut body.linear_damping, &mut body.angular_damping, &mut body.restitution] {
            *share = bounded(*share, 1.0);
        }
    }
    model.joints.retain_mut(|joint| {
        faults.vectors([&mut joint.position, &mut joint.angles]);
        faults.vectors(joint.linear_limits.iter_mut().chain(&mut joint.angular_limits));
        for stiffness in [&mut joint.linear_stiffness, &mut joint.angular_stiffness] {
            *stiffness = stiffness.map(|value| bounded(value, 1e15));
        }
        let [a, b] = joint.bodies;
        faults.check(a != b && a.max(b) < model.bodies.len(), "joints without two bodies were dropped")
    });
}
