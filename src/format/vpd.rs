//! VPD poses.

use glam::{Quat, Vec4};

use super::Result;
use super::text::{Tokens, decode};
use crate::model::{BoneKey, Key, Motion, Track, TrackName};

pub const SIGNATURE: &str = "Vocaloid Pose Data";

/// Returns the pose with its numbers of bone, morph and camera keys.
pub fn read(bytes: &[u8]) -> Result<(Motion, [usize; 3])> {
    let text = decode(bytes);
    // Names in another encoding would bind to nothing, and the pose would silently be lost.
    if let Some(line) = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)) {
        return Err(super::Error::Text {
            line: line + 1,
            problem: "this is not Shift-JIS; save it as Shift-JIS, or as UTF-8 with a BOM".into(),
        });
    }
    let tokens = &mut Tokens::new(&text);
    // The signature, then the model's file name, which may hold spaces.
    for line in ["the signature", "the model's name"] {
        tokens.required(line)?;
        tokens.line();
    }
    let declared_bones = tokens.below(usize::MAX)?;

    let mut pose = Motion::default();
    while let Some(word) = tokens.next() {
        if word.starts_with("Bone") {
            pose.bones.push(block(tokens, |tokens| {
                let (translation, rotation) = (tokens.vector()?, tokens.vector()?.extend(tokens.number()?));
                Ok(BoneKey::new(translation, Quat::from_vec4(rotation.normalize_or(Vec4::W))))
            })?);
        } else if word.starts_with("Morph") {
            pose.morphs.push(block(tokens, Tokens::number)?);
        } else {
            return Err(tokens.error(format!("expected a Bone or Morph block, found \"{word:.40}\"")));
        }
    }
    if pose.bones.len() < declared_bones {
        return Err(tokens.error(format!("the file ends after {} of its {declared_bones} bones", pose.bones.len())));
    }
    let counts = [pose.bones.len(), pose.morphs.len(), 0];
    Ok((pose, counts))
}

fn block<'a, T>(tokens: &mut Tokens<'a>, value: impl Fn(&mut Tokens<'a>) -> Result<T>) -> Result<Track<T>> {
    tokens.expect("{")?;
    let name = TrackName::whole(tokens.line());
    let keys = vec![Key { frame: 0, value: value(tokens)? }];
    tokens.expect("}")?;
    Ok(Track { name, keys })
}
