#version 460
#pragma variants(COLOUR, DEPTH, DATA)
// A model's colour; or its depth alone; or its distance, normal and IDs.

#include "mesh.glsl"

layout(binding = 3) uniform sampler2D base_texture;
layout(binding = 4) uniform sampler2D sphere_texture;
layout(binding = 5) uniform sampler2D toon_texture;

layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 2) in vec4 in_uvs;

vec4 texture_at(vec2 uv) {
    return texture(base_texture, uv);
}

vec4 sphere_at(vec2 uv) {
    return texture(sphere_texture, uv);
}

vec3 toon_at(float v) {
    return textureLod(toon_texture, vec2(0.5, v), 0.0).rgb;
}

// A pass that cannot blend draws a pixel if it is at least half there.
void discard_faint() {
    if ((FEATURES & HAS_ALPHA) == 0) return;
    if (material.lit.a * ((FEATURES & HAS_TEXTURE) != 0 ? texture_at(in_uvs.xy).a : 1.0) < 0.5) discard;
}

#if defined(COLOUR)
layout(location = 0) out vec4 out_colour;

void main() {
    vec4 colour;
    if (PASS == PASS_OUTLINE) colour = clamp(material.edge, 0.0, 1.0);
    else if (PASS == PASS_GROUND_SHADOW) colour = GROUND_SHADOW;
    else if (PASS == PASS_WIRE) colour = vec4(0.0, 0.3, 0.6, 0.6);
    // The classic look has no texture, so the colour of its lit corners travels in place of the UVs.
    else if ((FEATURES & HAS_CLASSIC_LOOK) != 0) colour = in_uvs;
    else colour = toon_shade(material, FEATURES, in_position, normalize(in_normal), in_uvs);
    // MMD writes depth wherever there is any alpha at all.
    if (PASS == PASS_SURFACE && (FEATURES & HAS_ALPHA) != 0 && colour.a < 0.99 / 255.0) discard;
    out_colour = vec4(colour.rgb * colour.a, colour.a);
}
#elif defined(DATA)
layout(location = 0) out uvec4 out_data;

void main() {
    discard_faint();
    float depth = (frame.view_from_world * vec4(in_position, 1.0)).z;
    out_data = uvec4(floatBitsToUint(depth), pack_direction(gl_FrontFacing ? in_normal : -in_normal), material.id >> 16, material.id & 0xffffu);
}
#else
void main() {
    discard_faint();
}
#endif
