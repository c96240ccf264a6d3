//! A camera's matrices for one size of picture.

use glam::camera::lh::proj::vulkan;
use glam::{Mat4, UVec2, Vec3, Vec4};

use crate::model::Camera;

/// View space has +X right, +Y up and +Z ahead. Clip space is Vulkan's, with depth reversed: 1 is nearest.
#[derive(Clone, Copy, Debug)]
pub struct View {
    pub view_from_world: Mat4,
    pub clip_from_view: Mat4,
    /// Homogeneous: for an orthographic camera `w` is 0, and `xyz` points toward it.
    pub eye: Vec4,
    pub size: UVec2,
}

impl View {
    pub fn new(camera: &Camera, size: UVec2) -> Self {
        let world_from_view = camera.world_from_view();
        let (aspect, fov) = (size.x as f32 / size.y as f32, camera.fov_degrees.clamp(0.1, 175.0).to_radians());
        let distance = camera.distance.abs();
        let (clip_from_view, eye) = if camera.perspective {
            // The near plane backs off with the camera, which keeps depth exact enough in wide shots.
            (
                vulkan::perspective_infinite_reverse(fov, aspect, (distance / 40.0).max(0.25)),
                world_from_view.translation.extend(1.0),
            )
        } else {
            // It shows what the perspective camera would at the target.
            let (top, depth) = (distance.max(0.1) * (fov / 2.0).tan(), distance + 2000.0);
            let projection = vulkan::orthographic(-top * aspect, top * aspect, -top, top, depth, -depth);
            (projection, (world_from_view.rotation * Vec3::NEG_Z).extend(0.0))
        };
        Self { view_from_world: world_from_view.inverse().affine().into(), clip_from_view, eye, size }
    }

    pub fn clip_from_world(&self) -> Mat4 {
        self.clip_from_view * self.view_from_world
    }

    /// The size of a pixel in the world, where clip `w` is 1.
    pub fn pixel_size(&self) -> f32 {
        2.0 / (self.clip_from_view.y_axis.y.abs() * self.size.y as f32)
    }

    /// Pixels from the picture's top left corner, and the depth along the view; `None` behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Vec3> {
        let in_view = self.view_from_world * point.extend(1.0);
        let clip = self.clip_from_view * in_view;
        (clip.w > 1e-6)
            .then(|| ((clip.truncate().truncate() / clip.w + 1.0) * 0.5 * self.size.as_vec2()).extend(in_view.z))
    }
}
