//! Contacts between flat shapes, found on the true shapes and never on their meshes.

use glam::Vec2;

use super::Flat;

/// A flat shape somewhere in the plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placed {
    pub shape: Flat,
    pub position: Vec2,
    /// From +X toward +Y.
    pub radians: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// Moving the second shape this far along `normal` is the shortest way to part the two.
    pub depth: f32,
    /// A unit vector from the first shape toward the second.
    pub normal: Vec2,
    /// A point that lies in both.
    pub point: Vec2,
}

impl Placed {
    /// `None` unless the two overlap or touch.
    pub fn contact(&self, other: &Self) -> Option<Contact> {
        self.contact_within(other, 0.0)
    }

    /// Also reports shapes that are up to `margin` apart, with a negative depth and a point between them.
    pub fn contact_within(&self, other: &Self, margin: f32) -> Option<Contact> {
        let (offset, radii) = (other.position - self.position, self.shape.radius + other.shape.radius);
        // The cores are boxes, perhaps flattened, so they overlap unless one of their four axes parts them.
        let overlaps = self.axes().into_iter().chain(other.axes()).map(|axis| {
            let along = offset.dot(axis);
            (self.reach(axis) + other.reach(axis) - along.abs(), axis * along.signum())
        });
        let (overlap, axis) = overlaps.min_by(|a, b| a.0.total_cmp(&b.0))?;

        let pairs = self.corners().map(|corner| (corner, other.nearest(corner)));
        let pairs = pairs.into_iter().chain(other.corners().map(|corner| (self.nearest(corner), corner)));
        let distance = pairs.clone().map(|(own, others)| own.distance(others)).fold(f32::INFINITY, f32::min);
        if overlap >= 0.0 || distance < 1e-6 {
            return Some(Contact { depth: overlap + radii, normal: axis, point: self.shared_point(other) });
        }
        // Parallel sides are nearest all along a stretch, whose middle is the fair place for one contact.
        let nearest = pairs.filter(|(own, others)| own.distance(*others) <= distance * 1.00001);
        let (own, others, count) =
            nearest.fold((Vec2::ZERO, Vec2::ZERO, 0.0), |sum, pair| (sum.0 + pair.0, sum.1 + pair.1, sum.2 + 1.0));
        let point = own.lerp(others, if radii > 0.0 { self.shape.radius / radii } else { 0.5 }) / count;
        (distance <= radii + margin).then(|| Contact {
            depth: radii - distance,
            normal: (others - own).normalize_or(axis),
            point,
        })
    }

    /// How far `point` is outside the shape; zero inside it.
    pub fn distance(&self, point: Vec2) -> f32 {
        (self.nearest(point).distance(point) - self.shape.radius).max(0.0)
    }

    fn axes(&self) -> [Vec2; 2] {
        let x = Vec2::from_angle(self.radians);
        [x, x.perp()]
    }

    fn to_local(self, point: Vec2) -> Vec2 {
        Vec2::from_angle(-self.radians).rotate(point - self.position)
    }

    fn to_world(self, point: Vec2) -> Vec2 {
        Vec2::from_angle(self.radians).rotate(point) + self.position
    }

    /// Half the core's width along `direction`.
    fn reach(&self, direction: Vec2) -> f32 {
        Vec2::from(self.axes().map(|axis| axis.dot(direction).abs())).dot(self.shape.half_core)
    }

    fn corners(&self) -> [Vec2; 4] {
        [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)]
            .map(|sign| self.to_world(Vec2::from(sign) * self.shape.half_core))
    }

    /// The core's nearest point.
    fn nearest(&self, point: Vec2) -> Vec2 {
        self.to_world(self.to_local(point).clamp(-self.shape.half_core, self.shape.half_core))
    }

    /// The part of the segment between `ends` that lies in the core, give or take rounding.
    fn clip(&self, ends: [Vec2; 2]) -> Option<[Vec2; 2]> {
        let ([from, to], half) = (ends.map(|end| self.to_local(end)), self.shape.half_core + 1e-4);
        let (low, high) = ((-half - from) / (to - from), (half - from) / (to - from));
        let (enter, leave) = (low.min(high).max_element().max(0.0), low.max(high).min_element().min(1.0));
        (enter <= leave).then(|| [enter, leave].map(|t| ends[0].lerp(ends[1], t)))
    }

    /// The middle of where two overlapping cores meet: the mean of each one's outline within the other.
    fn shared_point(&self, other: &Self) -> Vec2 {
        let ends = [(self, other), (other, self)].into_iter().flat_map(|(outlined, clipping)| {
            let corners = outlined.corners();
            (0..4).filter_map(move |i| clipping.clip([corners[i], corners[(i + 1) % 4]])).flatten()
        });
        let (sum, count) = ends.fold((Vec2::ZERO, 0.0), |(sum, count), end| (sum + end, count + 1.0));
        if count > 0.0 { sum / count } else { self.nearest(other.position) }
    }
}
