//! Finds and decodes a model's textures.

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;

use crate::files::Location;
use crate::format::texture;
use crate::model::{Model, Texture, Toon};
use crate::{Error, Result};

/// The most that one texture's file, and all of a model's decoded textures, may take.
const FILE_BYTES: u64 = 1 << 30;
const DECODED_BYTES: u64 = 4 << 30;

pub fn stock_toon(index: usize) -> Arc<Texture> {
    static RAMPS: LazyLock<[Arc<Texture>; 10]> =
        LazyLock::new(|| std::array::from_fn(|index| Arc::new(texture::stock_toon(index))));
    RAMPS[index].clone()
}

/// For each of the model's texture names, the picture; `None` if it is unused, missing or broken.
pub fn load(model: &Model, location: &Location, warnings: &mut Vec<String>) -> Result<Vec<Option<Arc<Texture>>>> {
    let mut is_used = vec![false; model.textures.len()];
    for material in &model.materials {
        let toon = material.toon.and_then(|toon| if let Toon::Texture(index) = toon { Some(index) } else { None });
        [material.texture, material.sphere.map(|(index, _)| index), toon]
            .into_iter()
            .flatten()
            .for_each(|index| is_used[index] = true);
    }
    let names = || model.textures.iter().enumerate().filter(|(index, name)| is_used[*index] && !name.trim().is_empty());
    let found: HashMap<usize, Location> =
        names().filter_map(|(index, name)| Some((index, location.beside(name)?))).collect();

    // Two spellings of one file share its pixels.
    let files: HashMap<&Path, &Location> = found.values().map(|file| (file.path(), file)).collect();
    let total = AtomicU64::new(0);
    let decode = |file: &Location| {
        let bytes = file.read(FILE_BYTES).map_err(|error| error.to_string())?;
        texture::decode_if(&bytes, |needed| total.fetch_add(needed, Relaxed) + needed <= DECODED_BYTES).map(Arc::new)
    };
    let decoded: HashMap<&Path, std::result::Result<Arc<Texture>, String>> =
        files.into_par_iter().map(|(path, file)| (path, decode(file))).collect();
    // Which ones were left out depends on the threads, so none is used.
    if total.into_inner() > DECODED_BYTES {
        return Err(Error::file(
            location.path(),
            format!("its textures are past the limit of {} GiB", DECODED_BYTES >> 30),
        ));
    }

    let mut textures = vec![None; model.textures.len()];
    for (index, name) in names() {
        match (found.get(&index).map(|file| &decoded[file.path()]), texture::stock_toon_named(name)) {
            (Some(Ok(texture)), _) => textures[index] = Some(texture.clone()),
            (Some(Err(problem)), _) => warnings.push(format!("texture \"{name}\" cannot be read: {problem}")),
            (None, Some(stock)) => textures[index] = Some(stock_toon(stock)),
            (None, None) => warnings.push(format!("texture \"{name}\" is missing")),
        }
    }
    Ok(textures)
}
