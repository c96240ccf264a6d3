#version 460

#include "mesh.glsl"
#include "corner.glsl"
#include "shatter.glsl"

layout(triangles) in;
layout(triangle_strip, max_vertices = 9) out;

layout(location = 0) in vec3 in_position[];
layout(location = 1) in vec3 in_normal[];
layout(location = 2) in vec4 in_uvs[];

void main() {
    Corner triangle[3] = Corner[3](
        Corner(in_position[0], in_normal[0], in_uvs[0]),
        Corner(in_position[1], in_normal[1], in_uvs[1]),
        Corner(in_position[2], in_normal[2], in_uvs[2]));
    for (uint side = 0; side < 3; side++) {
        for (uint corner = 0; corner < 3; corner++) {
            write_corner(spike_corner(triangle, side, corner));
            EmitVertex();
        }
        // Without this the nine vertices would form one strip of seven triangles.
        EndPrimitive();
    }
}
