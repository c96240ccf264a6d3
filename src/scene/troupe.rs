//! Bakes a model's motion, physics included, once for all who dance it in crowds.

use std::sync::Arc;

use glam::{Quat, Vec3A};

use super::description::Cast;
use super::{Animator, Description, Library, Simulation};
use crate::Result;
use crate::animation::Pose;
use crate::model::Bounds;
use crate::skin::{ActiveMorph, Deformation};
use crate::snapshot::{BakedBone, CrowdMesh, Figure, Troupe};

/// For one model's motion. A longer one is sampled less often. Every device can bind this much.
const BAKE_BYTES: usize = 120 << 20;
/// A face keeps its strongest few.
const MOST_MORPHS: usize = 8;

pub fn troupe(description: &Description, cast: &Cast, library: &mut Library) -> Result<Arc<Troupe>> {
    let key =
        ([&cast.file].into_iter().chain(&cast.motions).map(|file| file.target.clone()).collect(), description.physics);
    if let Some(troupe) = library.troupes.get(&key) {
        return Ok(troupe.clone());
    }
    let figure = library.figure(&cast.file.target).map_err(|error| description.blame(&cast.file, error))?;
    let motions =
        cast.motions.iter().map(|file| library.motion(&file.target).map_err(|error| description.blame(file, error)));
    let (animator, bindings) = Animator::new(&figure.model, &motions.collect::<Result<Vec<_>>>()?);
    for (file, binding) in cast.motions.iter().zip(bindings) {
        binding.warnings(&figure.model.name).for_each(|warning| library.warn(&file.target, warning));
    }
    let troupe = Arc::new(bake(figure, &animator, description.physics));
    Ok(library.troupes.entry(key).or_insert(troupe).clone())
}

fn bake(figure: Arc<Figure>, animator: &Animator, with_physics: bool) -> Troupe {
    let (model, skin, motion_frames) = (&figure.model, &figure.skin, animator.last_frame());
    let most_samples = BAKE_BYTES / ((skin.palette_size() + 1) * size_of::<BakedBone>()) - 1;
    let samples = (motion_frames as usize + 1).min(most_samples).max(2);
    let (mut simulation, mut pose) = (Simulation::new(model, 0).filter(|_| with_physics), Pose::rest(model));
    let still = |position: glam::Vec4| BakedBone { rotation: Quat::IDENTITY, position };
    let mut bones: Vec<_> =
        skin.palette_bones().map(|(_, rest)| still(rest.extend(1.0))).chain([still(glam::Vec4::ZERO)]).collect();
    let (mut morphs, mut examples, mut bounds, mut deformation) =
        (Vec::new(), Vec::new(), Bounds::default(), Deformation::default());
    let mut shadings = Vec::new();
    for sample in 0..samples {
        animator.pose(f64::from(motion_frames) * sample as f64 / (samples - 1) as f64, simulation.as_mut(), &mut pose);
        skin.deform(&pose.model_from_bone, &pose.morph_weights, &mut deformation);
        let posed: Bounds = skin.posed_boxes(&deformation.palette).collect();
        let reach = |part: Bounds| ((part.centre() - posed.centre()).abs() + part.half_size()).length();
        // The margin is for morphs, outlines, and what SDEF bulges.
        let radius = skin.posed_boxes(&deformation.palette).map(reach).fold(0.0, f32::max) + 0.5;
        let placed = skin.palette_bones().map(|(bone, _)| pose.model_from_bone.get(bone).copied().unwrap_or_default());
        bones.extend(placed.map(|bone| BakedBone { rotation: bone.rotation, position: bone.translation.extend(1.0) }));
        bones.push(still(Vec3A::extend(posed.centre(), if pose.visible { radius } else { -radius })));
        bounds = bounds.union(posed);

        deformation.morphs.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
        morphs.push(std::array::from_fn::<ActiveMorph, MOST_MORPHS, _>(|i| {
            deformation.morphs.get(i).copied().unwrap_or_default()
        }));
        examples.extend(
            (1..=CrowdMesh::EXAMPLES)
                .filter(|example| sample == samples * example / (CrowdMesh::EXAMPLES + 1))
                .map(|_| deformation.clone()),
        );
        if sample == 0 {
            crate::animation::morph_materials(model, &pose.morph_weights, &mut shadings);
        }
    }
    let morph_stride =
        morphs.iter().map(|list| list.iter().filter(|morph| morph.weight != 0.0).count()).fold(0, usize::max);
    let morphs = morphs.iter().flat_map(|list| &list[..morph_stride]).copied().collect();
    Troupe {
        mesh: CrowdMesh::new(&figure, &shadings, &examples),
        figure,
        shadings,
        motion_frames,
        samples,
        bones,
        morphs,
        morph_stride,
        bounds,
    }
}
