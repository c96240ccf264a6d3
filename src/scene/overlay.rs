//! Rigid bodies and bones, drawn over their models.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, Vec4};

use super::Description;
use crate::model::{BodyMode, Rigid, Solid, rotation_from_angles};
use crate::shapes::{Mesh, solid_mesh};
use crate::snapshot::{Dancer, ShapeInstance};

#[derive(Default)]
pub struct Overlay {
    /// For each model, a mesh for each body. Made when first shown.
    bodies: Vec<Vec<Arc<Mesh>>>,
    ball: Option<Arc<Mesh>>,
}

/// A validated model's solids all have a size, so an empty mesh never shows.
fn mesh(solid: Solid) -> Arc<Mesh> {
    Arc::new(solid_mesh(solid, 8).unwrap_or_default())
}

impl Overlay {
    pub fn show(&mut self, description: &Description, dancers: &[Dancer], shapes: &mut Vec<ShapeInstance>) {
        let mut add = |mesh: &Arc<Mesh>, world_from_shape, colour| {
            shapes.push(ShapeInstance { mesh: mesh.clone(), world_from_shape, colour, is_overlay: true })
        };
        if description.show_bodies {
            let meshes = |dancer: &Dancer| dancer.figure.model.bodies.iter().map(|body| mesh(body.solid)).collect();
            self.bodies.extend(dancers[self.bodies.len()..].iter().map(meshes));
            for (dancer, meshes) in dancers.iter().zip(&self.bodies).filter(|(dancer, _)| dancer.visible) {
                let model = &dancer.figure.model;
                for (body, mesh) in model.bodies.iter().zip(meshes) {
                    let rest = body.bone.map_or(Vec3::ZERO, |bone| model.bones[bone].position);
                    let world_from_bone =
                        body.bone.map_or(dancer.world_from_model, |bone| dancer.world_from_bone(bone));
                    let colour = match body.mode {
                        BodyMode::FollowsBone => Vec4::new(0.2, 0.8, 0.3, 0.25),
                        BodyMode::MovesBone => Vec4::new(1.0, 0.3, 0.25, 0.3),
                        BodyMode::TurnsBone => Vec4::new(1.0, 0.75, 0.1, 0.3),
                    };
                    add(
                        mesh,
                        world_from_bone * Rigid::new(rotation_from_angles(body.angles), body.position - rest).affine(),
                        colour,
                    );
                }
            }
        }
        for dancer in dancers.iter().filter(|dancer| description.show_bones && dancer.visible) {
            let ball = self.ball.get_or_insert_with(|| mesh(Solid::Sphere { radius: 1.0 }));
            let at = |bone: usize| Vec3::from(dancer.model_from_bone[bone].translation);
            for (bone, parent) in dancer.figure.model.bones.iter().enumerate().map(|(index, bone)| (index, bone.parent))
            {
                let mut stretched = |from: Vec3, to: Vec3, radius: f32, colour| {
                    let (direction, length) = ((to - from).normalize_or(Vec3::Y), from.distance(to));
                    let (size, rotation) = (
                        Vec3::new(radius, radius.max(length / 2.0), radius),
                        Quat::from_rotation_arc(Vec3::Y, direction),
                    );
                    add(
                        ball,
                        dancer.world_from_model
                            * Affine3A::from_scale_rotation_translation(size, rotation, from.midpoint(to)),
                        colour,
                    );
                };
                stretched(at(parent.unwrap_or(bone)), at(bone), 0.04, Vec4::new(0.1, 0.35, 1.0, 0.9));
                stretched(at(bone), at(bone), 0.07, Vec4::new(1.0, 0.5, 0.0, 1.0));
            }
        }
    }
}
