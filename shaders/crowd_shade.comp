#version 460
// Colours the samples that one troupe won, skinning the three corners of each one's triangle again.
// However many dancers overlap there, a sample is shaded once.

#include "crowd.glsl"
#include "visibility.glsl"

layout(local_size_x = 16, local_size_y = 8) in;

layout(binding = 14, std430) readonly restrict buffer Meshlets { MeshletLane meshlets[]; };
layout(binding = 15, std430) readonly restrict buffer Visibility { uvec2 visibility[]; };
layout(binding = 16, std430) writeonly restrict buffer Colours { uint colours[]; };

vec3 triangle_colour(uint dancer, uint lane, vec2 point) {
    uvec3 corners = corners_of(meshlets[lane]);
    mat3 positions, normals, screen;
    mat3x4 uvs;
    uint material;
    for (int i = 0; i < 3; i++) {
        CrowdVertex vertex = crowd_vertices[meshlets[lane / 128 * 128 + corners[i]].vertex];
        morph_and_skin(crowd.sizes, dancer, vertex.slot, positions[i], normals[i]);
        screen[i] = on_screen(positions[i]);
        uvs[i] = vertex.uvs;
        material = vertex.material;
    }
    // The triangle is small and far, so perspective changes nothing across it.
    vec3 weights = abs(edge_values(screen[0].xy, screen[1].xy, screen[2].xy, point)) + 1e-12;
    weights /= weights.x + weights.y + weights.z;
    mat2 slopes = uv_slopes(screen[0].xy, screen[1].xy, screen[2].xy, mat3x2(uvs));
    uv_per_x = slopes[0];
    uv_per_y = slopes[1];
    return crowd_colour(dancer, material, positions * weights, normals * weights, uvs * weights);
}

void main() {
    uint x = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
    if (x >= uint(frame.size.x) || row >= uint(frame.size.y) * SAMPLES) return;
    uvec2 hit = visibility[sample_index(x, row)];
    uint dancer = dancer_of(hit) - crowd.first_dancer, what = hit.x & 0xfffffu;
    if (hit.y == 0 || dancer >= crowd.dancers) return;

    vec4 colour = GROUND_SHADOW;
    if (what < FIRST_OUTLINE) colour = vec4(triangle_colour(dancer, what, vec2(x + column_of(row), (row + 0.5) / SAMPLES)), 1.0);
    else if (what != SHADOW) colour = vec4(materials[what - FIRST_OUTLINE].edge.rgb, 1.0);
    colours[sample_index(x, row)] = packUnorm4x8(colour);
}
