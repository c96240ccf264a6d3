#version 460
// Notes where the shadow maps must be erased.

#include "tiles.glsl"

layout(binding = 0) uniform sampler2D depth;

void main() {
    mark_tile(texelFetch(depth, ivec2(gl_GlobalInvocationID.xy), 0).r != 0.0);
}
