//! VMD motions: keys for bones, morphs, the camera, the light and switches.

use std::collections::HashMap;

use glam::{Quat, Vec3, Vec4};

use super::Result;
use super::reader::{Reader, shift_jis};
use crate::model::{BoneKey, Camera, CameraKey, Curve, Key, Light, Motion, SelfShadow, Track, TrackName, limits};

pub const SIGNATURE: &[u8] = b"Vocaloid Motion Data";

/// Returns the motion with the stored numbers of bone, morph and camera keys.
pub fn read(bytes: &[u8], warnings: &mut Vec<String>) -> Result<(Motion, [usize; 3])> {
    let mut sections = Sections { reader: Reader::new(bytes), dropped: 0 };
    let is_first_version = sections.reader.bytes(30)?.starts_with(b"Vocaloid Motion Data file");
    sections.reader.bytes(if is_first_version { 10 } else { 20 })?; // The model's name, which binds nothing.

    let (mut motion, mut counts) = (Motion::default(), [0; 3]);
    (motion.bones, counts[0]) = sections.tracks("bone keys", 111, bone_key)?;
    if let Err(error) = later_sections(&mut sections, &mut motion, &mut counts) {
        warnings.push(format!("its end is cut short or is junk, and was ignored ({error})"));
    }
    if sections.dropped > 0 {
        warnings.push(format!("keys that are not finite or far too large were dropped ({})", sections.dropped));
    }
    Ok((motion, counts))
}

/// Old files end before some of these, and some writers leave junk in their place.
fn later_sections(sections: &mut Sections, motion: &mut Motion, counts: &mut [usize; 3]) -> Result<()> {
    if sections.reader.remaining() > 0 {
        (motion.morphs, counts[1]) = sections.tracks("morph keys", 23, number)?;
    }
    (motion.camera, counts[2]) = sections.keys("camera keys", 61, camera_key)?;
    (motion.light, _) = sections.keys("light keys", 28, |reader| {
        Ok(vector(reader)?.zip(vector(reader)?).map(|(colour, direction)| Light { colour, direction }))
    })?;
    (motion.self_shadow, _) = sections.keys("self shadow keys", 9, |reader| {
        // MMD stores its distance slider d as (10000 - d) / 100000, a scale from the world to the shadow map.
        let enabled = reader.u8()? != 0;
        Ok(number(reader)?.map(|scale| SelfShadow { enabled, reach: 2.0 / scale.clamp(1e-4, 0.1) }))
    })?;
    let (switches, _) = sections.keys("switch keys", 9, |reader| {
        let (visible, count) = (reader.u8()? != 0, reader.u32()? as usize);
        Ok(Some((visible, reader.list(count, 21, |reader| Ok((reader.field(20)?, reader.u8()? != 0)))?)))
    })?;
    let mut iks = Tracks::default();
    for Key { frame, value: (visible, chains) } in switches {
        motion.visibility.push(Key { frame, value: visible });
        chains.into_iter().for_each(|(name, value)| iks.add(name, Key { frame, value }));
    }
    motion.ik_switches = iks.finish();
    Ok(())
}

/// Sorts a file's mixed keys into tracks, in order of first appearance.
struct Tracks<'a, T> {
    index_of: HashMap<&'a [u8], usize>,
    tracks: Vec<Track<T>>,
    latest: usize,
}

impl<T> Default for Tracks<'_, T> {
    fn default() -> Self {
        Self { index_of: HashMap::new(), tracks: Vec::new(), latest: 0 }
    }
}

impl<'a, T> Tracks<'a, T> {
    fn add(&mut self, name: &'a [u8], key: Key<T>) {
        // A track's keys mostly come in runs, which need no look-up.
        if self.tracks.get(self.latest).is_none_or(|track| track.name.stored != name) {
            self.latest = *self.index_of.entry(name).or_insert_with(|| {
                self.tracks
                    .push(Track { name: TrackName { text: shift_jis(name), stored: name.to_vec() }, keys: Vec::new() });
                self.tracks.len() - 1
            });
        }
        self.tracks[self.latest].keys.push(key);
    }

