// One troupe as both paths see it: the same vertices, the same cut-out and the same shading.

#include "frame.glsl"
#include "toon.glsl"
#include "skin_types.glsl"
#include "crowd_types.glsl"

layout(push_constant) uniform CrowdDraw {
    SkinSizes sizes;
    uint dancers;
    // Among the dancers of all troupes.
    uint first_dancer;
    uint level;
    uint first_meshlet;
    uint casts_shadows;
    // How far this level strays from the model.
    float error;
} crowd;

const uint IS_TWO_SIDED = 1, IS_OUTLINED = 2, CASTS_GROUND_SHADOW = 4, IS_CUT_OUT = 8;

// Each belongs to one material.
struct CrowdVertex {
    vec4 uvs;
    // In skinning order.
    uint slot;
    uint material;
    uint flags;
    float edge_size;
};

layout(binding = 2, std430) readonly restrict buffer Materials { Material materials[]; };
// Without descriptor indexing, an array is how one pass reaches every material's textures.
layout(binding = 3) uniform sampler2DArray textures;
layout(binding = 4, std430) readonly restrict buffer Members { Member members[]; };
layout(binding = 5, std430) readonly restrict buffer CrowdVertices { CrowdVertex crowd_vertices[]; };
layout(binding = 6, std430) readonly restrict buffer Lists { uint lists[]; };

#define SKIN_BINDING 7
#define BONE_STRIDE crowd.sizes.bone_stride
#include "palettes.glsl"

// What the texture look-ups need to know about the point being shaded.
uint layers;
vec2 uv_per_x, uv_per_y;

vec4 texture_at(vec2 uv) {
    return textureGrad(textures, vec3(uv, layers & 0xffu), uv_per_x, uv_per_y);
}

// The sampler repeats, so these keep off the edge. Sphere maps are soft, and one small level serves all distances.
vec4 sphere_at(vec2 uv) {
    return textureLod(textures, vec3(clamp(uv, 0.01, 0.99), layers >> 8 & 0xffu), max(log2(textureSize(textures, 0).x) - 7.0, 0.0));
}

vec3 toon_at(float v) {
    return textureLod(textures, vec3(0.5, clamp(v, 0.02, 0.98), layers >> 16), 0.0).rgb;
}

// A visibility buffer cannot blend, so a point is there if its alpha is at least a half.
bool is_cut_away(uint material, vec2 uv) {
    layers = materials[material].layers;
    return materials[material].lit.a * texture_at(uv).a < 0.5;
}

vec3 crowd_colour(uint dancer, uint material, vec3 position, vec3 normal, vec4 uvs) {
    layers = materials[material].layers;
    // The mask lets the compiler drop the code for what a crowd never has.
    uint features = materials[material].features & ~(HAS_SHADOW | HAS_TINT);
    vec3 colour = toon_shade(materials[material], features, position, normalize(normal), uvs).rgb;
    // Pale colours are spared, since skin with even a little green in it looks ill.
    return mix(colour * members[dancer].tint, colour, smoothstep(0.55, 0.72, min(colour.r, min(colour.g, colour.b))));
}

vec3 pushed_out(vec3 position, vec3 normal, float edge_size) {
    // A coarse level's normals no longer fit its faces, and its outline would show through them unless set back.
    vec3 away = -toward_eye(position) * (2.0 * crowd.error);
    return position + away + normalize(normal) * (edge_size * outline_width(position));
}
