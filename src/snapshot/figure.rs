//! What never changes about a model on the stage.

use std::sync::{Arc, OnceLock};

use crate::model::{Model, SphereMode, Texture, Toon};
use crate::skin::{CpuSkin, Deformation, Scratch, Skin, SkinnedVertex};

/// A model with its textures, ready to be skinned and drawn. Dancers share it.
pub struct Figure {
    pub model: Arc<Model>,
    pub skin: Skin,
    /// Only those that a material uses.
    pub textures: Vec<Arc<Texture>>,
    /// For each material.
    pub maps: Vec<Maps>,
    cpu_skin: OnceLock<CpuSkin>,
}

/// A material's textures, as indices into its figure's. One that is missing has no effect.
#[derive(Clone, Copy, Debug, Default)]
pub struct Maps {
    pub texture: Option<usize>,
    pub sphere: Option<(usize, SphereMode)>,
    pub toon: Option<usize>,
    /// Whether these textures can make the material less than opaque.
    pub has_alpha: bool,
}

impl Figure {
    /// `find` gives the texture with an index in the model's list, or a stock toon ramp.
    pub fn new(model: Arc<Model>, skin: Skin, find: impl Fn(Toon) -> Option<Arc<Texture>>) -> Self {
        let (mut textures, mut is_opaque) = (Vec::<Arc<Texture>>::new(), Vec::new());
        let mut maps = Vec::new();
        for material in &model.materials {
            let mut index_of = |source: Toon| {
                let texture = find(source)?;
                textures.iter().position(|known| Arc::ptr_eq(known, &texture)).or_else(|| {
                    is_opaque.push(texture.is_opaque());
                    textures.push(texture);
                    Some(textures.len() - 1)
                })
            };
            let texture = material.texture.and_then(|index| index_of(Toon::Texture(index)));
            let sphere = material.sphere.and_then(|(index, mode)| Some((index_of(Toon::Texture(index))?, mode)));
            let toon = material.toon.and_then(&mut index_of);
            let multiplied = sphere.filter(|&(_, mode)| mode != SphereMode::Add).map(|(index, _)| index);
            let has_alpha = texture.into_iter().chain(multiplied).any(|index| !is_opaque[index]);
            maps.push(Maps { texture, sphere, toon, has_alpha });
        }
        Self { model, skin, textures, maps, cpu_skin: OnceLock::new() }
    }

    pub fn untextured(model: Model) -> Self {
        let skin = Skin::new(&model);
        Self::new(Arc::new(model), skin, |_| None)
    }

    /// The vertices in skinning order, by the CPU: the reference for every strategy.
    pub fn skinned(&self, deformation: &Deformation) -> Vec<SkinnedVertex> {
        let mut vertices = vec![SkinnedVertex::default(); self.skin.vertices.len()];
        self.cpu_skin().skin(deformation, &mut Scratch::default(), &mut vertices);
        vertices
    }

    /// Laid out on first use, since a real GPU never asks.
    pub fn cpu_skin(&self) -> &CpuSkin {
        self.cpu_skin.get_or_init(|| CpuSkin::new(&self.model, &self.skin))
    }
}
