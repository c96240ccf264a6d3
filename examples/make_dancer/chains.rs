//! Chains of bones that physics swings.

use odori::glam::{EulerRot, Mat3, Quat, Vec3};
use odori::model::{Body, BodyMode, Joint, Solid};

use crate::sculptor::{Bones, Sculptor, smooth};

/// Collision groups, as mask bits. Both touch only the colliders, which are group 0.
pub const HAIR: u16 = 1 << 1;
pub const SKIRT: u16 = 1 << 2;

#[derive(Clone, Copy)]
pub struct Swing {
    pub group: u16,
    /// Half the width of a flat link; 0 for a round one.
    pub half_width: f32,
    /// At each joint, in radians.
    pub limit: f32,
    pub stiffness: f32,
}

pub struct Chain {
    parent: usize,
    bones: Vec<usize>,
    pub bodies: Vec<usize>,
}

impl Chain {
    /// The weights at `t` along the chain. Before 0 is the bone that it hangs from.
    pub fn weights(&self, t: f32) -> Bones {
        let links = t * self.bones.len() as f32;
        let joint = (links.round().max(0.0) as usize).min(self.bones.len() - 1);
        let above = if joint == 0 { self.parent } else { self.bones[joint - 1] };
        (above, self.bones[joint], smooth(-0.5, 0.5, links - joint as f32))
    }
}

fn angles(rotation: Quat) -> Vec3 {
    let (y, x, z) = rotation.to_euler(EulerRot::YXZ);
    Vec3::new(x, y, z)
}

impl Sculptor {
    /// A body that follows its bone.
    pub fn collider(&mut self, bone: usize, solid: Solid, position: Vec3, rotation: Quat, mask: u16) -> usize {
        self.model.bodies.push(Body {
            name: self.model.bones[bone].name.clone(),
            bone: Some(bone),
            group: 0,
            mask,
            solid,
            position,
            angles: angles(rotation),
            mass: 1.0,
            linear_damping: 0.9,
            angular_damping: 0.99,
            restitution: 0.0,
            friction: 0.0,
            mode: BodyMode::FollowsBone,
        });
        self.model.bodies.len() - 1
    }

    /// `links` bones along `path(0..1)`, each with a body that is jointed to the one above.
    pub fn chain(
        &mut self,
        (name, english): (&str, &str),
        parent: usize,
        links: usize,
        swing: Swing,
        path: impl Fn(f32) -> Vec3,
    ) -> Chain {
        let mut chain = Chain { parent, bones: Vec::new(), bodies: Vec::new() };
        let anchor = self
            .model
            .bodies
            .iter()
            .position(|body| body.bone == Some(parent))
            .expect("a chain hangs from a bone with a body");
        for link in 0..links {
            let [from, to] = [link, link + 1].map(|point| path(point as f32 / links as f32));
            let above = chain.bones.last().copied().unwrap_or(parent);
            let bone =
                self.bone(&format!("{name}_{}", link + 1), &format!("{english}_{}", link + 1), Some(above), from);
            let up = (from - to).normalize();
            let across = up.cross(to.with_y(0.0)).normalize_or(Vec3::X);
            let rotation = Quat::from_mat3(&Mat3::from_cols(across, up, across.cross(up)));
            let solid = match swing.half_width {
                0.0 => Solid::Capsule { radius: 0.28, length: from.distance(to) },
                half_width => Solid::Box { half_size: Vec3::new(half_width, from.distance(to) / 2.0, 0.15) },
            };
            let body = self.collider(bone, solid, from.midpoint(to), rotation, 1);
            let simulated = &mut self.model.bodies[body];
            (simulated.mode, simulated.group, simulated.mass) =
                (BodyMode::MovesBone, swing.group.trailing_zeros() as u8, 0.75f32.powi(link as i32));
            let limits = Vec3::new(swing.limit, 0.08, swing.limit * if swing.half_width > 0.0 { 0.3 } else { 1.0 });
            let stiffness = Vec3::splat(swing.stiffness * simulated.mass);
            self.join(
                [chain.bodies.last().copied().unwrap_or(anchor), body],
                (from, rotation),
                0.0,
                (limits, stiffness),
            );
            chain.bones.push(bone);
            chain.bodies.push(body);
        }
        chain
    }

    /// A joint that slides by up to `slack`, and turns within limits against a spring.
    pub fn join(
        &mut self,
        bodies: [usize; 2],
        (position, rotation): (Vec3, Quat),
        slack: f32,
        (limits, angular_stiffness): (Vec3, Vec3),
    ) {
        self.model.joints.push(Joint {
            name: self.model.bodies[bodies[1]].name.clone(),
            bodies,
            position,
            angles: angles(rotation),
            linear_limits: [Vec3::splat(-slack), Vec3::splat(slack)],
            angular_limits: [-limits, limits],
            linear_stiffness: Vec3::ZERO,
            angular_stiffness,
        });
    }
}
