//! A cursor over little-endian bytes that knows which section it is in.

use glam::{Quat, Vec2, Vec3, Vec4};

use super::{Error, Result};

pub struct Reader<'a> {
    rest: &'a [u8],
    length: usize,
    pub section: &'static str,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, length: bytes.len(), section: "header" }
    }

    pub fn remaining(&self) -> usize {
        self.rest.len()
    }

    #[cold]
    pub fn error(&self, problem: impl Into<String>) -> Error {
        Error::Binary { section: self.section, offset: self.length - self.rest.len(), problem: problem.into() }
    }

    #[inline]
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..count).ok_or_else(|| self.error("the file ends too early"))
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(bytemuck::pod_read_unaligned(self.bytes(N)?))
    }

    #[inline]
    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    #[inline]
    pub fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    #[inline]
    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    #[inline]
    pub fn f32(&mut self) -> Result<f32> {
        self.array().map(f32::from_le_bytes)
    }

    #[inline]
    fn floats<const N: usize>(&mut self) -> Result<[f32; N]> {
        let (words, _) = self.bytes(4 * N)?.as_chunks();
        Ok(std::array::from_fn(|i| f32::from_le_bytes(words[i])))
    }

    #[inline]
    pub fn vec2(&mut self) -> Result<Vec2> {
        self.floats().map(Vec2::from)
    }

    #[inline]
    pub fn vec3(&mut self) -> Result<Vec3> {
        self.floats().map(Vec3::from)
    }

    #[inline]
    pub fn vec4(&mut self) -> Result<Vec4> {
        self.floats().map(Vec4::from)
    }

    /// A unit quaternion; no rotation where the file holds none that makes sense.
    #[inline]
    pub fn rotation(&mut self) -> Result<Quat> {
        Ok(Quat::from_vec4(self.vec4()?.normalize_or(Vec4::W)))
    }

    /// A field of `width` bytes up to its first NUL. What follows the NUL is often junk.
    #[inline]
    pub fn field(&mut self, width: usize) -> Result<&'a [u8]> {
        let field = self.bytes(width)?;
        Ok(&field[..field.iter().position(|&byte| byte == 0).unwrap_or(width)])
    }

    pub fn shift_jis(&mut self, width: usize) -> Result<String> {
        self.field(width).map(shift_jis)
    }

    /// Enters `section` and reads its 32-bit count.
    pub fn count(&mut self, section: &'static str, limit: usize) -> Result<usize> {
        self.section = section;
        let count = self.u32()? as usize;
        self.within(count, limit)
    }

    pub fn within(&self, count: usize, limit: usize) -> Result<usize> {
        if count > limit {
            Err(self.error(format!("{count} entries are more than the limit of {limit}")))
        } else {
            Ok(count)
        }
    }

    /// Fails unless `count` records of at least `least_bytes` each can still follow.
    pub fn expect(&self, count: usize, least_bytes: usize) -> Result<()> {
        if count.saturating_mul(least_bytes) > self.remaining() {
            return Err(self.error(format!("{count} entries do not fit in the {} bytes left", self.remaining())));
        }
        Ok(())
    }

    /// Reads `count` records, taking no memory for more than the file can hold.
    #[inline]
    pub fn list<T>(
        &mut self,
        count: usize,
        least_bytes: usize,
        mut record: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect(count, least_bytes)?;
        let mut records = Vec::with_capacity(count);
        for _ in 0..count {
            records.push(record(self)?);
        }
        Ok(records)
    }
}

pub fn shift_jis(bytes: &[u8]) -> String {
    encoding_rs::SHIFT_JIS.decode_without_bom_handling(bytes).0.into_owned()
}
