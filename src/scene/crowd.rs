//! Gathers crowds, and gives every dancer a place and a time.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};

use super::description::{CrowdDesc, Formation, MOST_DANCERS};
use super::troupe::troupe;
use super::{Description, Library};
use crate::model::{Bounds, random};
use crate::snapshot::{Crowd, Member};
use crate::{Error, Result};

/// One [`Crowd`] for each of each crowd's cast.
pub fn gather(description: &Description, library: &mut Library) -> Result<Vec<Arc<Crowd>>> {
    if description.crowds.iter().map(|crowd| u64::from(crowd.count.0)).sum::<u64>() > MOST_DANCERS.into() {
        return Err(Error::Usage(format!("at most {MOST_DANCERS} dancers fit in a scene's crowds together")));
    }
    let mut crowds = Vec::new();
    for desc in &description.crowds {
        if desc.cast.is_empty() {
            return Err(Error::Usage(
                "a crowd needs a model: give one, or in a scene file add [[crowd.cast]] with a `file`".into(),
            ));
        }
        for (part, cast) in desc.cast.iter().enumerate() {
            let troupe = troupe(description, cast, library)?;
            // The first few go in turn, so that everyone in the cast appears.
            let part_of = |index: u32| {
                if (index as usize) < desc.cast.len() {
                    index as usize
                } else {
                    (random(desc.seed ^ 1, index) * desc.cast.len() as f32) as usize
                }
            };
            let members: Vec<_> = (0..desc.count.0)
                .filter(|&index| part_of(index) == part)
                .map(|index| member(desc, index, troupe.motion_frames))
                .collect();
            if !members.is_empty() && !troupe.mesh.indices.is_empty() {
                crowds.push(Arc::new(Crowd { troupe, members, raster: desc.raster, has_levels: desc.lod }));
            }
        }
    }
    Ok(crowds)
}

fn member(desc: &CrowdDesc, index: u32, motion_frames: u32) -> Member {
    let (dice, count) = (|which: u32| random(desc.seed, 8 * index + which), desc.count.0);
    let columns =
        if desc.formation == Formation::Line || count <= 4 { count } else { (count as f32).sqrt().ceil() as u32 };
    let cell = Vec2::new((index % columns) as f32, (index / columns) as f32)
        - Vec2::new((columns - 1) as f32, (count.div_ceil(columns) - 1) as f32) / 2.0;
    let spot = match desc.formation {
        Formation::Circle => {
            Vec2::from_angle((f64::from(index) * 0.381_966_011_25).fract() as f32 * TAU) * (index as f32 / 3.0).sqrt()
        }
        Formation::Scatter => cell + (Vec2::new(dice(0), dice(1)) - 0.5) * 0.7,
        Formation::Grid if count > 4 => cell + Vec2::X * ((index / columns % 2) as f32 - 0.5) * 0.5,
        Formation::Grid | Formation::Line => cell,
    } * desc.spacing.0;
    // A hue at full brightness, so that a tint colours without darkening much.
    let hue = (Vec3::new(0.0, 1.0, 2.0) / 3.0 + dice(2)).map(|turn| (0.75 + (turn * TAU).cos()).clamp(0.0, 1.0));
    Member {
        position: desc.position.0 + Vec3::new(spot.x, 0.0, spot.y),
        heading: (desc.heading.0 % 360.0 + desc.heading_spread.0 * (2.0 * dice(3) - 1.0)).to_radians(),
        tint: Vec3::ONE.lerp(hue, desc.tint.0),
        time: dice(4) * desc.time_spread.0 * motion_frames as f32,
    }
}

/// Boxes around the outermost dancers, wherever their motion takes them.
pub fn outline(crowd: &Crowd) -> impl Iterator<Item = Bounds> {
    (0..16).filter_map(|turn| {
        let outward = Quat::from_rotation_y(turn as f32 * TAU / 16.0) * Vec3::X;
        let member = crowd.members.iter().max_by(|a, b| a.position.dot(outward).total_cmp(&b.position.dot(outward)))?;
        Some(crowd.troupe.bounds.transformed(&glam::Affine3A::from_rotation_translation(
            Quat::from_rotation_y(member.heading),
            member.position,
        )))
    })
}
