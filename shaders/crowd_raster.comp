#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
// The compute path. A workgroup takes one meshlet through several dancers: a thread skins a vertex, and then
// rasterises a triangle as surface, outline and ground shadow. No skinned vertex is ever stored.

#include "crowd.glsl"
#include "visibility.glsl"

layout(local_size_x = 128) in;
layout(constant_id = 1) const uint KINDS = 31;

layout(binding = 14, std430) readonly restrict buffer Meshlets { MeshletLane meshlets[]; };
layout(binding = 15, std430) restrict buffer Visibility { uint64_t visibility[]; };
layout(binding = 16, std430) readonly restrict buffer Buckets { Bucket buckets[]; };

shared vec3 surface[128], outline[128], shadow[128];
shared vec2 uvs[128];

const uint FRONT = 1, BACK = 2;

// `cut_out` is the material whose alpha decides, or NONE.
void rasterise(vec3 a, vec3 b, vec3 c, uint sides, uint dancer, uint what, uint cut_out, uvec3 corners) {
    vec2 low = max(min(min(a.xy, b.xy), c.xy), 0.0), high = min(max(max(a.xy, b.xy), c.xy), frame.size - 0.01);
    float first_row = ceil(low.y * SAMPLES - 0.5), last_row = floor(high.y * SAMPLES - 0.5);
    float area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    if (area == 0.0 || (sides & (area > 0.0 ? FRONT : BACK)) == 0) return;
    for (float row = first_row; row <= last_row; row++) {
        float column = column_of(uint(row));
        for (float x = ceil(low.x - column); x + column <= high.x; x++) {
            vec3 weights = edge_values(a.xy, b.xy, c.xy, vec2(x + column, (row + 0.5) / SAMPLES)) * sign(area);
            if (min(min(weights.x, weights.y), weights.z) < 0.0) continue;
            weights /= weights.x + weights.y + weights.z;
            if (cut_out != NONE) {
                mat3x2 corner_uvs = mat3x2(uvs[corners.x], uvs[corners.y], uvs[corners.z]);
                mat2 slopes = uv_slopes(a.xy, b.xy, c.xy, corner_uvs);
                uv_per_x = slopes[0];
                uv_per_y = slopes[1];
                if (is_cut_away(cut_out, corner_uvs * weights)) continue;
            }
            atomicMax(visibility[sample_index(uint(x), uint(row))], pack64(pack_hit(dot(weights, vec3(a.z, b.z, c.z)), dancer, what)));
        }
    }
}

// Tells the compiler which kinds cannot occur.
uint possible_kind(RestVertex vertex) {
    uint kind = KIND_ONE;
    for (uint other = 1; other < 5; other++) kind = (KINDS >> other & 1u) != 0u && kind_of(vertex) == other ? other : kind;
    return kind;
}

void main() {
    uint lane = gl_LocalInvocationIndex, first_lane = (crowd.first_meshlet + gl_WorkGroupID.x) * 128;
    MeshletLane own = meshlets[first_lane + lane];
    CrowdVertex vertex = crowd_vertices[own.vertex == NONE ? 0 : own.vertex];
    RestVertex rest = rest_vertices[vertex.slot];
    uint kind = possible_kind(rest);
    uvs[lane] = vertex.uvs.xy;

    uvec3 corners = own.triangle == NONE ? uvec3(0) : corners_of(own);
    CrowdVertex first_corner = crowd_vertices[meshlets[first_lane + corners.x].vertex];
    uint material = first_corner.material, flags = first_corner.flags;

    uint first = gl_WorkGroupID.y * DANCERS_PER_GROUP, end = min(first + DANCERS_PER_GROUP, buckets[crowd.level].rasterised_dancers);
    for (uint i = first; i < end; i++) {
        uint dancer = lists[list_start(crowd.level, false, crowd.dancers) + i];
        if (own.vertex != NONE) {
            vec3 position = rest.position, normal;
            if (vertex.slot < crowd.sizes.morphed_vertices) position += morph_offset(crowd.sizes, dancer, vertex.slot);
            skin(rest, sdef_points(rest, kind), kind, dancer, position, normal);
            surface[lane] = on_screen(position);
            if ((vertex.flags & IS_OUTLINED) != 0) outline[lane] = on_screen(pushed_out(position, normal, vertex.edge_size));
            if (crowd.casts_shadows != 0) shadow[lane] = on_screen(onto_ground(position)) * vec3(1.0, 1.0, NEARER);
        }
        barrier();
        if (own.triangle != NONE) {
            uint id = crowd.first_dancer + dancer;
            uint sides = (flags & IS_TWO_SIDED) != 0 ? FRONT | BACK : FRONT, cut_out = (flags & IS_CUT_OUT) != 0 ? material : NONE;
            rasterise(surface[corners.x], surface[corners.y], surface[corners.z], sides, id, first_lane + lane, cut_out, corners);
            if ((flags & IS_OUTLINED) != 0) rasterise(outline[corners.x], outline[corners.y], outline[corners.z], BACK, id, FIRST_OUTLINE + material, NONE, corners);
            if (crowd.casts_shadows != 0 && (flags & CASTS_GROUND_SHADOW) != 0) rasterise(shadow[corners.x], shadow[corners.y], shadow[corners.z], FRONT | BACK, id, SHADOW, NONE, corners);
        }
        barrier();
    }
}
