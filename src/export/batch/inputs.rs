//! Finds the models of a batch, and names their outputs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::files::Location;
use crate::scene::{Contents, Library};
use crate::{Error, Result};

/// One model of a batch.
#[derive(Clone, Debug)]
pub struct Item {
    pub path: PathBuf,
    /// For its files. It depends on the path alone, so it is the same in every shard and every run.
    pub name: String,
}

/// The models in `inputs`: models, zips, folders, and lists with one of those on each line.
///
/// A zip stands for its likely model, or with `all_in_zips` for each.
pub fn find_models(inputs: &[PathBuf], all_in_zips: bool, library: &Library) -> Result<Vec<Item>> {
    let mut paths = Vec::new();
    for input in inputs {
        let location = library.open(input)?;
        let is_list = input
            .extension()
            .is_some_and(|extension| ["txt", "lst", "list"].iter().any(|list| extension.eq_ignore_ascii_case(list)));
        if !is_list || location.is_folder() {
            expand(input, all_in_zips, library, &mut paths);
            continue;
        }
        let bytes = location.read(1 << 30).map_err(|error| Error::file(input, error))?;
        for line in encoding_rs::UTF_8.decode(&bytes).0.split(['\n', '\r']).map(|line| line.trim().trim_matches('"')) {
            if !line.is_empty() && !line.starts_with('#') {
                expand(&input.with_file_name(line.replace('\\', "/")), all_in_zips, library, &mut paths);
            }
        }
    }
    let mut seen = HashMap::new();
    let item = |path: PathBuf| {
        let whole = path.canonicalize().or_else(|_| std::path::absolute(&path)).unwrap_or_default();
        // FNV-1a, since the standard library's hash may change between releases.
        let hash = whole
            .as_os_str()
            .as_encoded_bytes()
            .iter()
            .fold(0xcbf2_9ce4_8422_2325u64, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        let stem: String = path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .chars()
            .take(48)
            .map(|c| if c.is_alphanumeric() { c } else { '_' })
            .collect();
        let name = format!("{stem}-{:012x}", (hash ^ hash >> 48) & 0xffff_ffff_ffff);
        let repeats = *seen.entry(name.to_lowercase()).and_modify(|repeats| *repeats += 1).or_insert(1);
        Item { name: if repeats == 1 { name } else { format!("{name}-{repeats}") }, path }
    };
    Some(paths.into_iter().map(item).collect::<Vec<_>>())
        .filter(|items| !items.is_empty())
        .ok_or_else(|| Error::file(&inputs[0], "there is no model in it"))
}

/// What cannot be opened becomes an item all the same, and so a line in the report.
fn expand(path: &Path, all_in_zips: bool, library: &Library, paths: &mut Vec<PathBuf>) {
    let folder = (path.is_dir() || all_in_zips).then(|| library.open(path).ok()).flatten().filter(Location::is_folder);
    match folder.map(|folder| Contents::of(&folder)) {
        Some(Ok(contents)) if path.is_dir() || !contents.models.is_empty() => {
            paths.extend(contents.models.iter().map(|(file, _)| file.path().to_owned()));
            contents.unopened.iter().for_each(|inner| expand(inner.path(), all_in_zips, library, paths));
        }
        _ => paths.push(path.into()),
    }
}
