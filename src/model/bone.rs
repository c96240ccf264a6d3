use glam::Vec3;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bone {
    pub name: String,
    pub english_name: String,
    /// At rest, in model space. Bones have no rest rotation.
    pub position: Vec3,
    pub parent: Option<usize>,
    /// Bones are posed by layer, then by index.
    pub layer: i32,
    pub after_physics: bool,
    pub append: Option<Append>,
    /// A twist bone's keys turn it about this unit axis only.
    pub fixed_axis: Option<Vec3>,
}

/// Adds a share of another bone's movement (also called inherit or grant).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Append {
    pub source: usize,
    /// May be negative or above 1.
    pub ratio: f32,
    pub rotation: bool,
    pub translation: bool,
    /// PMX's "local" flag, which despite its name takes the source's movement in model space.
    pub from_model_space: bool,
}

/// Turns `links` so that the `effector` bone reaches the `goal` bone.
#[derive(Clone, Debug, PartialEq)]
pub struct Ik {
    pub goal: usize,
    pub effector: usize,
    pub iterations: u32,
    /// The most that the first link turns in one iteration; the nth turns n times as far.
    pub step_radians: f32,
    /// From the effector toward the root.
    pub links: Vec<IkLink>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct IkLink {
    pub bone: usize,
    /// Lowest and highest Euler angles, in radians.
    pub limits: Option<[Vec3; 2]>,
}
