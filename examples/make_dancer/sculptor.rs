//! Builds a model out of parametric surfaces.

use std::f32::consts::{PI, TAU};
use std::ops::{Add, Mul, Sub};

use odori::glam::{Quat, Vec2, Vec3, Vec4};
use odori::model::{Bone, Material, MaterialColours, ModelData, Toon, Vertex};

#[derive(Clone, Copy, PartialEq)]
pub struct Paint {
    colour: [u8; 3],
    texture: Option<&'static str>,
    outline: bool,
    shaded: bool,
    gloss: f32,
}

impl Paint {
    pub const SKIN: Self = Self::plain([255, 234, 222]);
    pub const JOINT: Self = Self::plain([246, 205, 192]);
    pub const WHITE: Self = Self::plain([253, 251, 255]);
    pub const NAVY: Self = Self::plain([58, 62, 132]);
    pub const RED: Self = Self::plain([232, 62, 96]).glossy(0.12);
    pub const GOLD: Self = Self::plain([250, 204, 104]).glossy(0.5);

    pub const fn plain(colour: [u8; 3]) -> Self {
        Self { colour, texture: None, outline: true, shaded: true, gloss: 0.0 }
    }

    pub const fn textured(name: &'static str) -> Self {
        Self { texture: Some(name), ..Self::plain([255; 3]) }
    }

    pub const fn glossy(self, gloss: f32) -> Self {
        Self { gloss, ..self }
    }

    pub const fn unlined(self) -> Self {
        Self { outline: false, ..self }
    }

    pub const fn unshaded(self) -> Self {
        Self { shaded: false, ..self }
    }
}

/// Two bones and the second one's share.
pub type Bones = (usize, usize, f32);

pub fn on(bone: usize) -> Bones {
    (bone, bone, 0.0)
}

#[derive(Clone, Copy)]
pub struct Point {
    pub position: Vec3,
    pub uv: Vec2,
    pub bones: Bones,
}

/// A cut through a tube.
pub struct Section {
    pub centre: Vec3,
    /// Across, and toward `outward`.
    pub radii: Vec2,
    pub outward: Vec3,
    pub bones: Bones,
    /// The texture's V.
    pub along: f32,
}

#[derive(Clone, Default)]
pub struct Sculptor {
    pub model: ModelData,
    triangles: Vec<(Paint, Vec<u32>)>,
}

