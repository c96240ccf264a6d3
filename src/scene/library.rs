//! Loads each file once, and gathers the warnings.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Contents, FileKind, textures};
use crate::files::{Location, NameEncoding};
use crate::format::{self, Format, Parsed};
use crate::model::{Motion, Toon, limits};
use crate::skin::Skin;
use crate::snapshot::{Figure, Troupe};
use crate::{Error, Result, printable};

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

    /// Opens `path`, and fails unless it is of some kind that Odori reads.
    pub fn identify(&self, path: &Path) -> Result<(Location, FileKind)> {
        let location = self.open(path)?;
        FileKind::required(&location).map(|kind| (location, kind))
    }

    /// The largest model in the newest format, since the others are mostly props and older copies.
    pub fn likely_model(&mut self, contents: &Contents) -> Option<Location> {
        // PMX is the more compact, so a model's PMD twin can be the larger file.
        let weight = |format| match format {
            Format::Pmx => 8,
            Format::Pmd => 4,
            _ => 1,
        };
        self.largest(contents.models.iter().map(|(file, format)| (file, weight(*format))), "model")
    }

    /// The largest file by weighted size. The others are named in a warning, with how to choose one.
    pub(super) fn largest<'a>(
        &mut self,
        files: impl Iterator<Item = (&'a Location, u64)>,
        what: &str,
    ) -> Option<Location> {
        let mut files: Vec<_> = files.collect();
        files.sort_by_cached_key(|(file, weight)| Reverse(file.size().unwrap_or(0).saturating_mul(*weight)));
        let ((chosen, _), others) = files.split_first()?;
        if !others.is_empty() {
            let names: Vec<_> = others.iter().take(8).map(|(file, _)| file.path().display().to_string()).collect();
            let more = if others.len() > names.len() { ", and more that `odori inspect` lists" } else { "" };
            let advice = format!("taken as the likely {what}; for another give its path: {}{more}", names.join(", "));
            self.warn(chosen.path(), advice);
        }
        Some((*chosen).clone())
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
            location = self
                .likely_model(&Contents::of(&location)?)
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
                Ok(vec![None; model.textures.len()])
            } else {
                textures::load(&model, location, &mut warnings)
            }
        };
        let (textures, skin) = rayon::join(textures, || Skin::new(&model));
        let textures = textures?;
        let figure = Figure::new(Arc::new(model), skin, |source| match source {
            Toon::Texture(index) => textures[index].clone(),
            Toon::Shared(index) => Some(textures::stock_toon(index)),
        });
        Ok(Parsed { format, content: figure, counts, warnings })
    }
}

fn read(location: &Location) -> Result<Vec<u8>> {
    location.read(limits::FILE_BYTES).map_err(|error| Error::file(location.path(), error))
}
