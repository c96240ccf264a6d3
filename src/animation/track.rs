//! Sampling one sorted list of keys.

use glam::Vec4Swizzles;

use super::curve::ease;
use crate::model::{BoneKey, Camera, CameraKey, Curve, Key, Light, Rigid};

/// A key, and the next one with the fraction of the way to it.
pub type Span<'a, T> = (&'a Key<T>, Option<(&'a Key<T>, f32)>);

/// Where among `keys` `frame` lies. The ends are held.
#[inline]
pub fn around<T>(keys: &[Key<T>], frame: f64) -> Option<Span<'_, T>> {
    let whole = frame as u32;
    let next = keys.partition_point(|key| key.frame <= whole);
    let from = keys.get(next.saturating_sub(1))?;
    let elapsed = (frame - f64::from(from.frame)) as f32;
    Some((from, keys.get(next).filter(|_| elapsed > 0.0).map(|to| (to, elapsed / (to.frame - from.frame) as f32))))
}

/// The value of a track whose keys are steps.
#[inline]
pub fn held_at<T: Copy>(keys: &[Key<T>], frame: f64) -> Option<T> {
    around(keys, frame).map(|(from, _)| from.value)
}

#[inline]
pub fn weight_at(keys: &[Key<f32>], frame: f64) -> Option<f32> {
    let (from, to) = around(keys, frame)?;
    Some(to.map_or(from.value, |(to, time)| from.value + (to.value - from.value) * time))
}

/// A bone's movement and its physics switch.
#[inline]
pub fn bone_at(keys: &[Key<BoneKey>], frame: f64) -> Option<(Rigid, bool)> {
    let (Key { value: from, .. }, to) = around(keys, frame)?;
    let mut movement = Rigid::new(from.rotation, from.translation);
    if let Some((Key { value: to, .. }, time)) = to
        && (to.rotation != from.rotation || to.translation != from.translation)
    {
        let weights = ease(&to.curves, time);
        movement.translation += glam::Vec3A::from(to.translation - from.translation) * glam::Vec3A::from_vec4(weights);
        movement.rotation = from.rotation.slerp(to.rotation, weights.w);
    }
    Some((movement, from.physics))
}

pub fn light_at(keys: &[Key<Light>], frame: f64) -> Option<Light> {
    let (Key { value: from, .. }, to) = around(keys, frame)?;
    Some(to.map_or(*from, |(Key { value: to, .. }, time)| Light {
        colour: from.colour.lerp(to.colour, time),
        direction: from.direction.lerp(to.direction, time),
    }))
}

pub fn camera_at(keys: &[Key<CameraKey>], frame: f64) -> Option<Camera> {
    let (from, to) = around(keys, frame)?;
    // Keys one frame apart are a cut, with no shot between them at any frame rate.
    let Some((to, time)) = to.filter(|(to, _)| to.frame > from.frame + 1) else { return Some(from.value.camera) };
    let [x, y, z, rotation, distance, fov] = to.value.curves;
    let (weights, lens) =
        (ease(&[x, y, z, rotation], time), ease(&[distance, fov, Curve::LINEAR, Curve::LINEAR], time));
    let (from, to) = (from.value.camera, to.value.camera);
    Some(Camera {
        target: from.target + (to.target - from.target) * weights.xyz(),
        // No wrap-around: a spin past a full turn is meant.
        angles: from.angles.lerp(to.angles, weights.w),
        distance: from.distance + (to.distance - from.distance) * lens.x,
        fov_degrees: from.fov_degrees + (to.fov_degrees - from.fov_degrees) * lens.y,
        perspective: from.perspective,
    })
}

/// Adds `later` to `keys`, as loading a second motion does in MMD: on a shared frame the later key wins.
pub fn merge_keys<T: Copy>(keys: &mut Vec<Key<T>>, later: &[Key<T>]) {
    keys.extend_from_slice(later);
    Key::put_in_order(keys);
}