    fn finish(mut self) -> Vec<Track<T>> {
        self.tracks.iter_mut().for_each(|track| Key::put_in_order(&mut track.keys));
        self.tracks
    }
}

/// Reads one section after another, each with its stored count. A key whose `value` is `None` is dropped.
struct Sections<'a> {
    reader: Reader<'a>,
    dropped: usize,
}

impl<'a> Sections<'a> {
    fn tracks<T>(
        &mut self,
        section: &'static str,
        record_bytes: usize,
        value: impl Fn(&mut Reader) -> Result<Option<T>>,
    ) -> Result<(Vec<Track<T>>, usize)> {
        let count = self.reader.count(section, limits::KEYS)?;
        let mut tracks = Tracks::default();
        self.reader.expect(count, record_bytes)?;
        for _ in 0..count {
            let name = self.reader.field(15)?;
            self.key(&value)?.into_iter().for_each(|key| tracks.add(name, key));
        }
        Ok((tracks.finish(), count))
    }

    fn keys<T>(
        &mut self,
        section: &'static str,
        record_bytes: usize,
        value: impl Fn(&mut Reader<'a>) -> Result<Option<T>>,
    ) -> Result<(Vec<Key<T>>, usize)> {
        let count = if self.reader.remaining() == 0 { 0 } else { self.reader.count(section, limits::KEYS)? };
        self.reader.expect(count, record_bytes)?;
        let mut keys = (0..count).filter_map(|_| self.key(&value).transpose()).collect::<Result<_>>()?;
        Key::put_in_order(&mut keys);
        Ok((keys, count))
    }

    #[inline]
    fn key<T>(&mut self, value: impl Fn(&mut Reader<'a>) -> Result<Option<T>>) -> Result<Option<Key<T>>> {
        let frame = self.reader.u32()?;
        if frame > limits::FRAMES {
            return Err(self.reader.error(format!("frame {frame} is past the limit of {}", limits::FRAMES)));
        }
        let value = value(&mut self.reader)?;
        self.dropped += usize::from(value.is_none());
        Ok(value.map(|value| Key { frame, value }))
    }
}

fn number(reader: &mut Reader) -> Result<Option<f32>> {
    Ok(Some(reader.f32()?).filter(|value| value.abs() <= limits::MAGNITUDE))
}

#[inline]
fn vector(reader: &mut Reader) -> Result<Option<Vec3>> {
    Ok(Some(reader.vec3()?).filter(|vector| vector.abs().cmple(Vec3::splat(limits::MAGNITUDE)).all()))
}

fn curve(points: [u8; 4]) -> Curve {
    let [x1, y1, x2, y2] = points.map(|byte| byte.min(127));
    Curve { x1, y1, x2, y2 }
}

fn bone_key(reader: &mut Reader) -> Result<Option<BoneKey>> {
    let (translation, rotation, block) = (vector(reader)?, reader.vec4()?, reader.array::<64>()?);
    // The block holds four shifted copies of the curves. Newer files reuse bytes 2 and 3 of the first as a switch.
    let curves = [0, 16, 32, 48].map(|start| curve([0, 4, 8, 12].map(|offset| block[start + offset])));
    // Some writers store zeros for no rotation.
    let rotation = rotation.is_finite().then(|| Quat::from_vec4(rotation.normalize_or(Vec4::W)));
    let physics = block[2..4] != [0x63, 0x0f];
    Ok(translation.zip(rotation).map(|(translation, rotation)| BoneKey { translation, rotation, curves, physics }))
}

fn camera_key(reader: &mut Reader) -> Result<Option<CameraKey>> {
    let (distance, target, angles, block) = (number(reader)?, vector(reader)?, vector(reader)?, reader.array::<24>()?);
    let curves = [0, 4, 8, 12, 16, 20].map(|start| curve([0, 2, 1, 3].map(|offset| block[start + offset])));
    let (fov_degrees, perspective) = (reader.u32()? as f32, reader.u8()? == 0);
    let (Some(distance), Some(target), Some(angles)) = (distance, target, angles) else { return Ok(None) };
    Ok(Some(CameraKey { camera: Camera { target, angles, distance, fov_degrees, perspective }, curves }))
}
