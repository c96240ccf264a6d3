//! A zip, read in place.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use zip::ZipArchive;

use super::{folded, steps};

pub const SIGNATURE: &[u8] = b"PK\x03\x04";
const UTF8_FLAG: u16 = 1 << 11;

/// The encoding of those names in a zip that it does not mark as UTF-8. By default it is told from the names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NameEncoding(Option<&'static Encoding>);

impl std::str::FromStr for NameEncoding {
    type Err = &'static str;

    fn from_str(label: &str) -> Result<Self, Self::Err> {
        Encoding::for_label(label.as_bytes())
            .map(Some)
            .map(Self)
            .ok_or("expected a name such as shift_jis, gbk or utf-8")
    }
}

pub struct Archive {
    pub path: PathBuf,
    zip: Mutex<ZipArchive<BufReader<File>>>,
    /// Each file's decoded name, with forward slashes, and its index in the zip.
    entries: BTreeMap<String, usize>,
    name_of_folded: HashMap<String, String>,
}

impl Archive {
    pub fn open(path: &Path, encoding: NameEncoding) -> io::Result<Self> {
        let zip = ZipArchive::new(BufReader::new(File::open(path)?))?;
        // Only the flag tells, since a short name in GBK can be valid UTF-8 too.
        let unmarked = |index| zip.by_index_data(index).is_ok_and(|entry| entry.flags().as_u16() & UTF8_FLAG == 0);
        let encoding = encoding.0.unwrap_or_else(|| {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            for (_, raw) in zip.file_names_raw().enumerate().filter(|&(index, _)| unmarked(index)) {
                detector.feed(raw, false);
                detector.feed(b"\n", false);
            }
            // A few short names say little, so Japan gets the benefit of the doubt. But no zip from there is EUC-JP.
            let japanese = detector.guess(Some(b"jp"), Utf8Detection::Allow);
            if japanese == encoding_rs::EUC_JP { detector.guess(None, Utf8Detection::Allow) } else { japanese }
        });
        let mut entries = BTreeMap::new();
        for (index, raw) in zip.file_names_raw().enumerate() {
            // Decoding comes before splitting: a back-slash can be the second byte of a Shift-JIS character.
            let name = if unmarked(index) { encoding } else { encoding_rs::UTF_8 }.decode_without_bom_handling(raw).0;
            if !name.ends_with(['/', '\\']) && !name.starts_with("__MACOSX") {
                entries.insert(resolve("", &name), index);
            }
        }
        entries.remove("");
        let name_of_folded = entries.keys().map(|name| (folded(name), name.clone())).collect();
        Ok(Self { path: path.into(), zip: Mutex::new(zip), entries, name_of_folded })
    }

    /// The name of the file that `path` means, seen from `folder`.
    pub fn find(&self, folder: &str, path: &str) -> Option<String> {
        let name = resolve(folder, path);
        if self.entries.contains_key(&name) { Some(name) } else { self.name_of_folded.get(&folded(&name)).cloned() }
    }

    pub fn find_folder(&self, path: &str) -> Option<String> {
        let folder: String = steps(path).flat_map(|step| [step, "/"]).collect();
        let exists = folder.is_empty() || self.files(&folder).next().is_some();
        exists.then_some(folder)
    }

    pub fn files(&self, folder: &str) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str).filter(move |name| name.starts_with(folder))
    }

    fn zip(&self) -> MutexGuard<'_, ZipArchive<BufReader<File>>> {
        self.zip.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn index(&self, name: &str) -> io::Result<usize> {
        self.entries.get(name).copied().ok_or(io::ErrorKind::IsADirectory.into())
    }

    pub fn size(&self, name: &str) -> io::Result<u64> {
        Ok(self.zip().by_index_raw(self.index(name)?)?.size())
    }

    pub fn read(&self, name: &str, length: u64, bytes: &mut Vec<u8>) -> io::Result<usize> {
        self.zip().by_index(self.index(name)?)?.take(length).read_to_end(bytes)
    }
}

/// Joins two paths and folds each `..` away. Nothing lies above the zip's root.
fn resolve(folder: &str, path: &str) -> String {
    let mut resolved = Vec::new();
    for step in steps(folder).chain(steps(path)) {
        if step == ".." {
            resolved.pop();
        } else {
            resolved.push(step);
        }
    }
    resolved.join("/")
}
