//! Loose shapes that fall into a tray, held to the plane z = 0.

use glam::Vec3;
use rapier3d::prelude::{LockedAxes, RigidBodyBuilder};

use super::build::{collider, parameters};
use super::{STEPS_PER_FRAME, Sets, Solver, placement, pose};
use crate::model::{Rigid, Solid};

/// Where each of the `falling` solids is at each of the first `frames` frames, among solids that are `fixed`.
pub fn tumble(falling: &[(Solid, Rigid)], fixed: &[(Solid, Rigid)], frames: u32) -> Vec<Vec<Rigid>> {
    let (mut sets, mut solver) = (Sets::default(), Solver::default());
    let surface = |solid| collider(solid, 1, 1, 0.6).restitution(0.55);
    for &(solid, place) in fixed {
        sets.colliders.insert(surface(solid).position(pose(place)));
    }
    let flat = LockedAxes::TRANSLATION_LOCKED_Z | LockedAxes::ROTATION_LOCKED_X | LockedAxes::ROTATION_LOCKED_Y;
    let mut add = |&(solid, place): &(Solid, Rigid)| {
        let builder = RigidBodyBuilder::dynamic().pose(pose(place)).locked_axes(flat).gravity_scale(0.3);
        let handle = sets.bodies.insert(builder.linear_damping(0.8).linvel(Vec3::NEG_Y * 10.0));
        sets.colliders.insert_with_parent(surface(solid), handle, &mut sets.bodies);
        handle
    };
    let handles: Vec<_> = falling.iter().map(&mut add).collect();
    let record = |_| {
        let places = handles.iter().map(|&handle| placement(&sets.bodies[handle])).collect();
        (0..STEPS_PER_FRAME).for_each(|_| sets.step(&mut solver, &parameters()));
        places
    };
    (0..frames).map(record).collect()
}
