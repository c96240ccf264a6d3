//! Where the camera stands when nothing moves it.

use glam::{Vec2, Vec3, Vec3A, Vec3Swizzles};

use super::description::Framing;
use crate::model::{Bounds, Camera};
use crate::snapshot::Dancer;

const MARGIN: f32 = 1.08;

/// What must be in view: a box for each instant that was sampled.
#[derive(Default)]
pub struct Subject(Vec<Bounds>);

impl Subject {
    /// Stages are left out. With nothing else, MMD's default camera stands where the dancer would be seen.
    pub fn add(&mut self, dancers: &[Dancer], framing: Framing) {
        let shown = dancers.iter().filter(|dancer| dancer.visible && !dancer.is_scenery);
        let heads: Bounds = shown.clone().filter(|_| framing == Framing::Head).filter_map(head).collect();
        self.include(if heads.is_empty() { shown.map(body).collect() } else { heads });
    }

    pub fn include(&mut self, bounds: Bounds) {
        self.0.extend(Some(bounds).filter(|bounds| !bounds.is_empty() && bounds.half_size().is_finite()));
    }

    /// Sets the target and the distance. If the camera `turns`, the distance fits every heading.
    pub fn fit(&self, camera: &mut Camera, aspect: f32, turns: bool) {
        if self.0.is_empty() {
            return;
        }
        let centre = self.0.iter().copied().collect::<Bounds>().centre();
        let orientation = camera.world_from_view().rotation;
        let slopes = Vec2::new(aspect, 1.0) * (camera.fov_degrees.to_radians() / 2.0).tan() / MARGIN;
        // How far back the camera must stand for the right and the top edge to clear everything, and the other two.
        let (mut high, mut low) = (Vec2::MIN, Vec2::MIN);
        for offset in self.0.iter().flat_map(|bounds| bounds.corners()).map(|corner| corner - centre) {
            let radius = offset.xz().length();
            let in_view =
                if turns { Vec3A::new(radius, offset.y, -radius / 2.0) } else { orientation.conjugate() * offset };
            let (aside, depth) = (in_view.xy() / slopes, if camera.perspective { in_view.z } else { 0.0 });
            (high, low) =
                (high.max(aside - depth), low.max(if turns { aside.with_y(-aside.y) } else { -aside } - depth));
        }
        // Moving aside evens the opposite edges out.
        camera.target = Vec3::from(centre) + orientation * ((high - low) / 2.0 * slopes).extend(0.0);
        camera.distance = -((high + low) / 2.0).max_element().max(1.0);
    }
}

/// The corners of a box stick out far beyond a body, so its depth counts for less.
fn body(dancer: &Dancer) -> Bounds {
    let depth = if dancer.figure.model.is_character() { 0.5 } else { 1.0 };
    if dancer.bounds.is_empty() {
        dancer.bounds
    } else {
        Bounds::around(dancer.bounds.centre(), dancer.bounds.half_size() * Vec3A::new(1.0, 1.0, depth))
    }
}

/// The head with the shoulders: sized by the vertices that the head bone itself carries.
fn head(dancer: &Dancer) -> Option<Bounds> {
    let model = &dancer.figure.model;
    let bone = model.bone_named("頭")?;
    let skull = dancer.figure.skin.rest_box(bone)?;
    let height = (skull.max.y - model.bones[bone].position.y).max(0.5);
    let around = Bounds::around(Vec3A::Y * 0.3 * height, Vec3A::new(0.75, 0.8, 0.3) * height);
    Some(around.transformed(&dancer.world_from_bone(bone)))
}
