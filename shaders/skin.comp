#version 460
// Skins every instance of one model. The limit is how fast memory takes the 16 bytes written for each vertex, so
// all else is kept off the memory bus: a thread reads its vertex once for many instances, and since vertices are
// sorted by bones, neighbouring threads read the same matrices and take the same branch.

#include "skin_job.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint INSTANCES_PER_THREAD = 16;
// A bit for each kind that the model has. Code for the others would only cost registers.
layout(constant_id = 2) const uint KINDS = 31;

void skin_instances(uint index, RestVertex vertex, uint kind, bool is_morphed) {
    SdefPoints sdef = sdef_points(vertex, kind);
    uint first = gl_WorkGroupID.y * INSTANCES_PER_THREAD;
    uint end = min(first + INSTANCES_PER_THREAD, job.instances);
    for (uint i = first; i < end; i++) {
        vec3 position = vertex.position, normal;
        if (is_morphed) position += morph_offset(job.sizes, job.first_instance + i, index);
        skin(vertex, sdef, kind, job.first_instance + i, position, normal);
        skinned[i * job.vertex_stride + index] = SkinnedVertex(position, pack_direction(normal));
    }
}

bool is(RestVertex vertex, uint kind) {
    return (KINDS >> kind & 1u) != 0u && kind_of(vertex) == kind;
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= job.sizes.vertices) return;
    RestVertex vertex = rest_vertices[index];
    bool is_morphed = index < job.sizes.morphed_vertices;
    // Branching outside the loop gives each kind a loop of its own.
    if (is(vertex, KIND_ONE)) skin_instances(index, vertex, KIND_ONE, is_morphed);
    else if (is(vertex, KIND_TWO)) skin_instances(index, vertex, KIND_TWO, is_morphed);
    else if (is(vertex, KIND_FOUR)) skin_instances(index, vertex, KIND_FOUR, is_morphed);
    else if (is(vertex, KIND_SPHERICAL)) skin_instances(index, vertex, KIND_SPHERICAL, is_morphed);
    else if (is(vertex, KIND_DUAL_QUATERNION)) skin_instances(index, vertex, KIND_DUAL_QUATERNION, is_morphed);
}
