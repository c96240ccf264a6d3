#version 460
// Puts the compute path's samples on the stage with their depth, so that both paths and the effects hide each other.

#include "frame.glsl"
#include "visibility.glsl"

layout(binding = 1, std430) readonly restrict buffer Visibility { uvec2 visibility[]; };
layout(binding = 2, std430) readonly restrict buffer Colours { uint colours[]; };
layout(location = 0) out vec4 out_colour;

void main() {
    uint index = sample_index(uint(gl_FragCoord.x), uint(gl_FragCoord.y) * SAMPLES + uint(gl_SamplePosition.y * SAMPLES));
    uvec2 hit = visibility[index];
    if (hit.y == 0) discard;
    out_colour = unpackUnorm4x8(colours[index]);
    gl_FragDepth = depth_of(hit);
}
