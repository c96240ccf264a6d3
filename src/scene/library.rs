//! Loads each file once, and gathers the warnings.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;

use super::inputs::{Contents, FileKind};
use crate::files::{Location, NameEncoding};
use crate::format::{self, Parsed, texture};
use crate::model::{Model, Motion, Texture, Toon, limits};
use crate::skin::Skin;
use crate::snapshot::{Figure, Troupe};
use crate::{Error, Result, printable};

/// The most that one texture's file, and all of a model's decoded textures, may take.
const TEXTURE_FILE_BYTES: u64 = 1 << 30;
const MODEL_TEXTURE_BYTES: usize = 4 << 30;

static STOCK_TOONS: LazyLock<[Arc<Texture>; 10]> =
    LazyLock::new(|| std::array::from_fn(|index| Arc::new(texture::stock_toon(index))));

#[derive(Clone, Default)]
pub struct Library {
    pub zip_names: NameEncoding,
    /// For callers that draw nothing.
    pub skip_textures: bool,
    /// One line each, safe to print.
    pub warnings: Vec<String>,
    figures: HashMap<PathBuf, Arc<Figure>>,
    motions: HashMap<PathBuf, Arc<Motion>>,
    /// By model and motions, and whether physics is on.
    pub(super) troupes: HashMap<(Vec<PathBuf>, bool), Arc<Troupe>>,
}

/// A sound file, not yet decoded.
#[derive(Clone)]
pub struct Music {
    pub location: Location,
    /// ffmpeg's name for its container.
    pub format: &'static str,
}

/// A model with its textures, and what reading them found out.
pub type LoadedModel = Parsed<Figure>;

impl Library {
    pub fn warn(&mut self, path: &Path, warning: impl std::fmt::Display) {
        let line = printable(&format!("{}: {warning}", path.display())).into_owned();
        if !self.warnings.contains(&line) {
            self.warnings.push(line);
        }
    }

    pub fn open(&self, path: &Path) -> Result<Location> {
        Location::open(path, self.zip_names).map_err(|error| Error::file(path, error))
    }

    /// Drops what no scene uses any more.
    pub fn forget_unused(&mut self) {
        self.troupes.retain(|_, troupe| Arc::strong_count(troupe) > 1);
        self.figures.retain(|_, figure| Arc::strong_count(figure) > 1);
        self.motions.retain(|_, motion| Arc::strong_count(motion) > 1);
    }

    /// The model at `path`, or the likely one in the zip or folder there.
    pub fn figure(&mut self, path: &Path) -> Result<Arc<Figure>> {
        if let Some(figure) = self.figures.get(path) {
            return Ok(figure.clone());
        }
        let mut location = self.open(path)?;
        if location.is_folder() {
            location = Contents::of(&location)?
                .likely_model(self)
                .ok_or_else(|| Error::file(path, "there is no model in it"))?;
        }
        let loaded = self.read_model(&location)?;
        loaded.warnings.iter().for_each(|warning| self.warn(location.path(), warning));
        Ok(self.figures.entry(path.into()).or_insert(Arc::new(loaded.content)).clone())
    }

    pub fn motion(&mut self, path: &Path) -> Result<Arc<Motion>> {
        if let Some(motion) = self.motions.get(path) {
            return Ok(motion.clone());
        }
        let parsed = Self::read_motion(&self.open(path)?)?;
        parsed.warnings.iter().for_each(|warning| self.warn(path, warning));
        Ok(self.motions.entry(path.into()).or_insert(Arc::new(parsed.content)).clone())
    }

    pub fn music(&self, path: &Path) -> Result<Music> {
        let location = self.open(path)?;
        match FileKind::of(&location)? {
            Some(FileKind::Sound(format)) => Ok(Music { location, format }),
            _ => Err(Error::file(path, "not a WAV, MP3, OGG or FLAC file")),
        }
    }

    pub fn read_motion(location: &Location) -> Result<Parsed<Motion>> {
        format::read_motion(&read(location)?).map_err(|error| Error::file(location.path(), error))
    }

    pub fn read_model(&self, location: &Location) -> Result<LoadedModel> {
        let parsed = format::read_model(&read(location)?).map_err(|error| Error::file(location.path(), error))?;
        let Parsed { format, content: model, counts, mut warnings } = parsed;
        let textures = || {
            if self.skip_textures {
                vec![None; model.textures.len()]
            } else {
                load_textures(&model, location, &mut warnings)
            }
        };
        let (textures, skin) = rayon::join(textures, || Skin::new(&model));
        let figure = Figure::new(Arc::new(model), skin, |source| match source {
            Toon::Texture(index) => textures[index].clone(),
            Toon::Shared(index) => Some(STOCK_TOONS[index].clone()),
        });
        Ok(Parsed { format, content: figure, counts, warnings })
    }
}

fn read(location: &Location) -> Result<Vec<u8>> {
    location.read(limits::FILE_BYTES).map_err(|error| Error::file(location.path(), error))
}

/// For each of the model's texture names, the picture; `None` if it is unused, missing or broken.
fn load_textures(model: &Model, location: &Location, warnings: &mut Vec<String>) -> Vec<Option<Arc<Texture>>> {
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
    let total = std::sync::atomic::AtomicUsize::new(0);
    let decode = |file: &Location| {
        if total.load(std::sync::atomic::Ordering::Relaxed) > MODEL_TEXTURE_BYTES {
            return Err(format!("the model's textures are past the limit of {} GiB", MODEL_TEXTURE_BYTES >> 30));
        }
        let texture = texture::decode(&file.read(TEXTURE_FILE_BYTES).map_err(|error| error.to_string())?)?;
        total.fetch_add(texture.pixels.len(), std::sync::atomic::Ordering::Relaxed);
        Ok(Arc::new(texture))
    };
    let decoded: HashMap<&Path, std::result::Result<Arc<Texture>, String>> =
        files.into_par_iter().map(|(path, file)| (path, decode(file))).collect();

    let mut textures = vec![None; model.textures.len()];
    for (index, name) in names() {
        match (found.get(&index).map(|file| &decoded[file.path()]), texture::stock_toon_named(name)) {
            (Some(Ok(texture)), _) => textures[index] = Some(texture.clone()),
            (Some(Err(problem)), _) => warnings.push(format!("texture \"{name}\" cannot be read: {problem}")),
            (None, Some(stock)) => textures[index] = Some(STOCK_TOONS[stock].clone()),
            (None, None) => warnings.push(format!("texture \"{name}\" is missing")),
        }
    }
    textures
}
