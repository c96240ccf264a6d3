#version 460
#pragma variants(SKINNED, STORAGE, UNIFORM, TEXTURE, ATTRIBUTES)
// A model's vertices: already skinned by compute or the CPU, or skinned here, again for every pass.

#include "mesh.glsl"
#include "corner.glsl"

#ifdef SKINNED
layout(location = 0) in vec3 in_position;
layout(location = 1) in vec2 in_normal;
layout(location = 2) in vec4 in_uvs;
layout(location = 3) in float in_edge_scale;
#else
layout(binding = 6, std430) readonly restrict buffer Surface { SurfaceVertex surface[]; };
#define SKIN_BINDING 9
#define BONE_STRIDE draw.skin_sizes.bone_stride
#include "palettes.glsl"
#endif

void main() {
#ifdef SKINNED
    Corner corner = into_world(in_position, unfold_direction(in_normal), in_uvs);
    float edge_scale = in_edge_scale;
#else
    vec3 position, normal;
    morph_and_skin(draw.skin_sizes, draw.instance, gl_VertexIndex, position, normal);
    Corner corner = into_world(position, normal, surface[gl_VertexIndex].uvs);
    float edge_scale = surface[gl_VertexIndex].edge_scale.x;
#endif
    // An outline is the back faces pushed out. Pushing in depth too keeps them behind two-sided cloth.
    if (PASS == PASS_OUTLINE) corner.position += corner.normal * (material.edge_size * edge_scale * outline_width(corner.position));
    write_corner(corner);
}
