#version 460
// Shatter without a geometry stage: nine vertices for each triangle, each of which pulls the whole triangle.

#include "mesh.glsl"
#include "corner.glsl"
#include "shatter.glsl"

layout(binding = 6, std430) readonly restrict buffer Surface { SurfaceVertex surface[]; };
layout(binding = 7, std430) readonly restrict buffer Skinned { SkinnedVertex skinned[]; };
layout(binding = 8, std430) readonly restrict buffer Indices { uint indices[]; };

Corner pull(uint at) {
    uint index = indices[at];
    return into_world(skinned[index].position, unfold_direction(unpackSnorm2x16(skinned[index].normal)), surface[index].uvs);
}

void main() {
    uint vertex = gl_VertexIndex, first = vertex / 9 * 3;
    write_corner(spike_corner(Corner[3](pull(first), pull(first + 1), pull(first + 2)), vertex / 3 % 3, vertex % 3));
}
