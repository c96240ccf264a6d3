//! Changes to a description that depend on what its models hold.

use super::description::{Anchor, Cast, Count, CrowdDesc, ModelDesc};
use super::{Description, Library};
use crate::Result;
use crate::model::is_called;

impl Description {
    /// Whatever rode on the model, or followed it, is set free, unless it names no model and another has its bone.
    pub fn remove_model(&mut self, index: usize, library: &mut Library) {
        let removed = self.models.remove(index).name();
        let figures: Vec<_> = self.models.iter().map(|model| library.figure(&model.file.target).ok()).collect();
        let is_loose = |anchor: &Anchor, rider: Option<usize>| match &anchor.model {
            Some(name) => is_called(&removed, &name.target),
            None => {
                let others = figures.iter().enumerate().filter(|&(model, _)| Some(model) != rider);
                !others.flat_map(|(_, figure)| figure).any(|figure| figure.model.has_bone(&anchor.bone.target))
            }
        };
        for (rider, model) in self.models.iter_mut().enumerate() {
            model.attach.take_if(|anchor| is_loose(anchor, Some(rider)));
        }
        for anchor in self.explosions.iter_mut().map(|explosion| &mut explosion.attach).chain([&mut self.camera.follow])
        {
            anchor.take_if(|anchor| is_loose(anchor, None));
        }
    }

    /// Resizes the first crowd, or makes one of the models that dance. With 0 the cast become models again.
    pub fn set_crowd(&mut self, count: u32, library: &mut Library) -> Result<()> {
        if count == 0 {
            let casts = self.crowds.drain(..).flat_map(|crowd| crowd.cast);
            self.models
                .extend(casts.map(|cast| ModelDesc { motions: cast.motions, ..ModelDesc::new(cast.file.target) }));
            return Ok(());
        }
        if self.crowds.is_empty() {
            let cast = self.take_cast(library)?;
            self.crowds.push(CrowdDesc { cast, ..CrowdDesc::default() });
        }
        self.crowds[0].count = Count(count);
        Ok(())
    }

    /// Takes the characters off the stage; or all models, if none is one.
    fn take_cast(&mut self, library: &mut Library) -> Result<Vec<Cast>> {
        while let Some(prop) = self.models.iter().position(|model| model.attach.is_some()) {
            library.warn(&self.models[prop].file.target, "left out, since a crowd carries no props");
            self.remove_model(prop, library);
        }
        let is_character = |model: &ModelDesc| Ok(library.figure(&model.file.target)?.model.is_character());
        let characters = self.models.iter().map(is_character).collect::<Result<Vec<_>>>()?;
        let mut cast = Vec::new();
        for index in (0..characters.len()).rev().filter(|&index| characters[index] || !characters.contains(&true)) {
            let ModelDesc { file, motions, name, loops, .. } = self.models[index].clone();
            if self.models[index]
                != (ModelDesc { motions: motions.clone(), name, loops, ..ModelDesc::new(&file.target) })
            {
                library.warn(&file.target, "a crowd takes its motions, but not its other settings");
            }
            cast.insert(0, Cast { file, motions });
            self.remove_model(index, library);
        }
        Ok(cast)
    }
}
