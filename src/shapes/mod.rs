//! Flat shapes with meshes and contacts, and meshes for their solid kin.
//!
//! ```
//! use odori::glam::Vec2;
//! use odori::shapes::{Flat, Placed};
//!
//! let capsule = Flat::capsule(1.0, 3.0)?;
//! assert_eq!(capsule.mesh(8)?.vertices.len(), 20);
//!
//! let upright = |x| Placed { shape: capsule, position: Vec2::new(x, 0.0), radians: 0.0 };
//! let contact = upright(0.0).contact(&upright(0.75)).unwrap();
//! assert_eq!((contact.depth, contact.normal), (0.25, Vec2::X));
//! # Ok::<(), odori::shapes::Error>(())
//! ```

mod contact;
mod flat;
mod solid;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

pub use contact::{Contact, Placed};
pub use flat::{Flat, half_circle_mesh};
pub use solid::solid_mesh;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("a shape's sizes must be finite and above zero")]
    Size,
    #[error("a half circle needs from 2 to {MOST_SEGMENTS} segments")]
    Segments,
}

pub const MOST_SEGMENTS: u32 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ShapeVertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
}

/// Triangles that wind clockwise seen from the front, as MMD's do.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub vertices: Vec<ShapeVertex>,
    pub indices: Vec<u32>,
}

impl Mesh {
    /// Adds `other`, and returns where its indices went.
    pub fn append(&mut self, other: &Self) -> std::ops::Range<u32> {
        let (base, start) = (self.vertices.len() as u32, self.indices.len() as u32);
        self.vertices.extend_from_slice(&other.vertices);
        self.indices.extend(other.indices.iter().map(|index| base + index));
        start..self.indices.len() as u32
    }
}

fn check_size(size: f32) -> Result<f32, Error> {
    if size > 0.0 && size.is_finite() { Ok(size) } else { Err(Error::Size) }
}

/// The directions around the upper half circle from left to right, with both ends.
fn arc(segments: u32) -> Result<impl DoubleEndedIterator<Item = Vec2> + Clone, Error> {
    if !(2..=MOST_SEGMENTS).contains(&segments) {
        return Err(Error::Segments);
    }
    Ok((0..=segments).map(move |i| {
        let direction = Vec2::from_angle(std::f32::consts::PI * i as f32 / segments as f32);
        Vec2::new(-direction.x, direction.y.max(0.0))
    }))
}
