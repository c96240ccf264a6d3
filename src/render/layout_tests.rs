//! Every struct that the host shares with a shader must have the same members at the same offsets.

use std::collections::BTreeMap;
use std::mem::offset_of;

use spirq::ReflectConfig;
use spirq::ty::Type;
use spirq::var::Variable;

use super::crowd::{Bucket, CrowdDraw, CrowdPose};
use super::figure::SurfaceVertex;
use super::frame::Frame;
use super::julia::JuliaStep;
use super::material::Material;
use super::mesh::MeshDraw;
use super::shaders;
use super::shape::ShapeDraw;
use super::skinning::{SkinJob, SkinSizes};
use crate::skin::{ActiveMorph, RankedSet, RestVertex, SdefPoints, SkinBone, SkinnedVertex};
use crate::snapshot::{BakedBone, Burst, CrowdVertex, Member, MeshletLane};

/// Each member's name and offset, and the size.
type Layout = (Vec<(String, usize)>, usize);

macro_rules! layouts {
    ($($name:ident { $($member:ident)* })*) => {
        BTreeMap::from([$((stringify!($name), (vec![$((stringify!($member).to_owned(), offset_of!($name, $member))),*], size_of::<$name>()))),*])
    };
}

/// Blocks with one member or an open end only wrap other types.
fn collect(ty: &Type, found: &mut Vec<(String, Layout)>) {
    match ty {
        Type::Array(array) => collect(&array.element_ty, found),
        Type::Struct(block) => {
            block.members.iter().for_each(|member| collect(&member.ty, found));
            let members = block.members.iter().map(|member| (member.name.clone().unwrap(), member.offset.unwrap()));
            let is_open = block.members.iter().any(
                |member| matches!(&member.ty, Type::Array(array) if array.nelement.is_none_or(|count| count == 0)),
            );
            if block.members.len() > 1 && !is_open {
                found.push((block.name.clone().unwrap(), (members.collect(), ty.nbyte().unwrap())));
            }
        }
        _ => {}
    }
}

/// spirq cannot evaluate all of these, and no layout depends on one.
fn without_constant_expressions(words: &[u32]) -> Vec<u32> {
    const OP_SPEC_CONSTANT_OP: u32 = 52;
    let (mut kept, mut rest) = (words[..5].to_vec(), &words[5..]);
    while let Some(instruction) = rest.first().copied().and_then(|head| rest.split_off(..head as usize >> 16)) {
        kept.extend(instruction.iter().filter(|_| instruction[0] & 0xffff != OP_SPEC_CONSTANT_OP));
    }
    kept
}

#[test]
fn host_structs_match_the_spirv() {
    let host: BTreeMap<&str, Layout> = layouts! {
        ActiveMorph { index weight }
        BakedBone { rotation position }
        Bucket { index_count drawn_dancers first_index base_vertex first_instance meshlets groups one rasterised_dancers error longest_edge }
        Burst { origin age seed particles first_spark life life_spread speed size size_spread gravity drag smoke }
        CrowdDraw { sizes dancers first_dancer level first_meshlet casts_shadows error }
        CrowdPose { sizes dancers bones samples frame motion_frames error_pixels edge_pixels casts_shadows }
        CrowdVertex { uvs slot material flags edge_size }
        Frame { clip_from_world view_from_world shadow_from_world eye light_colour pixel_size toward_light outline_pixels size shadow_texel }
        JuliaStep { c corner extent steps hue background brightness fade texel }
        Material { lit specular edge shade edge_size tint_multiply tint_add features id layers padding }
        Member { position heading tint time }
        MeshDraw { world_from_model skin_sizes instance lift peak shadow_map }
        MeshletLane { vertex triangle }
        RankedSet { members first }
        RestVertex { position bones01 normal kind weights bones23 }
        SdefPoints { centre carried }
        ShapeDraw { world_from_shape colour }
        SkinBone { rows rotation }
        SkinJob { sizes first_instance instances vertex_stride }
        SkinSizes { vertices morphed_vertices words_per_block bone_stride morph_stride }
        SkinnedVertex { position normal }
        SurfaceVertex { uvs edge_scale }
    };
    let mut found = Vec::new();
    // The benchmark checks its own kernels by their output.
    for shader in shaders::ALL.iter().filter(|shader| !shader.name.starts_with("bench_")) {
        for variable in ReflectConfig::new()
            .spv(&without_constant_expressions(shader.words)[..])
            .ref_all_rscs(true)
            .reflect()
            .unwrap()
            .iter()
            .flat_map(|entry| &entry.vars)
        {
            if let Variable::Descriptor { ty, .. } | Variable::PushConstant { ty, .. } = variable {
                collect(ty, &mut found);
            }
        }
    }
    for (name, layout) in &found {
        assert_eq!(host.get(name.as_str()), Some(layout), "{name}");
    }
    for name in host.keys() {
        assert!(found.iter().any(|(known, _)| known == name), "no shader has {name}");
    }
}
