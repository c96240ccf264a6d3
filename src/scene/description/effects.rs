//! The effects' sections of a scene file.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::{Anchor, Count, Fraction, FrameNumber, FrameTime, Keyed, Number, Positive, Vector};
use crate::model::FRAMES_PER_SECOND;
use crate::snapshot::{Burst, Julia, JuliaLook, Shatter, ShatterLook};

pub const MOST_PARTICLES: u32 = 10_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ShatterDesc {
    pub amount: Keyed<Number>,
    /// How far the corners move for each unit of `amount`.
    pub lift: Keyed<Number>,
    /// How much further the centroid moves.
    pub spike: Keyed<Number>,
    pub look: ShatterLook,
}

impl Default for ShatterDesc {
    fn default() -> Self {
        Self {
            amount: Number(0.0).into(),
            lift: Number(1.0).into(),
            spike: Number(1.0).into(),
            look: ShatterLook::Material,
        }
    }
}

impl ShatterDesc {
    pub fn at(&self, frame: f64) -> Option<Shatter> {
        let (amount, lift) = (self.amount.at(frame), self.lift.at(frame));
        (amount != 0.0).then(|| Shatter {
            lift: amount * lift,
            peak: amount * (lift + self.spike.at(frame)),
            look: self.look,
        })
    }

