//! The largest inputs that Odori accepts. Each is far above real use, and is checked before memory is taken.

/// The packed vertices must fit the 128 MiB storage binding that every Vulkan device offers.
pub const VERTICES: usize = 2_500_000;
pub const TRIANGLES: usize = 8_000_000;
pub const MATERIALS: usize = 4096;
pub const TEXTURES: usize = 4096;
/// A vertex names its bones in 16 bits.
pub const BONES: usize = 65_535;
pub const IK_CHAINS: usize = 1024;
pub const IK_LINKS: usize = 64;
/// Chains that ask for more get this many.
pub const IK_ITERATIONS: u32 = 256;
pub const MORPHS: usize = 16_384;
/// Over all morphs of a model.
pub const MORPH_OFFSETS: usize = 8_000_000;
pub const BODIES: usize = 4096;
pub const JOINTS: usize = 16_384;
/// In one section of a motion.
pub const KEYS: usize = 16_000_000;
/// Four hours.
pub const FRAMES: u32 = 432_000;
/// Pixels along one side of a texture or a frame.
pub const IMAGE_SIDE: u32 = 16_384;
pub const FILE_BYTES: u64 = 2 << 30;
/// A coordinate, angle or colour beyond this is damage, and would overflow later arithmetic.
pub const MAGNITUDE: f32 = 1e6;