pub fn smooth(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// A Catmull-Rom curve through evenly spaced `points`, with `t` from 0 to 1.
pub fn spline<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>>(points: &[T], t: f32) -> T {
    let last = points.len() - 1;
    let index = ((t * last as f32) as usize).min(last - 1);
    let (t, from, to) = (t * last as f32 - index as f32, points[index], points[index + 1]);
    let leaving = if index > 0 { (to - points[index - 1]) * 0.5 } else { to - from };
    let arriving = if index + 1 < last { (points[index + 2] - from) * 0.5 } else { to - from };
    from + (to - from) * (t * t * (3.0 - 2.0 * t)) + leaving * (t * (1.0 - t) * (1.0 - t))
        - arriving * (t * t * (1.0 - t))
}

/// Each side's prefix in Japanese and English, and its sign along X.
pub const SIDES: [(&str, &str, f32); 2] = [("左", "L", 1.0), ("右", "R", -1.0)];

impl Sculptor {
    pub fn named(name: &str) -> Self {
        Self { model: ModelData { name: name.into(), ..ModelData::default() }, triangles: Vec::new() }
    }

    pub fn bone(&mut self, name: &str, english: &str, parent: Option<usize>, position: Vec3) -> usize {
        self.model.bones.push(Bone {
            name: name.into(),
            english_name: english.into(),
            parent,
            position,
            ..Bone::default()
        });
        self.model.bones.len() - 1
    }

    /// A bone's index and position.
    pub fn find(&self, name: &str) -> (usize, Vec3) {
        let index =
            self.model.bones.iter().position(|bone| bone.name == name).unwrap_or_else(|| panic!("no bone {name}"));
        (index, self.model.bones[index].position)
    }

    /// A grid over `point(u, v)`, both from 0 to 1. It faces away from `inside`, by default its own middle.
    pub fn surface(
        &mut self,
        paint: Paint,
        [columns, rows]: [u32; 2],
        inside: Option<Vec3>,
        point: impl Fn(f32, f32) -> Point,
    ) {
        let first = self.model.vertices.len();
        for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
            let (u, v) = (column as f32 / columns as f32, row as f32 / rows as f32);
            let Point { position, uv, bones: (own, other, share) } = point(u, v);
            // A little way in, since a pole has no tangents.
            let at = |du: f32, dv: f32| point(u.clamp(0.002, 0.998) + du, v.clamp(0.01, 0.99) + dv).position;
            let normal =
                (at(0.002, 0.0) - at(-0.002, 0.0)).cross(at(0.0, 0.008) - at(0.0, -0.008)).normalize_or(Vec3::Y);
            let (bones, weights) = ([own as u16, other as u16, 0, 0], [1.0 - share, share, 0.0, 0.0]);
            self.model.vertices.push(Vertex { position, normal, uv, bones, weights, ..Vertex::default() });
        }
        let vertices = &mut self.model.vertices[first..];
        let inside = inside
            .unwrap_or_else(|| vertices.iter().map(|vertex| vertex.position).sum::<Vec3>() / vertices.len() as f32);
        let faces_in = vertices.iter().map(|vertex| vertex.normal.dot(vertex.position - inside)).sum::<f32>() < 0.0;
        if faces_in {
            vertices.iter_mut().for_each(|vertex| vertex.normal = -vertex.normal);
        }
        let (right, below) = if faces_in { (columns + 1, 1) } else { (1, columns + 1) };
        let corners =
            (0..rows).flat_map(|row| (0..columns).map(move |column| first as u32 + row * (columns + 1) + column));
        let indices = corners.flat_map(|at| [at, at + right, at + right + below, at, at + right + below, at + below]);
        match self.triangles.iter_mut().find(|(known, _)| *known == paint) {
            Some((_, all)) => all.extend(indices),
            None => self.triangles.push((paint, indices.collect())),
        }
    }

    pub fn tube(&mut self, paint: Paint, grid: [u32; 2], section: impl Fn(f32) -> Section) {
        self.surface(paint, grid, None, |u, v| {
            let Section { centre, radii, outward, bones, along } = section(v);
            let ahead = (section((v + 0.01).min(1.0)).centre - section((v - 0.01).max(0.0)).centre).normalize();
            let across = ahead.cross(outward).normalize();
            let around = Vec2::from_angle(u * TAU);
            let position = centre + across * around.x * radii.x + across.cross(ahead) * around.y * radii.y;
            Point { position, uv: Vec2::new(0.5 + 0.5 * around.x, along), bones }
        });
    }

    /// A straight, round tube on one bone, whose radius passes through `radii`.
    pub fn limb(&mut self, paint: Paint, grid: [u32; 2], bone: usize, [from, to]: [Vec3; 2], radii: &[f32]) {
        let outward = (to - from).normalize().any_orthonormal_vector();
        self.tube(paint, grid, |t| Section {
            centre: from.lerp(to, t),
            radii: Vec2::splat(spline(radii, t)),
            outward,
            bones: on(bone),
            along: t,
        });
    }

    pub fn egg(&mut self, paint: Paint, bone: usize, centre: Vec3, radii: Vec3, rotation: Quat) {
        let rows = (5.0 + radii.max_element() * 7.0) as u32;
        self.surface(paint, [2 * rows, rows], None, |u, v| {
            let (around, down) = (Vec2::from_angle(u * TAU), Vec2::from_angle(v * PI));
            let position = centre + rotation * (Vec3::new(around.x * down.y, down.x, around.y * down.y) * radii);
            Point { position, uv: Vec2::new(u, v), bones: on(bone) }
        });
    }

    pub fn ball(&mut self, paint: Paint, bone: usize, centre: Vec3, radius: f32) {
        self.egg(paint, bone, centre, Vec3::splat(radius), Quat::IDENTITY);
    }

    /// Two loops and a knot, facing -Z before `rotation`.
    pub fn bow(&mut self, bone: usize, centre: Vec3, size: f32, rotation: Quat) {
        for (_, _, side) in SIDES {
            self.tube(Paint::RED, [12, 10], |t| Section {
                centre: centre + rotation * Vec3::new(side * (t * PI / 2.0).sin(), 0.22 * t * t, 0.0) * size,
                radii: Vec2::new(spline(&[0.1, 0.3, 0.44, 0.42, 0.0], t), spline(&[0.08, 0.15, 0.2, 0.16, 0.0], t))
                    * size,
                outward: rotation * Vec3::NEG_Z,
                bones: on(bone),
                along: t,
            });
        }
        self.egg(Paint::GOLD, bone, centre, Vec3::new(0.17, 0.19, 0.19) * size, rotation);
    }

    pub fn finish(mut self) -> ModelData {
        let model = &mut self.model;
        model.textures.push("dancer_toon.png".into());
        for (paint, indices) in self.triangles {
            let (start, colour) = (model.indices.len() as u32, Vec3::from(paint.colour.map(f32::from)) / 255.0);
            model.indices.extend(indices);
            model.textures.extend(paint.texture.map(String::from));
            // Under MMD's default light of 0.6 these add up to the paint's colour.
            let (diffuse, ambient, specular) =
                ((colour * 0.8).extend(1.0), colour * 0.52, Vec4::splat(paint.gloss).with_w(24.0));
            model.materials.push(Material {
                indices: start..model.indices.len() as u32,
                colours: MaterialColours { diffuse, specular, ambient, ..MaterialColours::default() },
                texture: paint.texture.map(|_| model.textures.len() - 1),
                toon: paint.shaded.then_some(Toon::Texture(0)),
                outline: paint.outline,
                ..Material::default()
            });
        }
        self.model
    }
}
