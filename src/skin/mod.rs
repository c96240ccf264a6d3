//! A model's vertices laid out for fast skinning, shared by the CPU and every GPU strategy.
//!
//! Vertices are sorted by whether a morph moves them, then by weight kind, then by bones. Neighbouring GPU threads
//! and SIMD lanes then take the same branch and read the same matrices.

mod cpu;
mod morph_table;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat3A, Quat, Vec2, Vec3, Vec3A, Vec4};

pub use cpu::{CpuSkin, Scratch};
pub use morph_table::{MorphTable, RankedSet};

use crate::model::{Blend, Bounds, Model, MorphKind, Rigid, Vertex};

/// How a vertex is skinned. The numbers are those of `shaders/include/skinning.glsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    One,
    Two,
    Four,
    Spherical,
    DualQuaternion,
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::One, Self::Two, Self::Four, Self::Spherical, Self::DualQuaternion];
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct RestVertex {
    pub position: Vec3,
    /// Two palette slots of 16 bits.
    pub bones01: u32,
    pub normal: Vec3,
    /// The [`Kind`] in the low 3 bits; above them, an SDEF vertex's index into `sdefs`.
    pub kind: u32,
    /// The fourth is what remains of 1.
    pub weights: Vec3,
    pub bones23: u32,
}

impl RestVertex {
    pub fn kind(&self) -> Kind {
        Kind::ALL[self.kind as usize & 7]
    }

    pub fn bones(&self) -> [usize; 4] {
        [self.bones01 & 0xffff, self.bones01 >> 16, self.bones23 & 0xffff, self.bones23 >> 16].map(|slot| slot as usize)
    }

    pub fn all_weights(&self) -> Vec4 {
        self.weights.extend(1.0 - self.weights.element_sum())
    }
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct SdefPoints {
    pub centre: Vec4,
    /// The point that each bone carries, times that bone's weight (so `w` is the weight).
    pub carried: [Vec4; 2],
}

/// One entry of a palette: what takes a vertex from rest to its pose, in model space.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct SkinBone {
    /// A 3x4 matrix.
    pub rows: [Vec4; 3],
    /// The same rotation, for SDEF and QDEF.
    pub rotation: Quat,
}

impl SkinBone {
    #[inline]
    pub fn new(model_from_bone: &Rigid, rest_position: Vec3A) -> Self {
        let matrix = Mat3A::from_quat(model_from_bone.rotation);
        let translation = model_from_bone.translation - matrix * rest_position;
        let columns = [matrix.x_axis, matrix.y_axis, matrix.z_axis, translation].map(|column| column.extend(0.0));
        let rows = glam::Mat4::from_cols(columns[0], columns[1], columns[2], columns[3]).transpose();
        Self { rows: [rows.x_axis, rows.y_axis, rows.z_axis], rotation: model_from_bone.rotation }
    }

    pub fn affine(&self) -> Affine3A {
        Affine3A::from_mat4(glam::Mat4::from_cols(self.rows[0], self.rows[1], self.rows[2], Vec4::W).transpose())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ActiveMorph {
    /// Among the model's morphs.
    pub index: u32,
    pub weight: f32,
}

/// What every strategy writes: 16 bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct SkinnedVertex {
    pub position: Vec3,
    /// Octahedral, as two signed 16-bit fractions.
    pub normal: u32,
}

impl SkinnedVertex {
    /// Whether the two differ by no more than rounding explains.
    pub fn is_near(&self, other: &Self) -> bool {
        self.position.distance(other.position) < 1e-3 + 2e-5 * self.position.length()
            && self.normal().distance(other.normal()) < 5e-3
    }

    pub fn normal(&self) -> Vec3 {
        let flat = Vec2::new((self.normal as i16).into(), ((self.normal >> 16) as i16).into()) / 32767.0;
        let z = 1.0 - flat.abs().element_sum();
        (flat + flat.signum() * z.min(0.0)).extend(z).normalize()
    }
}

/// All that skinning needs to know about one pose.
#[derive(Clone, Debug, Default)]
pub struct Deformation {
    pub palette: Vec<SkinBone>,
    /// The vertex morphs whose weight is not zero.
    pub morphs: Vec<ActiveMorph>,
}

pub struct Skin {
    /// In skinning order.
    pub vertices: Vec<RestVertex>,
    pub sdefs: Vec<SdefPoints>,
    pub morph_table: MorphTable,
    /// Where each of the file's vertices went.
    pub slot_of_vertex: Vec<u32>,
    /// A bit for each [`Kind`] that occurs.
    pub kinds: u32,
    /// Only bones that carry vertices get a slot in the palette. Each has its rest position and its vertices' box.
    bones: Vec<(usize, Vec3A, Bounds)>,
    vertex_morphs: Vec<u32>,
}

impl Skin {
    pub fn new(model: &Model) -> Self {
        let mut is_morphed = vec![false; model.vertices.len()];
        let mut vertex_morphs = Vec::new();
        for (index, morph) in model.morphs.iter().enumerate() {
            if let MorphKind::Vertex(offsets) = &morph.kind {
                offsets.iter().for_each(|&(vertex, _)| is_morphed[vertex as usize] = true);
                vertex_morphs.push(index as u32);
            }
        }

        let mut boxes = vec![Bounds::default(); model.bones.len().max(1)];
        for vertex in &model.vertices {
            let point = Bounds::around(vertex.position.into(), Vec3A::ZERO);
            for &bone in &vertex.bones[..bone_count(vertex)] {
                boxes[usize::from(bone)] = boxes[usize::from(bone)].union(point);
            }
        }
        let (mut bones, mut slot_of_bone) = (Vec::new(), vec![0; boxes.len()]);
        for (bone, bounds) in boxes.into_iter().enumerate().filter(|(_, bounds)| !bounds.is_empty()) {
            slot_of_bone[bone] = bones.len() as u32;
            bones.push((bone, model.bones.get(bone).map_or(Vec3A::ZERO, |bone| bone.position.into()), bounds));
        }

        let mut sdefs = Vec::new();
        let packed: Vec<RestVertex> =
            model.vertices.iter().map(|v| pack(v, model, &slot_of_bone, &mut sdefs)).collect();
        // One integer holds the whole sort key, with the file's order last to keep neighbours together.
        let key = |(index, vertex): (usize, &RestVertex)| {
            let class = u128::from(!is_morphed[index]) << 3 | u128::from(vertex.kind & 7);
            let bones = u128::from(vertex.bones01.rotate_left(16)) << 32 | u128::from(vertex.bones23.rotate_left(16));
            class << 96 | bones << 32 | index as u128
        };
        let mut keys: Vec<u128> = packed.iter().enumerate().map(key).collect();
        keys.sort_unstable();
        let mut slot_of_vertex = vec![0; keys.len()];
        keys.iter().zip(0..).for_each(|(&key, slot)| slot_of_vertex[key as u32 as usize] = slot);

        Self {
            vertices: keys.iter().map(|&key| packed[key as u32 as usize]).collect(),
            kinds: packed.iter().fold(0, |kinds, vertex| kinds | 1 << (vertex.kind & 7)),
            morph_table: MorphTable::new(model, &slot_of_vertex),
            sdefs,
            slot_of_vertex,
            bones,
            vertex_morphs,
        }
    }

