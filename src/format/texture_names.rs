//! How PMD and X name their textures: in place, where PMX has a list.

use crate::model::{Material, SphereMode};

pub fn texture_index(textures: &mut Vec<String>, name: &str) -> usize {
    textures.iter().position(|known| known == name).unwrap_or_else(|| {
        textures.push(name.to_owned());
        textures.len() - 1
    })
}

/// Splits a field such as `hair.bmp*shine.spa`, where the extension tells what each file is for.
pub fn assign_textures(material: &mut Material, field: &str, textures: &mut Vec<String>) {
    for name in field.split('*').map(str::trim).filter(|name| !name.is_empty()).take(2) {
        let index = texture_index(textures, name);
        match name.rsplit('.').next().map(str::to_ascii_lowercase).as_deref() {
            Some("spa") => material.sphere = Some((index, SphereMode::Add)),
            Some("sph") => material.sphere = Some((index, SphereMode::Multiply)),
            _ if material.texture.is_some() => material.sphere = Some((index, SphereMode::Multiply)),
            _ => material.texture = Some(index),
        }
    }
}
