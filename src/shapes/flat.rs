//! Boxes, circles and capsules in the plane z = 0, facing -Z.

use glam::{Vec2, Vec3};

use super::{Error, Mesh, ShapeVertex, arc, check_size};
use crate::model::Solid;

/// A box, a circle or an upright capsule around the origin.
///
/// Each is the set of points within a radius of a core: a box, a point or a segment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flat {
    pub(super) half_core: Vec2,
    pub(super) radius: f32,
}

impl Flat {
    pub fn rectangle(size: Vec2) -> Result<Self, Error> {
        Ok(Self { half_core: Vec2::new(check_size(size.x)?, check_size(size.y)?) / 2.0, radius: 0.0 })
    }

    pub fn circle(radius: f32) -> Result<Self, Error> {
        Ok(Self { half_core: Vec2::ZERO, radius: check_size(radius)? })
    }

    /// It spans `length + width`. With no length it is a circle.
    pub fn capsule(width: f32, length: f32) -> Result<Self, Error> {
        let length = if length == 0.0 { 0.0 } else { check_size(length)? };
        Ok(Self { half_core: Vec2::new(0.0, length / 2.0), radius: check_size(width)? / 2.0 })
    }

    pub fn size(&self) -> Vec2 {
        (self.half_core + self.radius) * 2.0
    }

    /// The solid whose cut through z = 0 is this shape.
    pub fn solid(&self) -> Solid {
        match (self.radius, self.half_core.y) {
            (0.0, _) => Solid::Box { half_size: self.half_core.extend(self.half_core.max_element()) },
            (radius, 0.0) => Solid::Sphere { radius },
            (radius, half_length) => Solid::Capsule { radius, length: half_length * 2.0 },
        }
    }

    /// A mesh with `segments` to each half circle.
    pub fn mesh(&self, segments: u32) -> Result<Mesh, Error> {
        let (mut points, mut indices, arc) = (Vec::new(), Vec::new(), arc(segments)?);
        if self.radius == 0.0 {
            points.extend(
                [(-1.0, 1.0), (1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)].map(|corner| Vec2::from(corner) * self.half_core),
            );
            indices.extend([0, 1, 2, 0, 2, 3]);
        } else if self.half_core == Vec2::ZERO {
            let upper = arc.take(segments as usize).map(|direction| direction * self.radius);
            fan(&mut points, &mut indices, Vec2::ZERO, upper.clone().chain(upper.map(|point| -point)));
            indices.extend([0, 2 * segments, 1]);
        } else {
            for side in [1.0, -1.0] {
                let centre = self.half_core * side;
                fan(
                    &mut points,
                    &mut indices,
                    centre,
                    arc.clone().map(|direction| centre + direction * self.radius * side),
                );
            }
            let [top_left, top_right, bottom_right, bottom_left] = [1, segments + 1, segments + 3, 2 * segments + 3];
            indices.extend([top_left, top_right, bottom_right, top_left, bottom_right, bottom_left]);
        }
        Ok(facing_front(points, indices, self.size() * Vec2::new(-0.5, 0.5), self.size()))
    }
}

/// The upper half of a circle around the origin.
pub fn half_circle_mesh(radius: f32, segments: u32) -> Result<Mesh, Error> {
    let (mut points, mut indices, radius) = (Vec::new(), Vec::new(), check_size(radius)?);
    fan(&mut points, &mut indices, Vec2::ZERO, arc(segments)?.map(|direction| direction * radius));
    Ok(facing_front(points, indices, Vec2::new(-radius, radius), Vec2::new(2.0 * radius, radius)))
}

fn fan(points: &mut Vec<Vec2>, indices: &mut Vec<u32>, centre: Vec2, rim: impl Iterator<Item = Vec2>) {
    let hub = points.len() as u32;
    points.push(centre);
    points.extend(rim);
    indices.extend((hub + 2..points.len() as u32).flat_map(|next| [hub, next - 1, next]));
}

/// UVs span the whole outline, from its top left corner.
fn facing_front(points: Vec<Vec2>, indices: Vec<u32>, top_left: Vec2, size: Vec2) -> Mesh {
    let vertex = |point: Vec2| ShapeVertex {
        position: point.extend(0.0),
        normal: Vec3::NEG_Z,
        uv: (point - top_left) * Vec2::new(1.0, -1.0) / size,
    };
    Mesh { vertices: points.into_iter().map(vertex).collect(), indices }
}
