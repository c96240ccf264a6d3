//! One target for each reader, chosen by `READER`. The signature is put in front, so no run is spent finding it.

#![no_main]
#![allow(dead_code, unused_imports, reason = "the rest of Odori uses what the readers do not")]

#[path = "../../src/format/mod.rs"]
mod format;
#[path = "../../src/model/mod.rs"]
mod model;

static READER: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| std::env::var("READER").unwrap_or_default());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let signed = |signature: &str| [signature.as_bytes(), bytes.get(signature.len()..).unwrap_or_default()].concat();
    match READER.as_str() {
        "pmd" => drop(format::read_model(&signed("Pmd"))),
        "pmx" => drop(format::read_model(&signed("PMX"))),
        "x" => drop(format::read_model(&signed("xof "))),
        "vmd" => drop(format::read_motion(&signed("Vocaloid Motion Data"))),
        "vpd" => drop(format::read_motion(&signed("Vocaloid Pose Data"))),
        _ => drop(format::texture::decode(bytes)),
    }
});
