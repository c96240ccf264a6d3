// What a pose is made of, for the passes that skin and for those that feed them.
#ifndef SKIN_TYPES
#define SKIN_TYPES

struct SkinBone {
    vec4 rows[3];
    vec4 rotation;
};

struct ActiveMorph {
    uint index;
    float weight;
};

// Sizes of the mesh, and of each instance's share of the palette and the active morphs.
struct SkinSizes {
    uint vertices;
    uint morphed_vertices;
    uint words_per_block;
    uint bone_stride;
    uint morph_stride;
};

// By a quaternion of any length; `scale` is 2 over its squared length.
vec3 rotate(vec4 rotation, float scale, vec3 vector) {
    vec3 once = cross(rotation.xyz, vector);
    return vector + (once * rotation.w + cross(rotation.xyz, once)) * scale;
}

#endif
