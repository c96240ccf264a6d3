//! Skinning on the CPU, the reference for the GPU. Four vertices that share their bones go through SIMD at once.

use std::array::from_fn;

use bytemuck::cast;
use glam::{Quat, Vec3, Vec4};
use rayon::prelude::*;
use wide::{f32x4, i32x4};

use super::{Deformation, Kind, RestVertex, SdefPoints, Skin, SkinBone, SkinnedVertex};
use crate::model::{Model, MorphKind};

/// Four vectors, one to a lane.
type Vectors = [f32x4; 3];

/// Up to this many vertices go to one thread: fewer would cost more to hand over than to skin.
const TASK_VERTICES: usize = 32_768;

/// Consecutive vertices with the same kind and bones.
struct Run {
    kind: Kind,
    bones: [usize; 4],
    first_vertex: usize,
    length: usize,
    /// Where its groups of four start in `groups`, and for SDEF in `sdefs`.
    first_group: usize,
    first_sdef: usize,
}

struct Group {
    position: Vectors,
    normal: Vectors,
    weights: [f32x4; 4],
}

pub struct CpuSkin {
    /// Runs, gathered into about [`TASK_VERTICES`] each.
    tasks: Vec<Vec<Run>>,
    groups: Vec<Group>,
    /// The centre and the two carried points.
    sdefs: Vec<[Vectors; 3]>,
    /// For each morph, the offsets with their places as `4 * group + lane`.
    morphs: Vec<Vec<(u32, Vec3)>>,
    morphed_groups: usize,
}

/// Working memory for morphs, kept between calls.
#[derive(Default)]
pub struct Scratch(Vec<[[f32; 4]; 3]>);

impl CpuSkin {
    pub fn new(model: &Model, skin: &Skin) -> Self {
        let (mut tasks, mut groups, mut sdefs) = (Vec::<Vec<Run>>::new(), Vec::new(), Vec::new());
        let mut places = Vec::with_capacity(skin.vertices.len());
        for task in skin.vertices.chunks(TASK_VERTICES) {
            let mut runs = Vec::new();
            for run in task.chunk_by(|a, b| (a.kind(), a.bones01, a.bones23) == (b.kind(), b.bones01, b.bones23)) {
                let (kind, bones, first_group) = (run[0].kind(), run[0].bones(), groups.len());
                runs.push(Run {
                    kind,
                    bones,
                    first_vertex: places.len(),
                    length: run.len(),
                    first_group,
                    first_sdef: sdefs.len(),
                });
                places.extend((4 * first_group as u32..).take(run.len()));
                for four in run.chunks(4) {
                    let four: [&RestVertex; 4] = from_fn(|lane| &four[lane.min(four.len() - 1)]);
                    let weights = from_fn(|i| four.map(|vertex| vertex.all_weights()[i]).into());
                    groups.push(Group {
                        position: lanes(four.map(|v| v.position)),
                        normal: lanes(four.map(|v| v.normal)),
                        weights,
                    });
                    if kind == Kind::Spherical {
                        let points = four.map(|vertex| skin.sdefs[vertex.kind as usize >> 3]);
                        let parts = points.map(|SdefPoints { centre, carried }| [centre, carried[0], carried[1]]);
                        sdefs.push(from_fn(|i| lanes(parts.map(|part| part[i].truncate()))));
                    }
                }
            }
            tasks.push(runs);
        }
        let place = |&(vertex, offset): &(u32, Vec3)| (places[skin.slot_of_vertex[vertex as usize] as usize], offset);
        let morphs = model.morphs.iter().map(|morph| match &morph.kind {
            MorphKind::Vertex(offsets) => offsets.iter().map(place).collect(),
            _ => Vec::new(),
        });
        let morphed = &places[..skin.morph_table.morphed_vertices as usize];
        Self {
            morphs: morphs.collect(),
            morphed_groups: morphed.last().map_or(0, |last| *last as usize / 4 + 1),
            tasks,
            groups,
            sdefs,
        }
    }

