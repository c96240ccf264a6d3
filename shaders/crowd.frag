#version 460

#include "crowd.glsl"
#include "passes.glsl"

// At the centroid, since a pixel's centre can lie far outside a tiny triangle.
layout(location = 0) centroid in vec3 in_position;
layout(location = 1) centroid in vec3 in_normal;
layout(location = 2) centroid in vec4 in_uvs;
layout(location = 3) flat in uvec3 in_dancer_material_flags;
layout(location = 0) out vec4 out_colour;

void main() {
    uint dancer = in_dancer_material_flags.x, material = in_dancer_material_flags.y, flags = in_dancer_material_flags.z;
    if (PASS == PASS_GROUND_SHADOW) {
        out_colour = GROUND_SHADOW;
    } else if (PASS == PASS_OUTLINE) {
        out_colour = vec4(materials[material].edge.rgb, 1.0);
    } else {
        uv_per_x = dFdx(in_uvs.xy);
        uv_per_y = dFdy(in_uvs.xy);
        if (!gl_FrontFacing && (flags & IS_TWO_SIDED) == 0) discard;
        if ((flags & IS_CUT_OUT) != 0 && is_cut_away(material, in_uvs.xy)) discard;
        out_colour = vec4(crowd_colour(dancer, material, in_position, in_normal, in_uvs), 1.0);
    }
}
