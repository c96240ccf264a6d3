//! Rigid transforms, boxes, and repeatable scatter.

use glam::{Affine3A, EulerRot, Quat, Vec3, Vec3A};

/// A rotation, then a translation. MMD's bones never scale.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rigid {
    pub rotation: Quat,
    pub translation: Vec3A,
}

impl Rigid {
    pub const IDENTITY: Self = Self { rotation: Quat::IDENTITY, translation: Vec3A::ZERO };

    pub fn new(rotation: Quat, translation: impl Into<Vec3A>) -> Self {
        Self { rotation, translation: translation.into() }
    }

    #[inline]
    pub fn transform(&self, point: Vec3A) -> Vec3A {
        self.rotation * point + self.translation
    }

    #[inline]
    pub fn inverse(&self) -> Self {
        let rotation = self.rotation.conjugate();
        Self { rotation, translation: -(rotation * self.translation) }
    }

    /// For transforms that are close together, such as two steps of a simulation.
    pub fn lerp(&self, other: &Self, weight: f32) -> Self {
        Self::new(self.rotation.lerp(other.rotation, weight), self.translation.lerp(other.translation, weight))
    }

    pub fn affine(&self) -> Affine3A {
        Affine3A::from_rotation_translation(self.rotation, self.translation.into())
    }
}

impl std::ops::Mul for Rigid {
    type Output = Self;

    /// Applies `inner` first.
    #[inline]
    fn mul(self, inner: Self) -> Self {
        Self { rotation: self.rotation * inner.rotation, translation: self.transform(inner.translation) }
    }
}

/// MMD's Euler angles, in radians about X, Y and Z, composed as Y * X * Z.
pub fn rotation_from_angles(angles: Vec3) -> Quat {
    Quat::from_euler(EulerRot::YXZ, angles.y, angles.x, angles.z)
}

/// An axis-aligned box. The default holds nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Default for Bounds {
    fn default() -> Self {
        Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY }
    }
}

impl Bounds {
    pub fn around(centre: Vec3A, half_size: Vec3A) -> Self {
        Self { min: centre - half_size, max: centre + half_size }
    }

    pub fn is_empty(&self) -> bool {
        !self.min.cmple(self.max).all()
    }

    pub fn centre(&self) -> Vec3A {
        (self.min + self.max) * 0.5
    }

    pub fn half_size(&self) -> Vec3A {
        (self.max - self.min) * 0.5
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn transformed(self, transform: &Affine3A) -> Self {
        if self.is_empty() {
            return self;
        }
        Self::around(transform.transform_point3a(self.centre()), transform.matrix3.abs() * self.half_size())
    }

    pub fn corners(self) -> [Vec3A; 8] {
        std::array::from_fn(|i| Vec3A::select(glam::BVec3A::new(i & 1 > 0, i & 2 > 0, i & 4 > 0), self.max, self.min))
    }
}

impl FromIterator<Bounds> for Bounds {
    fn from_iter<I: IntoIterator<Item = Bounds>>(boxes: I) -> Self {
        boxes.into_iter().fold(Self::default(), Self::union)
    }
}

impl FromIterator<Vec3A> for Bounds {
    fn from_iter<I: IntoIterator<Item = Vec3A>>(points: I) -> Self {
        points.into_iter().map(|point| Self { min: point, max: point }).collect()
    }
}

/// A number from 0 up to 1 that depends on the two keys alone, and is the same on every machine.
pub fn random(first: u32, second: u32) -> f32 {
    let mut bits = (u64::from(first) << 32 | u64::from(second)).wrapping_add(0x9e37_79b9_7f4a_7c15);
    for _ in 0..3 {
        bits = (bits ^ bits >> 29).wrapping_mul(0xd6e8_feb8_6659_fd93);
    }
    (bits >> 40) as f32 / (1 << 24) as f32
}
