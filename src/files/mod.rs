//! Where bytes come from: the disk, a zip read in place, or the binary itself.

mod archive;
mod builtin;
mod disk;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

use archive::Archive;
pub use archive::NameEncoding;

/// Paths that start with this name a file embedded in the binary.
pub const BUILTIN: &str = "builtin:";

/// A file or a folder.
#[derive(Clone)]
pub struct Location {
    /// As a user would type it. It runs through a zip as through a folder.
    path: PathBuf,
    store: Store,
}

#[derive(Clone)]
enum Store {
    Disk,
    /// With the entry's name, which for a folder is empty or ends in a slash.
    Zip(Arc<Archive>, String),
    Builtin(&'static [u8]),
}

impl Location {
    /// Finds `path`, which may lead into a zip, as in `model.zip/extra/dress.pmx`.
    pub fn open(path: &Path, zip_names: NameEncoding) -> io::Result<Self> {
        if let Some(name) = path.to_str().and_then(|path| path.strip_prefix(BUILTIN)) {
            return Ok(Self { path: path.into(), store: Store::Builtin(builtin::find(name)?) });
        }
        let on_disk = path.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(path);
        let whole = Self { path: on_disk.into(), store: Store::Disk };
        let inner = path.strip_prefix(on_disk).unwrap_or(path).to_string_lossy();
        if !on_disk.is_file() || !whole.head()?.starts_with(archive::SIGNATURE) {
            return path.metadata().map(|_| whole);
        }
        let archive = Arc::new(Archive::open(on_disk, zip_names)?);
        let name = archive.find("", &inner).or_else(|| archive.find_folder(&inner));
        let name = name.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "the zip holds no such file"))?;
        Ok(Self::in_archive(&archive, name))
    }

    fn in_archive(archive: &Arc<Archive>, name: String) -> Self {
        let path = if name.is_empty() { archive.path.clone() } else { archive.path.join(&name) };
        Self { path, store: Store::Zip(archive.clone(), name) }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_folder(&self) -> bool {
        match &self.store {
            Store::Disk => self.path.is_dir(),
            Store::Zip(_, name) => name.is_empty() || name.ends_with('/'),
            Store::Builtin(_) => false,
        }
    }

    pub fn is_on_disk(&self) -> bool {
        matches!(self.store, Store::Disk)
    }

    pub fn size(&self) -> io::Result<u64> {
        match &self.store {
            Store::Disk => Ok(self.path.metadata()?.len()),
            Store::Zip(archive, name) => archive.size(name),
            Store::Builtin(bytes) => Ok(bytes.len() as u64),
        }
    }

    fn read_up_to(&self, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(length.min(64 << 20) as usize);
        match &self.store {
            // Opening a pipe or a device could wait for ever.
            Store::Disk if !self.path.is_file() => return Err(io::Error::other("not a regular file")),
            Store::Disk => std::fs::File::open(&self.path)?.take(length).read_to_end(&mut bytes)?,
            Store::Zip(archive, name) => archive.read(name, length, &mut bytes)?,
            Store::Builtin(content) => content.take(length).read_to_end(&mut bytes)?,
        };
        Ok(bytes)
    }

    /// Enough of the file's start to tell what it is.
    pub fn head(&self) -> io::Result<Vec<u8>> {
        self.read_up_to(128)
    }

    /// The whole file, unless it is longer than `limit` bytes.
    pub fn read(&self, limit: u64) -> io::Result<Vec<u8>> {
        match self.size()? {
            // One byte more reaches the end, where a zip checks its checksum.
            size if size <= limit => self.read_up_to(size + 1),
            size => Err(io::Error::other(format!("{size} bytes are more than the limit of {limit}"))),
        }
    }

    /// Every file in this folder and below it, sorted by path.
    pub fn files(&self) -> io::Result<Vec<Self>> {
        Ok(match &self.store {
            Store::Disk => disk::files(&self.path)?.into_iter().map(|path| Self { path, store: Store::Disk }).collect(),
            Store::Zip(archive, folder) => {
                archive.files(folder).map(|name| Self::in_archive(archive, name.into())).collect()
            }
            Store::Builtin(_) => Vec::new(),
        })
    }

    /// The file that this one, a model, calls `name`, matched as Windows would.
    ///
    /// A model is a stranger's file, so it reaches only into its own zip, or the parent of its own folder.
    pub fn beside(&self, name: &str) -> Option<Self> {
        // An absolute path is one on the author's machine. The file, if it came along, lies beside the model.
        let is_absolute = name.starts_with(['/', '\\']) || name.contains(':');
        let name = if is_absolute { name.rsplit(['/', '\\', ':']).next()? } else { name };
        match &self.store {
            Store::Disk => Some(Self { path: disk::beside(&self.path, name)?, store: Store::Disk }),
            Store::Zip(archive, model) => {
                let folder = model.rsplit_once('/').map_or("", |(folder, _)| folder);
                Some(Self::in_archive(archive, archive.find(folder, name)?))
            }
            Store::Builtin(_) => Self::open(Path::new(&format!("{BUILTIN}{name}")), NameEncoding::default()).ok(),
        }
    }
}

/// The steps of a path written with either separator.
fn steps(path: &str) -> impl Iterator<Item = &str> {
    path.split(['/', '\\']).map(str::trim).filter(|step| !matches!(*step, "" | "."))
}

/// Makes names equal that differ in case, or in whether voiced kana are composed.
fn folded(name: &str) -> String {
    name.nfc().flat_map(char::to_lowercase).collect()
}
