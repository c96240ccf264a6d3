//! VMD motions: keys for bones, morphs, the camera, the light and switches.

use std::collections::HashMap;

use glam::Vec3;

use super::Result;
use super::reader::{Reader, shift_jis};
use crate::model::{BoneKey, Camera, CameraKey, Curve, Key, Light, Motion, SelfShadow, Track, TrackName, limits};

pub const SIGNATURE: &[u8] = b"Vocaloid Motion Data";

/// Returns the motion with the stored numbers of bone, morph and camera keys.
pub fn read(bytes: &[u8], warnings: &mut Vec<String>) -> Result<(Motion, [usize; 3])> {
    let reader = &mut Reader::new(bytes);
    let is_first_version = reader.bytes(30)?.starts_with(b"Vocaloid Motion Data file");
    reader.bytes(if is_first_version { 10 } else { 20 })?; // The model's name, which binds nothing.

    let (mut motion, mut counts) = (Motion::default(), [0; 3]);
    (motion.bones, counts[0]) = tracks(reader, "bone keys", 111, bone_key)?;
    if let Err(error) = later_sections(reader, &mut motion, &mut counts) {
        warnings.push(format!("{error}; the rest of the file was ignored"));
    }
    Ok((motion, counts))
}

/// Old files end before some of these, and some writers leave junk in their place.
fn later_sections(reader: &mut Reader, motion: &mut Motion, counts: &mut [usize; 3]) -> Result<()> {
    if reader.remaining() > 0 {
        (motion.morphs, counts[1]) = tracks(reader, "morph keys", 23, number)?;
    }
    (motion.camera, counts[2]) = keys(reader, "camera keys", 61, camera_key)?;
    (motion.light, _) =
        keys(reader, "light keys", 28, |reader| Ok(Light { colour: vector(reader)?, direction: vector(reader)? }))?;
    (motion.self_shadow, _) = keys(reader, "self shadow keys", 9, |reader| {
        // MMD stores its distance slider d as (10000 - d) / 100000, a scale from the world to the shadow map.
        Ok(SelfShadow { enabled: reader.u8()? != 0, reach: 2.0 / number(reader)?.clamp(1e-4, 0.1) })
    })?;
    let (switches, _) = keys(reader, "switch keys", 9, |reader| {
        let (visible, count) = (reader.u8()? != 0, reader.u32()? as usize);
        Ok((visible, reader.list(count, 21, |reader| Ok((reader.field(20)?, reader.u8()? != 0)))?))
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

fn tracks<T>(
    reader: &mut Reader,
    section: &'static str,
    record_bytes: usize,
    value: impl Fn(&mut Reader) -> Result<T>,
) -> Result<(Vec<Track<T>>, usize)> {
    let count = reader.count(section, limits::KEYS)?;
    let mut tracks = Tracks::default();
    reader.list(count, record_bytes, |reader| {
        let name = reader.field(15)?;
        tracks.add(name, Key { frame: frame(reader)?, value: value(reader)? });
        Ok(())
    })?;
    Ok((tracks.finish(), count))
}

fn keys<'a, T>(
    reader: &mut Reader<'a>,
    section: &'static str,
    record_bytes: usize,
    value: impl Fn(&mut Reader<'a>) -> Result<T>,
) -> Result<(Vec<Key<T>>, usize)> {
    let count = if reader.remaining() == 0 { 0 } else { reader.count(section, limits::KEYS)? };
    let mut keys =
        reader.list(count, record_bytes, |reader| Ok(Key { frame: frame(reader)?, value: value(reader)? }))?;
    Key::put_in_order(&mut keys);
    Ok((keys, count))
}

fn frame(reader: &mut Reader) -> Result<u32> {
    match reader.u32()? {
        frame @ ..=limits::FRAMES => Ok(frame),
        frame => Err(reader.error(format!("frame {frame} is past the limit of {}", limits::FRAMES))),
    }
}

#[inline]
fn number(reader: &mut Reader) -> Result<f32> {
    let value = reader.f32()?;
    if value.abs() <= limits::MAGNITUDE {
        Ok(value)
    } else {
        Err(reader.error(format!("{value:e} is no usable number")))
    }
}

#[inline]
fn vector(reader: &mut Reader) -> Result<Vec3> {
    Ok(Vec3::new(number(reader)?, number(reader)?, number(reader)?))
}

fn curve(points: [u8; 4]) -> Curve {
    let [x1, y1, x2, y2] = points.map(|byte| byte.min(127));
    Curve { x1, y1, x2, y2 }
}

fn bone_key(reader: &mut Reader) -> Result<BoneKey> {
    let (translation, rotation, block) = (vector(reader)?, reader.rotation()?, reader.array::<64>()?);
    // The block holds four shifted copies of the curves. Newer files reuse bytes 2 and 3 of the first as a switch.
    let curves = [0, 16, 32, 48].map(|start| curve([0, 4, 8, 12].map(|offset| block[start + offset])));
    Ok(BoneKey { translation, rotation, curves, physics: block[2..4] != [0x63, 0x0f] })
}

fn camera_key(reader: &mut Reader) -> Result<CameraKey> {
    let (distance, target, angles, block) = (number(reader)?, vector(reader)?, vector(reader)?, reader.array::<24>()?);
    let curves = [0, 4, 8, 12, 16, 20].map(|start| curve([0, 2, 1, 3].map(|offset| block[start + offset])));
    let camera = Camera { target, angles, distance, fov_degrees: reader.u32()? as f32, perspective: reader.u8()? == 0 };
    Ok(CameraKey { camera, curves })
}
