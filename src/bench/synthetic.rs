//! Made-up models for the sweeps: a tube with bones along it.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec4};

use crate::model::{
    Blend, Bone, Material, MaterialColours, Model, ModelData, Rigid, Sdef, Vertex, random, rotation_from_angles,
};
use crate::skin::{Deformation, Kind};
use crate::snapshot::Figure;

const AROUND: usize = 32;
const HEIGHT: f32 = 20.0;

/// `vertices` is rounded up to whole rings. With at least as many vertices as bones, every bone carries some.
pub fn tube(vertices: usize, bones: usize, kind: Kind) -> Model {
    let rings = vertices.div_ceil(AROUND).max(2);
    let mut model = ModelData { name: "tube".into(), ..ModelData::default() };
    let bone = |index: usize| Bone {
        name: index.to_string(),
        position: Vec3::Y * HEIGHT * index as f32 / bones as f32,
        ..Bone::default()
    };
    model.bones = (0..bones).map(bone).collect();
    for index in 0..rings * AROUND {
        let (first, share) = (index * bones / (rings * AROUND), 0.1 + 0.8 * random(0, index as u32));
        let around = Vec2::from_angle((index % AROUND) as f32 * TAU / AROUND as f32);
        let (normal, centre) =
            (Vec3::new(around.x, 0.0, around.y), Vec3::Y * HEIGHT * (index / AROUND) as f32 / (rings - 1) as f32);
        let weights = match kind {
            Kind::One => [1.0, 0.0, 0.0, 0.0],
            Kind::Two | Kind::Spherical => [share, 1.0 - share, 0.0, 0.0],
            Kind::Four | Kind::DualQuaternion => [0.7 * share, 0.7 * (1.0 - share), 0.2, 0.1],
        };
        let blend = match kind {
            Kind::Spherical => Blend::Spherical(index as u32),
            Kind::DualQuaternion => Blend::DualQuaternion,
            _ => Blend::Linear,
        };
        model.sdefs.extend(
            (kind == Kind::Spherical).then_some(Sdef { centre, references: [centre - Vec3::Y, centre + Vec3::Y] }),
        );
        let bones = [0, 1, 2, 3].map(|next| ((first + next) % bones) as u16);
        model.vertices.push(Vertex {
            position: centre + normal * 2.0,
            normal,
            blend,
            bones,
            weights,
            ..Vertex::default()
        });
    }
    for low in 0..(rings - 1) * AROUND {
        let next = low / AROUND * AROUND + (low + 1) % AROUND;
        model.indices.extend([low, low + AROUND, next, next, low + AROUND, next + AROUND].map(|index| index as u32));
    }
    let colours = MaterialColours { diffuse: Vec4::new(0.9, 0.5, 0.6, 1.0), ..MaterialColours::default() };
    model.materials.push(Material { indices: 0..model.indices.len() as u32, colours, ..Material::default() });
    Model::new(model, &mut Vec::new())
}

/// Every bone turned and moved a little, differently for each `seed`.
pub fn pose(figure: &Figure, seed: u32) -> Deformation {
    let dice = |bone: usize, first: usize| {
        Vec3::from([0, 1, 2].map(|axis| random(seed, (6 * bone + first + axis) as u32) - 0.5))
    };
    let placed = |(index, bone): (usize, &Bone)| {
        Rigid::new(rotation_from_angles(dice(index, 0) * 2.0), bone.position + dice(index, 3))
    };
    let bones: Vec<Rigid> = figure.model.bones.iter().enumerate().map(placed).collect();
    let mut deformation = Deformation::default();
    figure.skin.deform(&bones, &vec![0.0; figure.model.morphs.len()], &mut deformation);
    deformation
}
