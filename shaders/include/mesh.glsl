// What all stages that draw a model share.

#include "frame.glsl"
#include "packing.glsl"
#include "passes.glsl"
#include "skin_types.glsl"
#include "toon.glsl"

// Each set of features gets a pipeline of its own. One for all would lose the early depth test to its `discard`.
layout(constant_id = 1) const uint FEATURES = 0;

layout(binding = 2, std140) uniform CurrentMaterial { Material material; };

layout(push_constant) uniform MeshDraw {
    mat3x4 world_from_model;
    SkinSizes skin_sizes;
    uint instance;
    // How far shatter moves a triangle's corners and its centroid.
    float lift;
    float peak;
    uint shadow_map;
} draw;
