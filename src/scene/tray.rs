//! Flat shapes that fall and collide, simulated once when the scene loads.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::description::ShapesDesc;
use crate::model::{Rigid, random};
use crate::physics::tumble;
use crate::shapes::{Error, Flat, Mesh, Placed, half_circle_mesh};
use crate::snapshot::ShapeInstance;

const COLOURS: [[u8; 3]; 6] =
    [[255, 112, 150], [255, 190, 80], [90, 215, 190], [105, 170, 255], [190, 140, 255], [250, 240, 225]];

struct Piece {
    shape: Flat,
    mesh: Arc<Mesh>,
    colour: Vec4,
}

#[derive(Default)]
pub struct Tray {
    desc: ShapesDesc,
    /// Those that fall, then those that are fixed.
    pieces: Vec<Piece>,
    /// For each frame, each piece's place.
    places: Vec<Vec<Rigid>>,
    marker: Arc<Mesh>,
}

impl Tray {
    pub fn new(desc: &ShapesDesc) -> Self {
        // Every size below is positive, so this cannot fail.
        Self::build(desc).unwrap_or_default()
    }

    fn build(desc: &ShapesDesc) -> Result<Self, Error> {
        let (width, height) = (desc.width.0, desc.height.0);
        let at = |x: f32, y: f32, radians: f32| Rigid::new(Quat::from_rotation_z(radians), Vec3::new(x, y, 0.0));
        let piece = |shape: Flat, colour: [u8; 3]| {
            Ok(Piece {
                shape,
                mesh: Arc::new(shape.mesh(20)?),
                colour: (Vec3::from(colour.map(f32::from)) / 255.0).extend(1.0),
            })
        };
        let (mut pieces, mut falling) = (Vec::new(), Vec::new());
        for index in 0..desc.count.0 {
            let dice = |which: u32| random(desc.seed, 8 * index + which);
            let shape = match index % 4 {
                0 => Flat::circle(0.8 + 0.6 * dice(0))?,
                2 => Flat::rectangle(Vec2::new(1.5 + 1.2 * dice(0), 1.5 + 0.6 * dice(1)))?,
                _ => Flat::capsule(1.2 + 0.6 * dice(0), 1.4 + 1.6 * dice(1))?,
            };
            // Stepping by the golden ratio keeps neighbours in the queue apart.
            let across = (index as f32 * 0.618 + 0.1 * dice(2)).fract() - 0.5;
            falling.push((
                shape.solid(),
                at(across * (width - 3.9), height + 2.6 * index as f32, dice(3) * std::f32::consts::TAU),
            ));
            pieces.push(piece(shape, COLOURS[index as usize % COLOURS.len()])?);
        }

        let mut fixed = vec![(Flat::rectangle(Vec2::new(width + 2.0, 10.0))?.solid(), at(0.0, -5.0, 0.0))];
        let mut shown = Vec::new();
        if desc.tray {
            let (wall, floor, peg) = (Flat::capsule(0.8, 15.0)?, Flat::capsule(0.8, width + 0.8)?, Flat::circle(0.9)?);
            shown.extend([-0.5, 0.5].map(|side| (wall, at(side * (width + 0.8), 7.1, 0.0))));
            shown.extend([-0.25, 0.0, 0.25].map(|place: f32| (peg, at(place * width, 16.0 - 10.0 * place.abs(), 0.0))));
            shown.push((floor, at(0.0, -0.4, std::f32::consts::FRAC_PI_2)));
        }
        fixed.extend(shown.iter().map(|(shape, place)| (shape.solid(), *place)));
        let mut places = tumble(&falling, &fixed, desc.duration.0 + 1);
        for (shape, place) in shown {
            pieces.push(piece(shape, [96, 104, 140])?);
            places.iter_mut().for_each(|frame| frame.push(place));
        }
        let mut marker = Flat::circle(0.13)?.mesh(6)?;
        // The half circle points along the contact's normal.
        marker.append(&half_circle_mesh(0.26, 8)?);
        Ok(Self { desc: desc.clone(), pieces, places, marker: Arc::new(marker) })
    }

    pub fn show(&self, frame: f64, shapes: &mut Vec<ShapeInstance>) {
        let time = frame - f64::from(self.desc.frame.0);
        let places_on = |frame: f64| self.places.get(frame as usize).or(self.places.last());
        let (Some(before), Some(after), true) = (places_on(time), places_on(time + 1.0), time >= 0.0) else { return };
        let place = |piece: usize| before[piece].lerp(&after[piece], time.fract() as f32);
        let mut add = |mesh: &Arc<Mesh>, place: Rigid, colour| {
            let world_from_shape = Affine3A::from_translation(self.desc.position.0) * place.affine();
            shapes.push(ShapeInstance { mesh: mesh.clone(), world_from_shape, colour, is_overlay: false });
        };
        for (index, piece) in self.pieces.iter().enumerate() {
            add(&piece.mesh, place(index), piece.colour);
        }

        let placed = |piece: usize| {
            let Rigid { rotation, translation } = place(piece);
            Placed {
                shape: self.pieces[piece].shape,
                position: translation.xy(),
                radians: 2.0 * rotation.z.atan2(rotation.w),
            }
        };
        let reach = |piece: usize| self.pieces[piece].shape.size().length() / 2.0 + 1.0;
        for first in (0..self.desc.count.0 as usize).filter(|_| self.desc.contacts) {
            let near = (first + 1..self.pieces.len()).filter(|&second| {
                before[first].translation.distance(before[second].translation) < reach(first) + reach(second)
            });
            for contact in near.filter_map(|second| placed(first).contact_within(&placed(second), 0.06)) {
                let rotation = Quat::from_rotation_z(Vec2::Y.angle_to(contact.normal));
                add(&self.marker, Rigid::new(rotation, contact.point.extend(-0.05)), Vec4::new(1.0, 0.1, 0.1, 1.0));
            }
        }
    }
}
