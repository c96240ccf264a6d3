//! Gathers crowds: bakes each model's motion once, and gives every dancer a place and a time.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Quat, Vec2, Vec3, Vec3A};

use super::description::{Cast, Count, CrowdDesc, Formation, MOST_DANCERS, ModelDesc};
use super::{Animator, Description, Library, Simulation};
use crate::animation::Pose;
use crate::model::{Bounds, random};
use crate::skin::{ActiveMorph, Deformation};
use crate::snapshot::{BakedBone, Crowd, CrowdMesh, Figure, Member, Troupe};
use crate::{Error, Result};

/// For one model's motion. A longer one is sampled less often. Every device can bind this much.
const BAKE_BYTES: usize = 120 << 20;
/// A face keeps its strongest few.
const MOST_MORPHS: usize = 8;

impl Description {
    /// Resizes the first crowd, or makes one of the models that dance. With 0 the cast become models again.
    pub fn set_crowd(&mut self, count: u32, library: &mut Library) -> Result<()> {
        if count == 0 {
            let casts = self.crowds.drain(..).flat_map(|crowd| crowd.cast);
            self.models
                .extend(casts.map(|cast| ModelDesc { motions: cast.motions, ..ModelDesc::new(cast.file.target) }));
            return Ok(());
        }
        if self.crowds.is_empty() {
            for prop in self.models.extract_if(.., |model| model.attach.is_some()) {
                library.warn(&prop.file.target, "left out, since a crowd carries no props");
            }
            let figures =
                self.models.iter().map(|model| library.figure(&model.file.target)).collect::<Result<Vec<_>>>()?;
            let has_characters = figures.iter().any(|figure| figure.model.is_character());
            let mut cast = Vec::new();
            for index in
                (0..figures.len()).rev().filter(|&index| figures[index].model.is_character() || !has_characters)
            {
                cast.insert(
                    0,
                    Cast { file: self.models[index].file.clone(), motions: self.models[index].motions.clone() },
                );
                let model = &self.models[index];
                if *model
                    != (ModelDesc {
                        motions: model.motions.clone(),
                        name: model.name.clone(),
                        loops: model.loops,
                        ..ModelDesc::new(&model.file.target)
                    })
                {
                    library.warn(&model.file.target, "a crowd takes its motions, but not its other settings");
                }
                self.remove_model(index);
            }
            self.crowds.push(CrowdDesc { cast, ..CrowdDesc::default() });
        }
        self.crowds[0].count = Count(count);
        Ok(())
    }
}

/// One [`Crowd`] for each of each crowd's cast.
pub fn gather(description: &Description, library: &mut Library) -> Result<Vec<Arc<Crowd>>> {
    if description.crowds.iter().map(|crowd| u64::from(crowd.count.0)).sum::<u64>() > MOST_DANCERS.into() {
        return Err(Error::Usage(format!("at most {MOST_DANCERS} dancers fit in a scene's crowds together")));
    }
    let mut crowds = Vec::new();
    for desc in &description.crowds {
        if desc.cast.is_empty() {
            return Err(Error::Usage(
                "a crowd needs a model: give one, or in a scene file add [[crowd.cast]] with a `file`".into(),
            ));
        }
        for (part, cast) in desc.cast.iter().enumerate() {
            let troupe = troupe(description, cast, library)?;
            // The first few go in turn, so that everyone in the cast appears.
            let part_of = |index: u32| {
                if (index as usize) < desc.cast.len() {
                    index as usize
                } else {
                    (random(desc.seed ^ 1, index) * desc.cast.len() as f32) as usize
                }
            };
            let members: Vec<_> = (0..desc.count.0)
                .filter(|&index| part_of(index) == part)
                .map(|index| member(desc, index, troupe.motion_frames))
                .collect();
            if !members.is_empty() && !troupe.mesh.indices.is_empty() {
                crowds.push(Arc::new(Crowd { troupe, members, raster: desc.raster, has_levels: desc.lod }));
            }
        }
    }
    Ok(crowds)
}

fn member(desc: &CrowdDesc, index: u32, motion_frames: u32) -> Member {
    let (dice, count) = (|which: u32| random(desc.seed, 8 * index + which), desc.count.0);
    let columns =
        if desc.formation == Formation::Line || count <= 4 { count } else { (count as f32).sqrt().ceil() as u32 };
    let cell = Vec2::new((index % columns) as f32, (index / columns) as f32)
        - Vec2::new((columns - 1) as f32, (count.div_ceil(columns) - 1) as f32) / 2.0;
    let spot = match desc.formation {
        Formation::Circle => {
            Vec2::from_angle((f64::from(index) * 0.381_966_011_25).fract() as f32 * TAU) * (index as f32 / 3.0).sqrt()
        }
        Formation::Scatter => cell + (Vec2::new(dice(0), dice(1)) - 0.5) * 0.7,
        Formation::Grid if count > 4 => cell + Vec2::X * ((index / columns % 2) as f32 - 0.5) * 0.5,
        Formation::Grid | Formation::Line => cell,
    } * desc.spacing.0;
    // A hue at full brightness, so that a tint colours without darkening much.
    let hue = (Vec3::new(0.0, 1.0, 2.0) / 3.0 + dice(2)).map(|turn| (0.75 + (turn * TAU).cos()).clamp(0.0, 1.0));
    Member {
        position: desc.position.0 + Vec3::new(spot.x, 0.0, spot.y),
        heading: (desc.heading.0 % 360.0 + desc.heading_spread.0 * (2.0 * dice(3) - 1.0)).to_radians(),
        tint: Vec3::ONE.lerp(hue, desc.tint.0),
        time: dice(4) * desc.time_spread.0 * motion_frames as f32,
    }
}

/// Boxes around the outermost dancers, wherever their motion takes them.
pub fn outline(crowd: &Crowd) -> impl Iterator<Item = Bounds> {
    (0..16).filter_map(|turn| {
        let outward = Quat::from_rotation_y(turn as f32 * TAU / 16.0) * Vec3::X;
        let member = crowd.members.iter().max_by(|a, b| a.position.dot(outward).total_cmp(&b.position.dot(outward)))?;
        Some(crowd.troupe.bounds.transformed(&glam::Affine3A::from_rotation_translation(
            Quat::from_rotation_y(member.heading),
            member.position,
        )))
    })
}

fn troupe(description: &Description, cast: &Cast, library: &mut Library) -> Result<Arc<Troupe>> {
    let key =
        ([&cast.file].into_iter().chain(&cast.motions).map(|file| file.target.clone()).collect(), description.physics);
    if let Some(troupe) = library.troupes.get(&key) {
        return Ok(troupe.clone());
    }
    let figure = library.figure(&cast.file.target).map_err(|error| description.blame(&cast.file, error))?;
    let motions =
        cast.motions.iter().map(|file| library.motion(&file.target).map_err(|error| description.blame(file, error)));
    let (animator, bindings) = Animator::new(&figure.model, motions.collect::<Result<_>>()?);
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
