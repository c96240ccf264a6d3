use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use odori::animation::Clip;
use odori::files::Location;
use odori::format::Parsed;
use odori::model::Model;
use odori::scene::{Contents, Description, FileKind, Library};
use odori::{Error, Result, Scene, printable};
use serde_json::{Map, Value, json};

use super::scene::ReadingOptions;
use super::terminal;

/// Say what is in files and what is wrong with them. Needs no GPU
///
/// A motion is checked against the model named before it.
#[derive(Args)]
#[command(after_help = "Example:\n  odori inspect model.zip dance.vmd")]
pub struct Arguments {
    /// Models, motions, poses, zips, folders or scene files
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// List each model's bones, morphs and materials by name
    #[arg(long)]
    names: bool,
    #[command(flatten)]
    reading: ReadingOptions,
}

struct Inspector<'a> {
    arguments: &'a Arguments,
    library: Library,
    reports: Vec<Map<String, Value>>,
    errors: Vec<Error>,
    /// What the next motion is checked against.
    model: Option<(PathBuf, Arc<Model>)>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let mut inspector = Inspector {
        arguments,
        library: arguments.reading.library(),
        reports: Vec::new(),
        errors: Vec::new(),
        model: None,
    };
    arguments.files.iter().for_each(|path| inspector.inspect(path));
    let Inspector { reports, mut errors, .. } = inspector;
    if arguments.json {
        terminal::print_json(&reports.into_iter().collect())?;
    } else {
        terminal::print(&reports.iter().map(text).collect::<Vec<_>>().join("\n"))?;
    }
    let last = errors.pop();
    errors.iter().for_each(|error| terminal::say(&format!("error: {error}")));
    last.map_or(Ok(()), Err)
}

impl Inspector<'_> {
    /// One bad file does not hide the others.
    fn inspect(&mut self, path: &Path) {
        let inspected = self.library.identify(path).and_then(|(file, kind)| match kind {
            FileKind::Model(_) => self.model(&file),
            FileKind::Motion(_) => self.motion(&file),
            FileKind::Folder => self.folder(&file),
            FileKind::Scene => self.scene(path),
            FileKind::Sound(format) => {
                terminal::say(&format!("{} is a sound ({format})", printable(&path.to_string_lossy())));
                Ok(())
            }
        });
        self.errors.extend(inspected.err());
    }

    fn folder(&mut self, folder: &Location) -> Result<()> {
        let contents = Contents::of(folder)?;
        if contents.models.is_empty() && contents.motions.is_empty() && contents.unopened.is_empty() {
            return Err(Error::file(folder.path(), "there is no model or motion in it"));
        }
        let (likely, mut chosen) = (self.library.likely_model(&contents), self.model.clone());
        for (file, _) in &contents.models {
            match self.model(file) {
                Ok(()) if likely.as_ref().is_some_and(|likely| likely.path() == file.path()) => {
                    chosen = self.model.clone()
                }
                inspected => self.errors.extend(inspected.err()),
            }
        }
        self.model = chosen;
        for (file, _) in &contents.motions {
            let inspected = self.motion(file);
            self.errors.extend(inspected.err());
        }
        contents.unopened.iter().for_each(|inner| self.inspect(inner.path()));
        Ok(())
    }

    fn scene(&mut self, path: &Path) -> Result<()> {
        let scene = Scene::load(Description::read(path)?, &mut self.library)?;
        let description = scene.description();
        for (model, motions) in description.performers() {
            std::iter::once(model).chain(motions).for_each(|file| self.inspect(&file.target));
        }
        self.model = None;
        description.camera.motions.iter().for_each(|file| self.inspect(&file.target));
        Ok(())
    }

    fn model(&mut self, file: &Location) -> Result<()> {
        let loaded = self.library.read_model(file)?;
        let (model, mut report) = (loaded.content.model.clone(), report(file, &loaded));
        report.insert("name".into(), json!(model.name));
        if self.arguments.names {
            report.insert("bone_names".into(), model.bones.iter().map(|bone| bone.name.clone()).collect());
            report.insert("morph_names".into(), model.morphs.iter().map(|morph| morph.name.clone()).collect());
            report.insert(
                "material_names".into(),
                model.materials.iter().map(|material| material.name.clone()).collect(),
            );
        }
        self.reports.push(report);
        self.model = Some((file.path().into(), model));
        Ok(())
    }

    fn motion(&mut self, file: &Location) -> Result<()> {
        let mut parsed = Library::read_motion(file)?;
        let mut fit = Value::Null;
        if let Some((path, model)) = self.model.as_ref().filter(|_| parsed.content.moves_a_model()) {
            let binding = Clip::new(model, &[&parsed.content]).1.remove(0);
            parsed.warnings.extend(binding.warnings(&path.to_string_lossy()));
            fit = json!({
                "model": path.to_string_lossy(),
                "bound_bones": binding.bound_bones,
                "unbound_bones": binding.unbound_bones,
                "bound_morphs": binding.bound_morphs,
                "unbound_morphs": binding.unbound_morphs,
            });
        }
        let mut report = report(file, &parsed);
        report.extend(fit.as_object().cloned().unwrap_or_default());
        self.reports.push(report);
        Ok(())
    }
}

fn report<T>(file: &Location, parsed: &Parsed<T>) -> Map<String, Value> {
    let head = [
        ("path", json!(file.path().to_string_lossy())),
        ("kind", json!(parsed.format.name())),
        ("warnings", json!(parsed.warnings)),
    ];
    let counts = parsed.counts.iter().map(|&(name, count)| (name, json!(count)));
    head.into_iter().chain(counts).map(|(name, value)| (name.into(), value)).collect()
}

fn text(report: &Map<String, Value>) -> String {
    fn plain(value: &Value) -> String {
        match value {
            Value::String(text) => printable(text).into_owned(),
            Value::Array(items) => {
                items.iter().map(plain).filter(|item| !item.is_empty()).collect::<Vec<_>>().join(", ")
            }
            other => other.to_string(),
        }
    }
    let mut text = plain(&report["path"]) + "\n";
    for (name, value) in
        report.iter().filter(|(name, value)| !matches!(name.as_str(), "path" | "warnings") && !plain(value).is_empty())
    {
        let _ = writeln!(text, "  {:16}{}", name.replace('_', " "), plain(value));
    }
    report["warnings"]
        .as_array()
        .into_iter()
        .flatten()
        .for_each(|warning| text += &format!("  warning: {}\n", plain(warning)));
    text
}
