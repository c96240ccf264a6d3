#version 460
#pragma variants(POINTS, QUADS)
// One point for the geometry stage to expand, or one of a quad's four corners.

#include "particle.glsl"

#ifdef POINTS
layout(location = 0) out vec4 out_clip_centre;
layout(location = 1) out vec4 out_axes;
layout(location = 2) out vec4 out_look;

void main() {
    Particle particle = particle(gl_VertexIndex);
    out_clip_centre = particle.clip_centre;
    out_axes = particle.axes;
    out_look = particle.look;
}
#else
void main() {
    Particle particle = particle(gl_VertexIndex / 4);
    // A vertex shader cannot drop a quad, but it can give it no area.
    if (particle.look.x == 0.0) particle.axes = vec4(0.0);
    write_quad_corner(particle, gl_VertexIndex % 4);
}
#endif
