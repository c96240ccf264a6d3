//! Rigid bodies and joints, which PMD and PMX store alike apart from their names and indices.

use super::Result;
use super::reader::Reader;
use crate::model::{Body, BodyMode, Joint, ModelData, Solid, limits};

/// Reads both sections. MMD opens a file that is cut short within the joints, so the whole ones are kept.
pub fn read(
    reader: &mut Reader,
    model: &mut ModelData,
    warnings: &mut Vec<String>,
    body_head: impl Fn(&mut Reader) -> Result<(String, Option<usize>)>,
    joint_head: impl Fn(&mut Reader) -> Result<(String, [usize; 2])>,
) -> Result<()> {
    if reader.remaining() == 0 {
        return Ok(());
    }
    let count = reader.count("rigid bodies", limits::BODIES)?;
    model.bodies = reader.list(count, 70, |reader| {
        let (name, bone) = body_head(reader)?;
        body(reader, name, bone)
    })?;
    if reader.remaining() == 0 {
        return Ok(());
    }
    let count = reader.count("joints", limits::JOINTS)?;
    while model.joints.len() < count {
        match joint_head(reader).and_then(|(name, bodies)| joint(reader, name, bodies)) {
            Ok(joint) => model.joints.push(joint),
            Err(error) => {
                warnings.push(format!("{error}; kept {} of {count} joints", model.joints.len()));
                reader.bytes(reader.remaining())?;
                break;
            }
        }
    }
    Ok(())
}

fn body(reader: &mut Reader, name: String, bone: Option<usize>) -> Result<Body> {
    Ok(Body {
        name,
        bone,
        group: reader.u8()?,
        mask: reader.u16()?,
        solid: match (reader.u8()?, reader.vec3()?) {
            (0, size) => Solid::Sphere { radius: size.x },
            (1, half_size) => Solid::Box { half_size },
            (2, size) => Solid::Capsule { radius: size.x, length: size.y },
            (shape, _) => return Err(reader.error(format!("unknown shape {shape}"))),
        },
        position: reader.vec3()?,
        angles: reader.vec3()?,
        mass: reader.f32()?,
        linear_damping: reader.f32()?,
        angular_damping: reader.f32()?,
        restitution: reader.f32()?,
        friction: reader.f32()?,
        mode: match reader.u8()? {
            0 => BodyMode::FollowsBone,
            1 => BodyMode::MovesBone,
            2 => BodyMode::TurnsBone,
            mode => return Err(reader.error(format!("unknown mode {mode}"))),
        },
    })
}

fn joint(reader: &mut Reader, name: String, bodies: [usize; 2]) -> Result<Joint> {
    Ok(Joint {
        name,
        bodies,
        position: reader.vec3()?,
        angles: reader.vec3()?,
        linear_limits: [reader.vec3()?, reader.vec3()?],
        angular_limits: [reader.vec3()?, reader.vec3()?],
        linear_stiffness: reader.vec3()?,
        angular_stiffness: reader.vec3()?,
    })
}
