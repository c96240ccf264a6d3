use glam::{Quat, Vec3};

pub const FRAMES_PER_SECOND: f64 = 30.0;

/// A dance, a pose, or camera and light work. Every list of keys is sorted by frame, with one key to a frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Motion {
    pub bones: Vec<Track<BoneKey>>,
    pub morphs: Vec<Track<f32>>,
    /// Whether each IK bone's chain is solved.
    pub ik_switches: Vec<Track<bool>>,
    pub visibility: Vec<Key<bool>>,
    pub camera: Vec<Key<CameraKey>>,
    pub light: Vec<Key<Light>>,
    pub self_shadow: Vec<Key<SelfShadow>>,
}

impl Motion {
    /// Whether any track addresses a model rather than the scene.
    pub fn moves_a_model(&self) -> bool {
        !(self.bones.is_empty() && self.morphs.is_empty() && self.ik_switches.is_empty() && self.visibility.is_empty())
    }

    pub fn last_frame(&self) -> u32 {
        fn last<T>(keys: &[Key<T>]) -> u32 {
            keys.last().map_or(0, |key| key.frame)
        }
        [last(&self.visibility), last(&self.camera), last(&self.light), last(&self.self_shadow)]
            .into_iter()
            .chain(self.bones.iter().map(|track| last(&track.keys)))
            .chain(self.morphs.iter().map(|track| last(&track.keys)))
            .chain(self.ik_switches.iter().map(|track| last(&track.keys)))
            .fold(0, u32::max)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Track<T> {
    pub name: TrackName,
    pub keys: Vec<Key<T>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TrackName {
    pub text: String,
    /// The Shift-JIS bytes in a VMD, which cuts long names, even inside a character. Empty if the name is whole.
    pub stored: Vec<u8>,
}

impl TrackName {
    pub fn whole(text: impl Into<String>) -> Self {
        Self { text: text.into(), stored: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key<T> {
    pub frame: u32,
    pub value: T,
}

impl<T> Key<T> {
    /// Sorts by frame. Of the keys on one frame the last in the list stays.
    pub fn put_in_order(keys: &mut Vec<Self>) {
        if keys.is_sorted_by(|a, b| a.frame < b.frame) {
            return;
        }
        keys.sort_by_key(|key| key.frame);
        keys.reverse();
        keys.dedup_by_key(|key| key.frame);
        keys.reverse();
    }
}

/// A cubic Bézier curve from (0, 0) to (127, 127) that eases into a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Curve {
    pub x1: u8,
    pub y1: u8,
    pub x2: u8,
    pub y2: u8,
}

impl Curve {
    pub const LINEAR: Self = Self { x1: 20, y1: 20, x2: 107, y2: 107 };
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoneKey {
    /// From the bone's rest position.
    pub translation: Vec3,
    pub rotation: Quat,
    /// For X, Y, Z and rotation, on the way from the key before.
    pub curves: [Curve; 4],
    /// When false, the bone's rigid body follows the keys from here on.
    pub physics: bool,
}

impl BoneKey {
    pub fn new(translation: Vec3, rotation: Quat) -> Self {
        Self { translation, rotation, curves: [Curve::LINEAR; 4], physics: true }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CameraKey {
    pub camera: Camera,
    /// For X, Y, Z, rotation, distance and field of view, on the way from the key before.
    pub curves: [Curve; 6],
}

/// MMD's camera, which orbits a target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub target: Vec3,
    /// Radians about X, Y and Z.
    pub angles: Vec3,
    /// Negative when the eye is in front of the target, as it normally is.
    pub distance: f32,
    /// Vertical.
    pub fov_degrees: f32,
    pub perspective: bool,
}

impl Default for Camera {
    fn default() -> Self {
        let target = Vec3::new(0.0, 10.0, 0.0);
        Self { target, angles: Vec3::ZERO, distance: -45.0, fov_degrees: 30.0, perspective: true }
    }
}

impl Camera {
    /// The camera looks along its own +Z with +Y up. No look-at is involved, so any distance works.
    pub fn world_from_view(&self) -> super::Rigid {
        let orientation = super::rotation_from_angles(-self.angles);
        super::Rigid::new(orientation, self.target + orientation * Vec3::new(0.0, 0.0, self.distance))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    pub colour: Vec3,
    /// The way the light travels. Not normalised.
    pub direction: Vec3,
}

impl Default for Light {
    fn default() -> Self {
        Self { colour: Vec3::splat(0.6), direction: Vec3::new(-0.5, -1.0, 0.5) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SelfShadow {
    pub enabled: bool,
    /// How far from the camera's target shadows reach.
    pub reach: f32,
}

impl Default for SelfShadow {
    fn default() -> Self {
        Self { enabled: true, reach: 2.0 / 0.01125 }
    }
}
