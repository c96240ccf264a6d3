//! The names in a description, turned into indices.

use glam::Affine3A;

use super::actor::Actor;
use super::description::{Anchor, Description, Name, likely};
use crate::model::is_called;
use crate::snapshot::Dancer;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub struct BoneOf {
    pub model: usize,
    pub bone: usize,
}

impl BoneOf {
    pub fn place(self, dancers: &[Dancer]) -> Affine3A {
        dancers[self.model].world_from_bone(self.bone)
    }
}

#[derive(Default)]
pub struct Links {
    /// For each model.
    pub attachments: Vec<Option<BoneOf>>,
    /// Each model after the one that it is attached to.
    pub placing_order: Vec<usize>,
    /// For each explosion.
    pub explosions: Vec<Option<BoneOf>>,
    /// What the camera follows.
    pub followed: Option<BoneOf>,
}

impl Links {
    pub fn new(scene: &Description, actors: &[Actor]) -> Result<Self> {
        let resolve = |anchor: &Option<Anchor>, rider| {
            anchor.as_ref().map(|anchor| find_bone(scene, actors, anchor, rider)).transpose()
        };
        let attachments: Vec<_> = scene
            .models
            .iter()
            .enumerate()
            .map(|(index, model)| resolve(&model.attach, Some(index)))
            .collect::<Result<_>>()?;
        let explosions =
            scene.explosions.iter().map(|explosion| resolve(&explosion.attach, None)).collect::<Result<_>>()?;

        let depth = |model: usize| {
            std::iter::successors(attachments[model], |anchor| attachments[anchor.model]).take(actors.len()).count()
        };
        if let Some(anchor) = (0..actors.len())
            .find(|&model| depth(model) == actors.len())
            .and_then(|model| scene.models[model].attach.as_ref())
        {
            return Err(scene.blame(&anchor.bone, Error::Usage("models are attached to each other in a loop".into())));
        }
        let mut placing_order: Vec<usize> = (0..actors.len()).collect();
        placing_order.sort_by_cached_key(|&model| depth(model));
        Ok(Self { attachments, placing_order, explosions, followed: resolve(&scene.camera.follow, None)? })
    }
}

fn find_bone(scene: &Description, actors: &[Actor], anchor: &Anchor, rider: Option<usize>) -> Result<BoneOf> {
    let names: Vec<String> = scene.models.iter().map(super::description::ModelDesc::name).collect();
    let named = anchor
        .model
        .as_ref()
        .map(|name| find_named(scene, "model", name, names.iter().map(|name| [name, name])))
        .transpose()?;
    let models = (0..actors.len()).filter(|&model| named.map_or(Some(model) != rider, |named| named == model));
    let bones: Vec<_> = models
        .flat_map(|model| (0..actors[model].figure.model.bones.len()).map(move |bone| BoneOf { model, bone }))
        .collect();
    let names = bones
        .iter()
        .map(|at| &actors[at.model].figure.model.bones[at.bone])
        .map(|bone| [&bone.name, &bone.english_name]);
    Ok(bones[find_named(
        scene,
        if named.is_none() && rider.is_some() { "bone of another model" } else { "bone" },
        &anchor.bone,
        names,
    )?])
}

/// The first of `known` with that Japanese or English name.
pub fn find_named<'a>(
    scene: &Description,
    what: &str,
    name: &Name,
    known: impl Iterator<Item = [&'a String; 2]> + Clone,
) -> Result<usize> {
    let wanted = &name.target;
    let position = |language: usize| known.clone().position(|names| is_called(names[language], wanted));
    position(0).or_else(|| position(1)).ok_or_else(|| {
        let advice = likely(wanted, known.clone().flatten().map(String::as_str));
        scene.blame(name, Error::Usage(format!("there is no {what} named `{wanted}`{advice}")))
    })
}