    /// Whether any vertex is SDEF or QDEF.
    pub fn needs_rotations(&self) -> bool {
        self.kinds >= 1 << Kind::Spherical as u32
    }

    pub fn palette_size(&self) -> usize {
        self.bones.len()
    }

    /// The model's bone in each slot of the palette, with its rest position.
    pub fn palette_bones(&self) -> impl Iterator<Item = (usize, Vec3A)> {
        self.bones.iter().map(|&(bone, rest, _)| (bone, rest))
    }

    pub fn deform(&self, model_from_bone: &[Rigid], morph_weights: &[f32], deformation: &mut Deformation) {
        deformation.palette.clear();
        // A model with no bones hangs from one that never moves.
        let placed = |bone: usize| model_from_bone.get(bone).unwrap_or(&Rigid::IDENTITY);
        deformation.palette.extend(self.bones.iter().map(|&(bone, rest, _)| SkinBone::new(placed(bone), rest)));
        deformation.morphs.clear();
        let morphs =
            self.vertex_morphs.iter().map(|&index| ActiveMorph { index, weight: morph_weights[index as usize] });
        deformation.morphs.extend(morphs.filter(|morph| morph.weight != 0.0));
    }

    /// A box around the vertices that one of the model's bones carries, if any.
    pub fn rest_box(&self, bone: usize) -> Option<Bounds> {
        self.bones.iter().find(|(known, ..)| *known == bone).map(|&(_, _, bounds)| bounds)
    }

    /// A box around each bone's posed vertices, morphs aside.
    pub fn posed_boxes(&self, palette: &[SkinBone]) -> impl Iterator<Item = Bounds> {
        self.bones.iter().zip(palette).map(|((_, _, bounds), bone)| bounds.transformed(&bone.affine()))
    }
}

fn bone_count(vertex: &Vertex) -> usize {
    vertex.weights.iter().filter(|&&weight| weight > 0.0).count().max(1)
}

fn pack(vertex: &Vertex, model: &Model, slot_of_bone: &[u32], sdefs: &mut Vec<SdefPoints>) -> RestVertex {
    let count = bone_count(vertex);
    let mut order = [0, 1, 2, 3];
    // A dual quaternion takes its sign from the first bone, so only the other blends may be reordered.
    if vertex.blend != Blend::DualQuaternion {
        order[..count].sort_unstable_by_key(|&i| vertex.bones[i]);
    }
    let slots = order.map(|i| slot_of_bone[usize::from(vertex.bones[if i < count { i } else { order[0] }])]);
    let weights = if count == 1 { Vec4::X } else { order.map(|i| vertex.weights[i]).into() };
    let kind = match (vertex.blend, count) {
        (Blend::Spherical(index), _) => {
            let sdef = model.sdefs[index as usize];
            let mean = sdef.references[0] * vertex.weights[0] + sdef.references[1] * vertex.weights[1];
            let carried =
                [0, 1].map(|i| (sdef.centre + (sdef.references[order[i]] - mean) / 2.0).extend(1.0) * weights[i]);
            sdefs.push(SdefPoints { centre: sdef.centre.extend(1.0), carried });
            Kind::Spherical as u32 | (sdefs.len() as u32 - 1) << 3
        }
        (Blend::DualQuaternion, _) => Kind::DualQuaternion as u32,
        (Blend::Linear, 1) => Kind::One as u32,
        (Blend::Linear, 2) => Kind::Two as u32,
        (Blend::Linear, _) => Kind::Four as u32,
    };
    let (bones01, bones23) = (slots[0] | slots[1] << 16, slots[2] | slots[3] << 16);
    RestVertex { position: vertex.position, bones01, normal: vertex.normal, bones23, weights: weights.truncate(), kind }
}
