// The last step for every vertex of a model, whichever stage made it.

// In world space.
struct Corner {
    vec3 position;
    vec3 normal;
    vec4 uvs;
};

layout(location = 0) out vec3 out_position;
layout(location = 1) out vec3 out_normal;
layout(location = 2) out vec4 out_uvs;

struct SurfaceVertex {
    vec4 uvs;
    vec4 edge_scale;
};

Corner into_world(vec3 position, vec3 normal, vec4 uvs) {
    return Corner(vec4(position, 1.0) * draw.world_from_model, normalize(normal * mat3(draw.world_from_model)), uvs);
}

void write_corner(Corner corner) {
    out_position = corner.position;
    out_normal = corner.normal;
    out_uvs = corner.uvs;
    vec4 position = vec4(PASS == PASS_GROUND_SHADOW ? onto_ground(corner.position) : corner.position, 1.0);
    gl_Position = (PASS == PASS_SHADOW_MAP ? frame.shadow_from_world[draw.shadow_map] : frame.clip_from_world) * position;
    if (PASS == PASS_GROUND_SHADOW || PASS == PASS_WIRE) gl_Position.z *= NEARER;
}
