// What all stages that draw a model share.

#include "frame.glsl"
#include "packing.glsl"
#include "toon.glsl"

const uint PASS_SURFACE = 0, PASS_OUTLINE = 1, PASS_GROUND_SHADOW = 2, PASS_SHADOW_MAP = 3, PASS_DATA = 4, PASS_WIRE = 5;
layout(constant_id = 0) const uint PASS = PASS_SURFACE;
// A software driver runs both sides of every branch, so it gets a pipeline for each set of features.
// A GPU gets one pipeline, which asks the material.
const uint ASK_MATERIAL = 0xffffffffu;
layout(constant_id = 1) const uint FEATURES = ASK_MATERIAL;

layout(binding = 2, std140) uniform CurrentMaterial { Material material; };

uint features() {
    return FEATURES == ASK_MATERIAL ? material.features : FEATURES;
}

// The sizes of SkinSizes, spelled out because stages that do not skin do not know that type.
layout(push_constant) uniform MeshDraw {
    mat3x4 world_from_model;
    uint skin_sizes[5];
    uint instance;
    // How far shatter moves a triangle's corners and its centroid.
    float lift;
    float peak;
    uint shadow_map;
} draw;