    /// Fills `output`, which has an entry for each vertex, in skinning order. Large models use all threads.
    pub fn skin(&self, deformation: &Deformation, scratch: &mut Scratch, output: &mut [SkinnedVertex]) {
        let offsets = &mut scratch.0;
        offsets.clear();
        if !deformation.morphs.is_empty() {
            offsets.resize(self.morphed_groups, [[0.0; 4]; 3]);
        }
        for morph in &deformation.morphs {
            for &(place, offset) in &self.morphs[morph.index as usize] {
                let group = &mut offsets[place as usize / 4];
                (0..3).for_each(|axis| group[axis][place as usize % 4] += offset[axis] * morph.weight);
            }
        }
        let task = |(runs, output): (&Vec<Run>, &mut [SkinnedVertex])| {
            for run in runs {
                let output = &mut output[run.first_vertex % TASK_VERTICES..][..run.length];
                self.run(run, run.bones.map(|slot| &deformation.palette[slot]), offsets, output);
            }
        };
        match &self.tasks[..] {
            [only] => task((only, output)),
            tasks => tasks.par_iter().zip(output.par_chunks_mut(TASK_VERTICES)).for_each(task),
        }
    }

    /// Skins each pose into its output. A crowd of them is shared among threads.
    pub fn skin_all<'a, 'b>(
        &self,
        poses: impl Iterator<Item = &'a Deformation> + Clone,
        scratch: &mut Scratch,
        outputs: impl Iterator<Item = &'b mut [SkinnedVertex]>,
    ) {
        if poses.clone().count() * self.groups.len() <= TASK_VERTICES {
            poses.zip(outputs).for_each(|(pose, output)| self.skin(pose, scratch, output));
        } else {
            let jobs: Vec<_> = poses.zip(outputs).collect();
            jobs.into_par_iter()
                .for_each_init(Scratch::default, |scratch, (pose, output)| self.skin(pose, scratch, output));
        }
    }

    fn run(&self, run: &Run, bones: [&SkinBone; 4], offsets: &[[[f32; 4]; 3]], output: &mut [SkinnedVertex]) {
        let source =
            Source { groups: &self.groups[run.first_group..], offsets: offsets.get(run.first_group..).unwrap_or(&[]) };
        match run.kind {
            Kind::One => source.linear::<1>(bones, output),
            Kind::Two => source.linear::<2>(bones, output),
            Kind::Four => source.linear::<4>(bones, output),
            Kind::Spherical => source.spherical(bones, &self.sdefs[run.first_sdef..], output),
            Kind::DualQuaternion => source.dual_quaternion(bones, output),
        }
    }
}

/// A run's groups with their morph offsets, which may end early.
struct Source<'a> {
    groups: &'a [Group],
    offsets: &'a [[[f32; 4]; 3]],
}

