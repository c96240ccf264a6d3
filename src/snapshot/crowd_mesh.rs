//! A figure's triangles at several detail levels, cut into meshlets.

use std::collections::HashMap;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use meshopt::{SimplifyOptions, VertexDataAdapter};
use rayon::prelude::*;

use super::Figure;
use crate::model::Shading;
use crate::skin::{Deformation, SkinnedVertex};

pub const LEVELS: usize = 7;
/// The most vertices, and the most triangles, in a meshlet.
pub const MESHLET_LANES: usize = 128;
/// How far each level may stray from the model, in its units. Any further and limbs vanish, which pales a far crowd.
const ERRORS: [f32; LEVELS] = [0.0, 0.008, 0.016, 0.032, 0.064, 0.125, 0.22];
const NONE: u32 = u32::MAX;

/// See `shaders/include/crowd.glsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct CrowdVertex {
    pub uvs: Vec4,
    pub slot: u32,
    pub material: u32,
    pub flags: u32,
    pub edge_size: f32,
}

/// See `shaders/include/visibility.glsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct MeshletLane {
    pub vertex: u32,
    pub triangle: u32,
}

#[derive(Clone, Debug)]
pub struct Level {
    pub indices: Range<u32>,
    pub meshlets: Range<u32>,
    pub error: f32,
    pub longest_edge: f32,
}

#[derive(Default)]
pub struct CrowdMesh {
    /// No two materials share one, so that a single draw can hold them all.
    pub vertices: Vec<CrowdVertex>,
    pub indices: Vec<u32>,
    pub lanes: Vec<MeshletLane>,
    /// From the full model down.
    pub levels: Vec<Level>,
}

impl CrowdMesh {
    /// How many poses simplifying looks at.
    pub const EXAMPLES: usize = 3;

    /// The `examples` keep joints from being simplified away: at rest an elbow is only the middle of a straight tube.
    pub fn new(figure: &Figure, shadings: &[Shading], examples: &[Deformation]) -> Self {
        let (mut mesh, model) = (Self::default(), &figure.model);
        let mut parts = Vec::new();
        // What is less than half there is cut away anyhow.
        for (index, material) in
            model.materials.iter().enumerate().filter(|(index, _)| shadings[*index].colours.diffuse.w >= 0.5)
        {
            let (colours, first, mut local_of) = (shadings[index].colours, mesh.vertices.len(), HashMap::new());
            let is_outlined = material.outline && colours.edge_size > 0.0 && colours.edge.w >= 0.5;
            let is_cut_out = figure.maps[index].has_alpha && figure.maps[index].texture.is_some();
            let flags = [material.two_sided, is_outlined, material.ground_shadow, is_cut_out]
                .into_iter()
                .zip(0..)
                .map(|(is, bit)| u32::from(is) << bit)
                .sum();
            let local = |&original: &u32| {
                *local_of.entry(original).or_insert_with(|| {
                    let (vertex, slot) =
                        (&model.vertices[original as usize], figure.skin.slot_of_vertex[original as usize]);
                    let (uvs, edge_size) =
                        (Vec4::from((vertex.uv, vertex.sub_uv)), colours.edge_size * vertex.edge_scale);
                    mesh.vertices.push(CrowdVertex { uvs, slot, material: index as u32, flags, edge_size });
                    (mesh.vertices.len() - 1 - first) as u32
                })
            };
            let indices: Vec<u32> = model.indices[material.indices.start as usize..material.indices.end as usize]
                .iter()
                .map(local)
                .collect();
            parts.extend((!indices.is_empty()).then_some((first..mesh.vertices.len(), indices)));
        }

        let poses: Vec<_> = examples.iter().map(|example| figure.skinned(example)).collect();
        let positions: Vec<Vec3> =
            mesh.vertices.iter().map(|vertex| figure.skin.vertices[vertex.slot as usize].position).collect();
        let simplify_part = |(range, indices): (Range<usize>, Vec<u32>)| {
            let mut levels = simplify(indices, &mesh.vertices[range.clone()], &positions[range.clone()], &poses);
            levels.iter_mut().flatten().for_each(|index| *index += range.start as u32);
            levels
        };
        let parts: Vec<_> = parts.into_par_iter().map(simplify_part).collect();
        for (level, error) in ERRORS.into_iter().enumerate() {
            mesh.add_level(
                &parts.iter().flat_map(|levels| &levels[level]).copied().collect::<Vec<_>>(),
                &positions,
                error,
            );
        }
        mesh
    }

    fn add_level(&mut self, indices: &[u32], positions: &[Vec3], error: f32) {
        let (first_index, first_meshlet) = (self.indices.len() as u32, self.meshlets());
        let adapter = VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<Vec3>(), 0)
            .ok()
            .filter(|_| !indices.is_empty());
        for meshlets in
            adapter.iter().map(|adapter| meshopt::build_meshlets(indices, adapter, MESHLET_LANES, MESHLET_LANES, 0.0))
        {
            for meshlet in meshlets.iter() {
                let triangles = meshlet.triangles.as_chunks::<3>().0;
                self.indices.extend(meshlet.triangles.iter().map(|&corner| meshlet.vertices[usize::from(corner)]));
                self.lanes.extend((0..MESHLET_LANES).map(|lane| MeshletLane {
                    vertex: meshlet.vertices.get(lane).copied().unwrap_or(NONE),
                    triangle: triangles.get(lane).map_or(NONE, |&[a, b, c]| u32::from_le_bytes([a, b, c, 0])),
                }));
            }
        }
        let edges = indices.as_chunks().0.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
        let longest_edge =
            edges.map(|(from, to)| positions[from as usize].distance(positions[to as usize])).fold(0.0, f32::max);
        self.levels.push(Level {
            indices: first_index..self.indices.len() as u32,
            meshlets: first_meshlet..self.meshlets(),
            error,
            longest_edge,
        });
    }

    pub fn meshlets(&self) -> u32 {
        (self.lanes.len() / MESHLET_LANES) as u32
    }
}

/// One material's indices at each level.
fn simplify(
    indices: Vec<u32>,
    vertices: &[CrowdVertex],
    positions: &[Vec3],
    poses: &[Vec<SkinnedVertex>],
) -> [Vec<u32>; LEVELS] {
    let rest: &[[f32; 3]] = bytemuck::cast_slice(positions);
    let attributes = vertices.iter().flat_map(|vertex| {
        let posed = poses.iter().flat_map(|pose| pose[vertex.slot as usize].position.to_array());
        // A texture spans about three units of a dancer.
        posed.map(|coordinate| coordinate * 0.5).chain([vertex.uvs.x * 3.0, vertex.uvs.y * 3.0])
    });
    let (attributes, count): (Vec<f32>, _) = (attributes.collect(), 3 * poses.len() + 2);
    // meshopt scales positions to a unit cube, and leaves attributes as they are.
    let weights = vec![meshopt::simplify_scale_decoder(rest).max(1e-6).recip(); count];
    let (options, locks) = (SimplifyOptions::ErrorAbsolute | SimplifyOptions::Permissive, vec![false; rest.len()]);
    ERRORS.map(|error| match error {
        0.0 => indices.clone(),
        _ => meshopt::simplify_with_attributes_and_locks_decoder(
            &indices,
            rest,
            &attributes,
            &weights,
            4 * count,
            &locks,
            0,
            error,
            options,
            None,
        ),
    })
}
