//! What morph weights do to other morphs, bones, materials and UVs. Vertex morphs are part of skinning.

use glam::{Vec4, Vec4Swizzles};

use super::Pose;
use super::rig::scaled;
use crate::model::{MaterialColours, Model, MorphKind, Shading};

/// The morphs that act before bones are posed, with every group ahead of its members.
pub fn pose_order(model: &Model) -> Vec<usize> {
    let mut waiting_groups = vec![0; model.morphs.len()];
    model.morphs.iter().flat_map(|morph| morph.kind.members()).for_each(|&(member, _)| waiting_groups[member] += 1);
    let mut ready: Vec<usize> = (0..model.morphs.len()).rev().filter(|&morph| waiting_groups[morph] == 0).collect();
    let mut order = Vec::new();
    while let Some(morph) = ready.pop() {
        let members = model.morphs[morph].kind.members();
        order.extend((!members.is_empty()).then_some(morph));
        for &(member, _) in members {
            waiting_groups[member] -= 1;
            ready.extend((waiting_groups[member] == 0).then_some(member));
        }
    }
    order.extend((0..model.morphs.len()).filter(|&morph| matches!(model.morphs[morph].kind, MorphKind::Bone(_))));
    order
}

/// Passes group and flip weights on, and applies bone morphs.
pub fn apply_to_pose(model: &Model, order: &[usize], pose: &mut Pose) {
    for &morph in order {
        let weight = pose.morph_weights[morph];
        match &model.morphs[morph].kind {
            _ if weight == 0.0 => {}
            MorphKind::Group(members) => {
                members.iter().for_each(|&(member, ratio)| pose.morph_weights[member] += weight * ratio);
            }
            MorphKind::Flip(members) => {
                // The range from 0 to 1 has a slot for each member, after one for none.
                let slot = (((members.len() + 1) as f32 * weight) as usize).min(members.len());
                if let Some(&(member, ratio)) = members[..slot].last() {
                    pose.morph_weights[member] = ratio;
                }
            }
            MorphKind::Bone(offsets) => {
                for offset in offsets {
                    let local = &mut pose.local[offset.bone];
                    local.translation += glam::Vec3A::from(offset.translation) * weight;
                    local.rotation *= scaled(offset.rotation, weight);
                }
            }
            _ => {}
        }
    }
}

fn active<'a>(model: &'a Model, weights: &'a [f32]) -> impl Iterator<Item = (&'a MorphKind, f32)> {
    model.morphs.iter().zip(weights).filter(|(_, weight)| **weight != 0.0).map(|(morph, &weight)| (&morph.kind, weight))
}

/// Fills `shadings` with each material's numbers: its own, times every factor, plus every offset.
pub fn morph_materials(model: &Model, weights: &[f32], shadings: &mut Vec<Shading>) {
    shadings.clear();
    shadings.extend(model.materials.iter().map(|material| Shading::untinted(material.colours)));
    for adds in [false, true] {
        for (kind, weight) in active(model, weights) {
            let MorphKind::Material(offsets) = kind else { continue };
            let apply =
                |value: Vec4, by: Vec4| if adds { value + by * weight } else { value * Vec4::ONE.lerp(by, weight) };
            for offset in offsets.iter().filter(|offset| offset.adds == adds) {
                let targets = offset.material.map_or(0..shadings.len(), |material| material..material + 1);
                for shading in &mut shadings[targets] {
                    shading.colours = MaterialColours::zip(&shading.colours, &offset.colours, apply);
                    let tints = if adds { &mut shading.tint_add } else { &mut shading.tint_multiply };
                    *tints = std::array::from_fn(|i| apply(tints[i], offset.tints[i]));
                }
            }
        }
    }
}

/// Fills `offsets` with what to add to which vertex's UV (`xy`) and sub-texture UV (`zw`).
pub fn morph_uvs(model: &Model, weights: &[f32], offsets: &mut Vec<(u32, Vec4)>) {
    offsets.clear();
    for (kind, weight) in active(model, weights) {
        let (moved, lanes) = match kind {
            MorphKind::Uv(moved) => (moved, Vec4::new(1.0, 1.0, 0.0, 0.0)),
            MorphKind::SubUv(moved) => (moved, Vec4::new(0.0, 0.0, 1.0, 1.0)),
            _ => continue,
        };
        offsets.extend(moved.iter().map(|&(vertex, by)| (vertex, by.extend(0.0).extend(0.0).xyxy() * lanes * weight)));
    }
}
