//! The files in `assets/`, which `build.rs` lists.

use std::io;

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/assets.rs"));

pub fn find(name: &str) -> io::Result<&'static [u8]> {
    let found = FILES.iter().find(|(known, _)| *known == name).map(|(_, bytes)| *bytes);
    found.ok_or_else(|| {
        let known: Vec<_> = FILES.iter().map(|(name, _)| *name).collect();
        io::Error::new(io::ErrorKind::NotFound, format!("no such built-in file; there are {}", known.join(", ")))
    })
}
