#version 460
#pragma variants(MULTISAMPLED, SINGLE)
// Averages the stage's samples, puts the background behind them, and notes where they must be erased.

#include "tiles.glsl"

layout(constant_id = 0) const int SAMPLES = 4;

#ifdef MULTISAMPLED
layout(binding = 0) uniform sampler2DMS samples;
#else
layout(binding = 0) uniform sampler2D samples;
#endif
layout(binding = 2, rgba8) writeonly uniform image2D stage;

layout(push_constant) uniform Resolve {
    vec4 background;
} resolve;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    vec4 colour = vec4(0.0);
    if (all(lessThan(pixel, imageSize(stage)))) {
        for (int i = 0; i < SAMPLES; i++) colour += texelFetch(samples, pixel, i) / SAMPLES;
        imageStore(stage, pixel, colour + resolve.background * (1.0 - colour.a));
    }
    // Whatever writes depth or stencil leaves some alpha too.
    mark_tile(colour != vec4(0.0));
}
