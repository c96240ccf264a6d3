//! Reading and writing scene files, with errors that give the line and the likely fix.

use std::path::{Component, Path, PathBuf};

use super::{Description, File, Reference};
use crate::files::{BUILTIN, Location, NameEncoding};
use crate::{Error, Result};

/// Every later release must open every earlier version.
pub const VERSION: u32 = 1;
const MOST_BYTES: u64 = 16 << 20;

/// Each is `assets/NAME.toml`.
pub const DEMOS: [&str; 7] = ["showcase", "dancer", "shatter", "julia", "explosion", "capsules", "crowd"];

/// The file that a description came from.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
}

impl Source {
    fn error(&self, offset: usize, problem: &str) -> Error {
        let line =
            1 + self.text.as_bytes()[..offset.min(self.text.len())].iter().filter(|&&byte| byte == b'\n').count();
        Error::file(&self.path, format!("line {line}: {problem}"))
    }

    fn parse<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text)
            .map_err(|error| self.error(error.span().map_or(0, |span| span.start), &with_advice(error.message())))
    }
}

impl Description {
    pub fn demo(name: &str) -> Result<Self> {
        Self::read(Path::new(&format!("{BUILTIN}{name}.toml")))
    }

    pub fn read(path: &Path) -> Result<Self> {
        let bytes = Location::open(path, NameEncoding::default()).and_then(|file| file.read(MOST_BYTES));
        Self::parse(&bytes.map_err(|error| Error::file(path, error))?, path)
    }

    /// `path` is for messages, and for the paths inside, which are relative to it.
    pub fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        #[derive(serde::Deserialize)]
        struct Versioned {
            version: Option<toml::Spanned<u32>>,
        }
        let (text, _, is_garbled) = encoding_rs::UTF_8.decode(bytes);
        let source = Source { path: path.into(), text: text.into_owned() };
        if is_garbled {
            let offset = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            return Err(source.error(offset, "this is not UTF-8; save the file in that encoding"));
        }
        // The version comes first, since a newer file would otherwise fail on some new key.
        match source.parse::<Versioned>()?.version {
            Some(version) if *version.get_ref() == VERSION => {}
            Some(version) => {
                return Err(source.error(version.span().start, &format!("this Odori reads only version {VERSION}")));
            }
            None => {
                return Err(
                    source.error(0, &format!("the format's version is missing; begin with `version = {VERSION}`"))
                );
            }
        }
        let mut description: Self = source.parse()?;
        for file in description.files() {
            if file.target.as_os_str().is_empty() {
                return Err(source.error(file.offset.unwrap_or(0), "this path is empty; name a file, or leave it out"));
            }
            file.target = path.with_file_name(file.target.to_string_lossy().replace('\\', "/"));
        }
        Ok(Self { source: Some(source), ..description })
    }

    /// The text of a scene file that is to be saved at `path`.
    pub fn to_toml(&self, path: &Path) -> Result<String> {
        let mut saved = self.clone();
        let absolute = |path: &Path| {
            path.canonicalize().or_else(|_| std::path::absolute(path)).map_err(|error| Error::file(path, error))
        };
        let folder = absolute(&path.with_file_name("."))?;
        for file in saved.files() {
            file.target = relative(&absolute(&file.target)?, &folder);
        }
        toml::to_string(&saved).map_err(|error| Error::file(path, error))
    }

    /// Every path that is not built in.
    fn files(&mut self) -> impl Iterator<Item = &mut File> {
        let models = self.models.iter_mut().flat_map(|model| model.motions.iter_mut().chain([&mut model.file]));
        let casts = self
            .crowds
            .iter_mut()
            .flat_map(|crowd| &mut crowd.cast)
            .flat_map(|cast| cast.motions.iter_mut().chain([&mut cast.file]));
        let files =
            models.chain(casts).chain(&mut self.camera.motions).chain(self.music.as_mut().map(|music| &mut music.file));
        files.filter(|file| !file.target.to_string_lossy().starts_with(BUILTIN))
    }

    /// Adds the line of `reference` to an error about it, if it came from the scene file.
    pub fn blame<T>(&self, reference: &Reference<T>, error: Error) -> Error {
        match (&self.source, reference.offset) {
            (Some(source), Some(offset)) => source.error(offset, &error.to_string()),
            _ => error,
        }
    }
}

fn relative(path: &Path, folder: &Path) -> PathBuf {
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    // On another drive there is no way round.
    let up = folder.components().skip(shared).filter(|_| shared > 0).map(|_| Component::ParentDir);
    up.chain(path.components().skip(shared)).collect()
}

/// "; did you mean ...?" for the nearest of `known`, or nothing if none is near.
pub fn likely<'a>(wrong: &str, known: impl Iterator<Item = &'a str>) -> String {
    let likeness = |name: &str| strsim::normalized_damerau_levenshtein(&wrong.to_lowercase(), &name.to_lowercase());
    let nearest = known
        .map(|name| (likeness(name), name))
        .filter(|(likeness, _)| *likeness >= 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    nearest.map_or(String::new(), |(_, name)| format!("; did you mean `{name}`?"))
}

/// Puts serde's and toml's messages into a user's terms.
fn with_advice(message: &str) -> String {
    // Such as "unknown field `a`, expected one of `b`, `c`".
    let mut quoted = message.split('`').skip(1).step_by(2);
    if let (true, Some(wrong)) = (message.starts_with("unknown "), quoted.next()) {
        let what = if message.starts_with("unknown field") { "key" } else { "value" };
        let advice = Some(likely(wrong, quoted.clone())).filter(|advice| !advice.is_empty());
        return format!(
            "unknown {what} `{wrong}`{}",
            advice.unwrap_or_else(|| format!("; expected one of {}", quoted.collect::<Vec<_>>().join(", ")))
        );
    }
    let terms = [
        ("f32", "a number"),
        ("u32", "a whole number"),
        ("i64", "a whole number"),
        ("a sequence", "a list in [ ]"),
        ("field", "key"),
    ];
    let message = terms.iter().fold(message.to_owned(), |message, (theirs, ours)| message.replace(theirs, ours));
    match &message {
        text if text.contains("escape") || text.contains("unicode") => {
            format!("{text}; write a path with / or in 'single quotes'")
        }
        text if text.contains("type: map") && text.contains("a list") => {
            format!("{text}; a section that can repeat takes [[double brackets]]")
        }
        _ => message,
    }
}
