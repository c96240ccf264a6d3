#version 460
// The hardware path: one instanced draw for each detail level.

#include "crowd.glsl"
#include "passes.glsl"

layout(location = 0) out vec3 out_position;
layout(location = 1) out vec3 out_normal;
layout(location = 2) out vec4 out_uvs;
layout(location = 3) flat out uvec3 out_dancer_material_flags;

void main() {
    uint dancer = lists[list_start(crowd.level, true, crowd.dancers) + gl_InstanceIndex];
    CrowdVertex vertex = crowd_vertices[gl_VertexIndex];
    morph_and_skin(crowd.sizes, dancer, vertex.slot, out_position, out_normal);
    out_uvs = vertex.uvs;
    out_dancer_material_flags = uvec3(dancer, vertex.material, vertex.flags);

    vec3 position = out_position;
    if (PASS == PASS_OUTLINE) position = pushed_out(position, out_normal, vertex.edge_size);
    if (PASS == PASS_GROUND_SHADOW) position = onto_ground(position);
    gl_Position = frame.clip_from_world * vec4(position, 1.0);
    if (PASS == PASS_GROUND_SHADOW) gl_Position.z *= NEARER;
    // All materials share the draw, so those that have no part in this pass are put out of sight.
    if (PASS == PASS_OUTLINE && (vertex.flags & IS_OUTLINED) == 0) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
    if (PASS == PASS_GROUND_SHADOW && (vertex.flags & CASTS_GROUND_SHADOW) == 0) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
}
