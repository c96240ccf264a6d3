//! Vertex morphs stored so that a vertex can find its offset in a given morph in constant time.
//!
//! A face has hundreds of morphs and a frame uses a handful, so a vertex asks only about those.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use crate::model::{Model, MorphKind};

/// A set of up to 32 things whose entries lie together in some list, in the order of their bits.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct RankedSet {
    pub members: u32,
    pub first: u32,
}

impl RankedSet {
    /// Adds `bit`, which must be above all members, with its entry at `index`.
    fn add(&mut self, bit: u32, index: usize) {
        if self.members == 0 {
            self.first = index as u32;
        }
        self.members |= 1 << bit;
    }
}

#[derive(Default)]
pub struct MorphTable {
    /// Morphs move only this many vertices, which come first in skinning order.
    pub morphed_vertices: u32,
    pub words_per_block: u32,
    /// For each block of 32 vertices, `words_per_block` sets of the morphs that touch it. They lead into `vertex_sets`.
    pub morph_sets: Vec<RankedSet>,
    /// The vertices of a block that one morph moves. They lead into `offsets`.
    pub vertex_sets: Vec<RankedSet>,
    pub offsets: Vec<Vec4>,
}

impl MorphTable {
    pub fn new(model: &Model, slot_of_vertex: &[u32]) -> Self {
        let mut entries: Vec<((u32, u32, u32), Vec3)> = Vec::new();
        for (morph, index) in model.morphs.iter().zip(0..) {
            if let MorphKind::Vertex(offsets) = &morph.kind {
                let slots = offsets.iter().map(|&(vertex, offset)| (slot_of_vertex[vertex as usize], offset));
                entries.extend(slots.map(|(slot, offset)| ((slot / 32, index, slot % 32), offset)));
            }
        }
        entries.sort_by_key(|&((block, morph, lane), _)| u64::from(block) << 32 | u64::from(morph << 5 | lane));

        let morphed_vertices = entries.iter().map(|((block, _, lane), _)| block * 32 + lane + 1).max().unwrap_or(0);
        let words_per_block = (model.morphs.len() as u32).div_ceil(32);
        let morph_sets = vec![RankedSet::default(); (morphed_vertices.div_ceil(32) * words_per_block) as usize];
        let mut table = Self { morphed_vertices, words_per_block, morph_sets, ..Self::default() };
        for touched in entries.chunk_by(|(a, _), (b, _)| (a.0, a.1) == (b.0, b.1)) {
            let ((block, morph, _), _) = touched[0];
            table.morph_sets[(block * words_per_block + morph / 32) as usize].add(morph % 32, table.vertex_sets.len());
            let mut vertices = RankedSet::default();
            // A morph may list a vertex twice.
            for same in touched.chunk_by(|(a, _), (b, _)| a == b) {
                vertices.add(same[0].0.2, table.offsets.len());
                table.offsets.push(same.iter().map(|(_, offset)| offset).sum::<Vec3>().extend(0.0));
            }
            table.vertex_sets.push(vertices);
        }
        table
    }
}
