#version 460
// Expands each living particle into a quad that faces the camera.

#include "particle.glsl"

layout(points) in;
layout(triangle_strip, max_vertices = 4) out;

layout(location = 0) in vec4 in_clip_centre[];
layout(location = 1) in vec4 in_axes[];
layout(location = 2) in vec4 in_look[];

void main() {
    if (in_look[0].x == 0.0) return;
    for (uint corner = 0; corner < 4; corner++) {
        write_quad_corner(Particle(in_clip_centre[0], in_axes[0], in_look[0]), corner);
        EmitVertex();
    }
}
