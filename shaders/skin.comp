#version 460
#extension GL_EXT_control_flow_attributes : require
// Skins every instance of one model. The limit is how fast memory takes the 16 bytes written for each vertex, so
// all else is kept off the memory bus: a thread reads its vertex once for several instances, and since vertices are
// sorted by bones, neighbouring threads read the same matrices and take the same branch.

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint INSTANCES_PER_THREAD = 3;
// A bit for each kind that the model has. Code for the others would only cost registers.
layout(constant_id = 2) const uint KINDS = 31;
// So many instances are skinned with no branch between them, so that their bones are fetched side by side.
layout(constant_id = 3) const uint AT_ONCE = 1;

#define BONE_VECTORS (3u + min(KINDS >> KIND_SPHERICAL, 1u))
#include "skin_job.glsl"

void skin_instances(uint index, uint kind) {
    // Read here, where the kind is known, so that only the parts which that kind needs are fetched.
    RestVertex vertex = rest_vertices[index];
    SdefPoints sdef = sdef_points(vertex, kind);
    uint first = gl_WorkGroupID.y * INSTANCES_PER_THREAD, last = min(first + INSTANCES_PER_THREAD, job.instances) - 1;
    for (uint i = first; i <= last; i += AT_ONCE) {
        vec3 positions[AT_ONCE], normals[AT_ONCE];
        [[unroll]] for (uint k = 0; k < AT_ONCE; k++) {
            positions[k] = vertex.position;
            if (index < job.sizes.morphed_vertices) positions[k] += morph_offset(job.sizes, job.first_instance + min(i + k, last), index);
        }
        [[unroll]] for (uint k = 0; k < AT_ONCE; k++) skin(vertex, sdef, kind, job.first_instance + min(i + k, last), positions[k], normals[k]);
        [[unroll]] for (uint k = 0; k < AT_ONCE; k++) store(min(i + k, last) * job.vertex_stride + index, positions[k], normals[k]);
    }
}

bool is(uint index, uint kind) {
    return (KINDS >> kind & 1u) != 0u && kind_of(rest_vertices[index]) == kind;
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= job.sizes.vertices) return;
    // Branching outside the loop gives each kind a loop of its own.
    if (is(index, KIND_ONE)) skin_instances(index, KIND_ONE);
    else if (is(index, KIND_TWO)) skin_instances(index, KIND_TWO);
    else if (is(index, KIND_FOUR)) skin_instances(index, KIND_FOUR);
    else if (is(index, KIND_SPHERICAL)) skin_instances(index, KIND_SPHERICAL);
    else if (is(index, KIND_DUAL_QUATERNION)) skin_instances(index, KIND_DUAL_QUATERNION);
}
