//! Writes a motion as VMD.

use odori::model::{Curve, Motion};

/// Little-endian output.
#[derive(Default)]
pub struct Bytes(pub Vec<u8>);

impl Bytes {
    pub fn put<T: bytemuck::Pod>(&mut self, value: T) -> &mut Self {
        self.0.extend_from_slice(bytemuck::bytes_of(&value));
        self
    }

    /// Shift-JIS, cut or padded to `width`.
    pub fn text(&mut self, text: &str, width: usize) -> &mut Self {
        self.0.extend(encoding_rs::SHIFT_JIS.encode(text).0.iter().copied().chain(std::iter::repeat(0)).take(width));
        self
    }

    /// A count, then each item.
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        let items: Vec<T> = items.into_iter().collect();
        self.put(items.len() as u32);
        items.into_iter().fold(self, write)
    }
}

pub fn write(motion: &Motion) -> Vec<u8> {
    let mut bytes = Bytes::default();
    // MMD knows a camera file by this name.
    bytes
        .text("Vocaloid Motion Data 0002", 30)
        .text(if motion.camera.is_empty() { "Koyori" } else { "カメラ・照明" }, 20);
    bytes.list(
        motion.bones.iter().flat_map(|track| track.keys.iter().map(move |key| (track, key))),
        |bytes, (track, key)| {
            let points = key.value.curves.map(|Curve { x1, y1, x2, y2 }| [x1, y1, x2, y2]);
            // Four copies of the curves, each shifted by one byte more.
            let mut block: [u8; 64] = std::array::from_fn(|i| {
                Some(i % 16 + i / 16).filter(|&at| at < 16).map_or(0, |at| points[at % 4][at / 4])
            });
            block[2..4].copy_from_slice(if key.value.physics { &[0, 0] } else { &[0x63, 0x0f] });
            bytes
                .text(&track.name.text, 15)
                .put(key.frame)
                .put(key.value.translation)
                .put(key.value.rotation)
                .put(block)
        },
    );
    let morph_keys = motion.morphs.iter().flat_map(|track| track.keys.iter().map(move |key| (track, key)));
    bytes.list(morph_keys, |bytes, (track, key)| bytes.text(&track.name.text, 15).put(key.frame).put(key.value));
    bytes.list(&motion.camera, |bytes, key| {
        let (camera, curves) = (key.value.camera, key.value.curves.map(|Curve { x1, y1, x2, y2 }| [x1, x2, y1, y2]));
        bytes.put(key.frame).put(camera.distance).put(camera.target).put(camera.angles).put(curves);
        bytes.put(camera.fov_degrees as u32).put(u8::from(!camera.perspective))
    });
    bytes.list(&motion.light, |bytes, key| bytes.put(key.frame).put(key.value.colour).put(key.value.direction));
    bytes.list(&motion.self_shadow, |bytes, key| {
        bytes.put(key.frame).put(u8::from(key.value.enabled)).put(2.0 / key.value.reach)
    });
    bytes.list(&motion.visibility, |bytes, key| {
        let switches = motion
            .ik_switches
            .iter()
            .filter_map(|track| Some((track, track.keys.iter().find(|own| own.frame == key.frame)?)));
        bytes
            .put(key.frame)
            .put(u8::from(key.value))
            .list(switches, |bytes, (track, key)| bytes.text(&track.name.text, 20).put(u8::from(key.value)))
    });
    bytes.0
}
