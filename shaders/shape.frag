#version 460

#include "shape.glsl"

layout(location = 0) in vec3 in_normal;
layout(location = 1) in vec2 in_uv;
layout(location = 0) out vec4 out_colour;

void main() {
    float facing = abs(normalize(in_normal).z);
    // Shading by the UVs shows how a flat shape is turned.
    vec3 colour = shape.colour.rgb * (0.6 + 0.4 * facing) * (1.08 - 0.3 * in_uv.y);
    float alpha = mix(1.0, shape.colour.a, sqrt(facing));
    out_colour = vec4(min(colour, 1.0) * alpha, alpha);
}
