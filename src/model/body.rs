use glam::Vec3;

/// A rigid body.
#[derive(Clone, Debug, PartialEq)]
pub struct Body {
    pub name: String,
    pub bone: Option<usize>,
    /// 0 to 15.
    pub group: u8,
    /// Two bodies collide when each one's group bit is set in the other's mask.
    pub mask: u16,
    pub solid: Solid,
    /// At rest, in model space.
    pub position: Vec3,
    /// See [`rotation_from_angles`](super::rotation_from_angles).
    pub angles: Vec3,
    pub mass: f32,
    /// The share of velocity lost in a second.
    pub linear_damping: f32,
    pub angular_damping: f32,
    pub restitution: f32,
    pub friction: f32,
    pub mode: BodyMode,
}

impl Body {
    /// Bullet holds a body with no mass still, whatever its mode.
    pub fn is_simulated(&self) -> bool {
        self.mode != BodyMode::FollowsBone && self.mass > 0.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Solid {
    Sphere {
        radius: f32,
    },
    Box {
        half_size: Vec3,
    },
    /// Along Y; `length` is that of the straight part.
    Capsule {
        radius: f32,
        length: f32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyMode {
    FollowsBone,
    MovesBone,
    /// Simulated, but the bone takes only its rotation.
    TurnsBone,
}

/// A spring joint with six axes. On each, equal limits lock it and a lower limit above the upper frees it.
#[derive(Clone, Debug, PartialEq)]
pub struct Joint {
    pub name: String,
    pub bodies: [usize; 2],
    /// At rest, in model space.
    pub position: Vec3,
    pub angles: Vec3,
    pub linear_limits: [Vec3; 2],
    pub angular_limits: [Vec3; 2],
    pub linear_stiffness: Vec3,
    pub angular_stiffness: Vec3,
}
