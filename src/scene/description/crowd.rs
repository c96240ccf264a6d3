//! A crowd's section of a scene file.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Count, File, Fraction, Number, Vector};
use crate::snapshot::CrowdRaster;

/// In all crowds together. The visibility buffer names a dancer in 20 bits.
pub const MOST_DANCERS: u32 = 1_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CrowdDesc {
    pub count: Count<MOST_DANCERS>,
    pub formation: Formation,
    /// Between neighbours.
    pub spacing: Number<0, 1000>,
    /// The formation's middle.
    pub position: Vector<Vec3>,
    /// In degrees, and by how much each dancer may differ either way.
    pub heading: Number,
    pub heading_spread: Number<0, 180>,
    /// Over what share of their motion the dancers are spread. With 0 they dance in unison.
    pub time_spread: Fraction,
    /// How strongly each dancer is coloured.
    pub tint: Fraction,
    pub seed: u32,
    pub raster: CrowdRaster,
    pub lod: bool,
    /// The places are shared out among these.
    pub cast: Vec<Cast>,
}

impl Default for CrowdDesc {
    fn default() -> Self {
        Self {
            count: Count(100),
            formation: Formation::Grid,
            spacing: Number(16.0),
            position: Vector(Vec3::ZERO),
            heading: Number(0.0),
            heading_spread: Number(20.0),
            time_spread: Number(1.0),
            tint: Number(0.1),
            seed: 0,
            raster: CrowdRaster::Auto,
            lod: true,
            cast: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Formation {
    /// A square, with every other row shifted.
    Grid,
    /// A disc, filled like a sunflower.
    Circle,
    /// A square, with everyone a little out of place.
    Scatter,
    Line,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cast {
    pub file: File,
    #[serde(default)]
    pub motions: Vec<File>,
}