    pub(super) fn last_key(&self) -> u32 {
        [&self.amount, &self.lift, &self.spike].map(Keyed::last_frame).into_iter().fold(0, u32::max)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct JuliaDesc {
    pub look: JuliaLook,
    /// The frame that shows its first picture. Before it there is only the background.
    pub start: FrameNumber,
    /// Steps taken before that frame, so that the set can be there from the beginning.
    pub head_start: Count<1000>,
    pub c: Keyed<Vector<Vec2>>,
    pub centre: Keyed<Vector<Vec2>>,
    pub span: Keyed<Number<0, 100>>,
    pub hue: Keyed<Number>,
    pub brightness: Keyed<Number<0, 10>>,
    pub fade: Keyed<Fraction>,
}

impl Default for JuliaDesc {
    fn default() -> Self {
        Self {
            look: JuliaLook::Escape,
            start: Count(0),
            head_start: Count(0),
            c: Vector(Vec2::new(0.378, 0.183)).into(),
            centre: Keyed::default(),
            span: Number(3.0).into(),
            hue: Keyed::default(),
            brightness: Number(1.0).into(),
            fade: Number(0.85).into(),
        }
    }
}

impl JuliaDesc {
    /// With the set already there on the first frame.
    pub fn backdrop() -> Self {
        Self { head_start: Count(60), ..Self::default() }
    }

    /// How many steps have been taken by `frame`.
    pub fn steps_at(&self, frame: f64) -> Option<u32> {
        (frame as u32).checked_sub(self.start.0).map(|steps| steps + self.head_start.0)
    }

    /// The frame on which that step is taken.
    pub fn frame_of(&self, steps: u32) -> f64 {
        f64::from(self.start.0 + steps.saturating_sub(self.head_start.0))
    }

    /// What shapes a step is read on the step's own frame, so that every frame rate gives the same steps.
    pub fn at(&self, steps: u32, frame: f64) -> Julia {
        let stepped = self.frame_of(steps);
        Julia {
            look: self.look,
            steps,
            c: self.c.at(stepped),
            centre: self.centre.at(stepped),
            span: self.span.at(stepped).max(1e-4),
            fade: self.fade.at(stepped),
            hue: self.hue.at(frame),
            brightness: self.brightness.at(frame),
        }
    }

    pub(super) fn last_key(&self) -> u32 {
        let (points, numbers) =
            ([&self.c, &self.centre].map(Keyed::last_frame), [self.span.last_frame(), self.hue.last_frame()]);
        points
            .into_iter()
            .chain(numbers)
            .chain([self.brightness.last_frame(), self.fade.last_frame()])
            .fold(0, u32::max)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExplosionDesc {
    pub frame: FrameTime,
    /// In the world, or from the bone that it is attached to.
    pub position: Vector<Vec3>,
    /// It goes off where the bone is on its frame, and stays there.
    pub attach: Option<Anchor>,
    /// Multiplies speed, size and gravity.
    pub scale: Number<0, 1000>,
    pub particles: Count<MOST_PARTICLES>,
    /// The share of the particles that are sparks.
    pub sparks: Fraction,
    /// The longest, in seconds.
    pub life: Number<0, 600>,
    pub life_spread: Fraction,
    pub speed: Positive,
    pub size: Positive,
    pub size_spread: Fraction,
    pub gravity: Number,
    pub drag: Number<0, 1000>,
    /// How fast fire turns to smoke.
    pub smoke: Number<0, 100>,
    /// By default its place among the explosions.
    pub seed: Option<u32>,
}

impl Default for ExplosionDesc {
    fn default() -> Self {
        Self {
            frame: Number(0.0),
            position: Vector(Vec3::ZERO),
            attach: None,
            scale: Number(1.0),
            particles: Count(500),
            sparks: Number(0.5),
            life: Number(2.0),
            life_spread: Number(0.5),
            speed: Number(34.0),
            size: Number(5.5),
            size_spread: Number(0.5),
            gravity: Number(9.0),
            drag: Number(4.5),
            smoke: Number(1.0),
            seed: None,
        }
    }
}

impl ExplosionDesc {
    pub const CHEST: &str = "上半身";

    /// On the first model with a [`CHEST`](Self::CHEST), or if there is none, where a chest would be.
    pub fn on_dancer(frame: f64, has_chest: bool) -> Self {
        let attach = has_chest.then(|| Anchor { model: None, bone: Self::CHEST.to_owned().into() });
        Self {
            frame: Number(frame as f32),
            position: Vector(Vec3::Y * if has_chest { 0.0 } else { 12.0 }),
            attach,
            ..Self::default()
        }
    }

    /// `None` before it goes off and after its last particle has died.
    pub fn at(&self, frame: f64, origin: Vec3, index: usize) -> Option<Burst> {
        let (age, scale, particles) =
            (((frame - f64::from(self.frame.0)) / FRAMES_PER_SECOND) as f32, self.scale.0, self.particles.0);
        (age > 0.0 && age < self.life.0).then(|| Burst {
            origin,
            age,
            seed: self.seed.unwrap_or(index as u32),
            particles,
            first_spark: (particles as f32 * (1.0 - self.sparks.0)).round() as u32,
            life: self.life.0,
            life_spread: self.life_spread.0,
            speed: self.speed.0 * scale,
            size: self.size.0 * scale,
            size_spread: self.size_spread.0,
            gravity: self.gravity.0 * scale,
            drag: self.drag.0,
            smoke: self.smoke.0,
        })
    }

    pub(super) fn last_key(&self) -> u32 {
        (self.frame.0 + self.life.0 * FRAMES_PER_SECOND as f32).ceil() as u32
    }
}

/// Flat shapes that fall into a tray.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ShapesDesc {
    /// When they are let go.
    pub frame: FrameNumber,
    /// For how many frames they move before they are left where they lie.
    pub duration: Count<3000>,
    pub count: Count<500>,
    /// The middle of the tray's floor.
    pub position: Vector<Vec3>,
    pub width: Number<4, 1000>,
    /// From how high the first one falls.
    pub height: Number<0, 1000>,
    /// Whether the tray and its pegs are there to be seen and hit.
    pub tray: bool,
    /// Whether contacts are marked.
    pub contacts: bool,
    pub seed: u32,
}

impl Default for ShapesDesc {
    fn default() -> Self {
        let (position, width, height) = (Vector(Vec3::ZERO), Number(30.0), Number(22.0));
        Self {
            frame: Count(0),
            duration: Count(240),
            count: Count(36),
            position,
            width,
            height,
            tray: true,
            contacts: true,
            seed: 0,
        }
    }
}

impl ShapesDesc {
    pub(super) fn last_key(&self) -> u32 {
        self.frame.0 + self.duration.0
    }
}
