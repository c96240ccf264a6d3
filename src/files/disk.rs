//! Finding files on the disk.

use std::io;
use std::path::{Path, PathBuf};

use super::{folded, steps};

/// Links to folders are not followed, since they can form loops. A folder that cannot be read is listed itself.
pub fn files(root: &Path) -> io::Result<Vec<PathBuf>> {
    let (mut files, mut folders) = (Vec::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        let entries = folder.read_dir();
        if entries.is_err() && folder != root {
            files.push(folder);
            continue;
        }
        for entry in entries? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                folders.push(entry.path());
            } else if entry.path().is_file() {
                files.push(entry.path());
            }
        }
    }
    files.sort();
    Ok(files)
}

pub fn beside(model: &Path, name: &str) -> Option<PathBuf> {
    let model = model.canonicalize().ok()?;
    let folder = model.parent()?;
    let mut path = folder.to_owned();
    for step in steps(name) {
        path = if path.join(step).exists() {
            path.join(step)
        } else {
            let wanted = folded(step);
            let entries = path.read_dir().ok()?.flatten();
            entries
                .filter(|entry| folded(entry.file_name().to_string_lossy().trim()) == wanted)
                .map(|entry| entry.path())
                .min()?
        };
    }
    // Resolving first means that neither `..` nor a link can lead out.
    path.canonicalize().ok().filter(|path| path.starts_with(folder.parent().unwrap_or(folder)) && path.is_file())
}