impl Source<'_> {
    /// Calls `skin` with each group's index, the group and its morphed position, and stores what it returns.
    #[inline(always)]
    fn each(&self, output: &mut [SkinnedVertex], skin: impl Fn(usize, &Group, Vectors) -> (Vectors, Vectors)) {
        for (index, (group, output)) in self.groups.iter().zip(output.chunks_mut(4)).enumerate() {
            let position = self.offsets.get(index).map_or(group.position, |&offset| add(group.position, cast(offset)));
            let ([x, y, z], normal) = skin(index, group, position);
            let vertices: [SkinnedVertex; 4] = cast(f32x4::transpose([x, y, z, octahedral(normal)]));
            match output {
                [a, b, c, d] => [*a, *b, *c, *d] = vertices,
                _ => (0..3).for_each(|lane| output[lane.min(output.len() - 1)] = vertices[lane.min(output.len() - 1)]),
            }
        }
    }

    fn linear<const BONES: usize>(&self, bones: [&SkinBone; 4], output: &mut [SkinnedVertex]) {
        let matrices: [_; BONES] = from_fn(|i| splat_matrix(bones[i]));
        self.each(output, |_, group, position| {
            let matrix = if BONES == 1 {
                matrices[0]
            } else {
                from_fn(|row| from_fn(|column| weighted::<BONES>(&group.weights, |i| matrices[i][row][column])))
            };
            (
                from_fn(|row| dot(&matrix[row], position) + matrix[row][3]),
                from_fn(|row| dot(&matrix[row], group.normal)),
            )
        });
    }

    fn spherical(&self, bones: [&SkinBone; 4], sdefs: &[[Vectors; 3]], output: &mut [SkinnedVertex]) {
        let matrices = [splat_matrix(bones[0]), splat_matrix(bones[1])];
        let cosine = bones[0].rotation.dot(bones[1].rotation);
        let rotations = [splat(bones[0].rotation.into()), splat(Vec4::from(bones[1].rotation) * cosine.signum())];
        let angle_squared = cosine.abs().min(1.0).acos().powi(2);
        self.each(output, |index, group, position| {
            // Slerp's weights are sin(w * angle), here as a series without the common factor.
            let shares: [f32x4; 4] = from_fn(|i| {
                let square = group.weights[i] * group.weights[i] * angle_squared;
                group.weights[i] * (1.0 - square * (1.0 / 6.0 - square * (1.0 / 120.0 - square * (1.0 / 5210.0))))
            });
            let rotation: [f32x4; 4] = from_fn(|axis| weighted::<2>(&shares, |i| rotations[i][axis]));
            let scale = 2.0 / (dot(&rotation, [rotation[0], rotation[1], rotation[2]]) + rotation[3] * rotation[3]);
            let [centre, carried @ ..] = &sdefs[index];
            let moved =
                |i: usize| from_fn(|row| dot(&matrices[i][row], carried[i]) + matrices[i][row][3] * group.weights[i]);
            let turned = rotate(&rotation, scale, from_fn(|axis| position[axis] - centre[axis]));
            (add(turned, add(moved(0), moved(1))), rotate(&rotation, scale, group.normal))
        });
    }

    fn dual_quaternion(&self, bones: [&SkinBone; 4], output: &mut [SkinnedVertex]) {
        let reals = bones.map(|bone| bone.rotation * bone.rotation.dot(bones[0].rotation).signum());
        let duals: [_; 4] = from_fn(|i| {
            let [x, y, z] = bones[i].rows.map(|row| row.w);
            splat((Quat::from_xyzw(x, y, z, 0.0) * reals[i] * 0.5).into())
        });
        let reals = reals.map(|real| splat(real.into()));
        self.each(output, |_, group, position| {
            let [real, dual]: [[f32x4; 4]; 2] =
                [&reals, &duals].map(|parts| from_fn(|axis| weighted::<4>(&group.weights, |i| parts[i][axis])));
            let scale = 2.0 / (dot(&real, [real[0], real[1], real[2]]) + real[3] * real[3]);
            let twist = cross(&real, [dual[0], dual[1], dual[2]]);
            let translation = from_fn(|axis| (real[3] * dual[axis] - dual[3] * real[axis] + twist[axis]) * scale);
            (add(rotate(&real, scale, position), translation), rotate(&real, scale, group.normal))
        });
    }
}

fn lanes(vectors: [Vec3; 4]) -> Vectors {
    from_fn(|axis| vectors.map(|vector| vector[axis]).into())
}

#[inline(always)]
fn splat(vector: Vec4) -> [f32x4; 4] {
    from_fn(|axis| f32x4::splat(vector[axis]))
}

#[inline(always)]
fn splat_matrix(bone: &SkinBone) -> [[f32x4; 4]; 3] {
    from_fn(|row| splat(bone.rows[row]))
}

#[inline(always)]
fn weighted<const COUNT: usize>(weights: &[f32x4; 4], value: impl Fn(usize) -> f32x4) -> f32x4 {
    (1..COUNT).fold(weights[0] * value(0), |sum, i| sum + weights[i] * value(i))
}

#[inline(always)]
fn add(a: Vectors, b: Vectors) -> Vectors {
    from_fn(|axis| a[axis] + b[axis])
}

#[inline(always)]
fn dot(a: &[f32x4; 4], b: Vectors) -> f32x4 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
fn cross(a: &[f32x4; 4], b: Vectors) -> Vectors {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// Rotates by a quaternion of any length; `scale` is 2 over its squared length.
#[inline(always)]
fn rotate(rotation: &[f32x4; 4], scale: f32x4, vector: Vectors) -> Vectors {
    let once = cross(rotation, vector);
    let twice = cross(rotation, once);
    from_fn(|axis| vector[axis] + (once[axis] * rotation[3] + twice[axis]) * scale)
}

/// The bits of [`SkinnedVertex::normal`]. Projecting onto the octahedron also normalises.
#[inline(always)]
fn octahedral([x, y, z]: Vectors) -> f32x4 {
    let scale = 32767.0 / (x.abs() + y.abs() + z.abs() + 1e-20);
    let fold = (-z).fast_max(f32x4::ZERO);
    let [u, v] = [x, y].map(|value| ((value + fold.flipsign(value)) * scale).fast_round_int());
    cast((u & i32x4::splat(0xffff)) | (v << 16))
}
