// The one skinning function, and the mesh that it reads. src/skin/cpu.rs is its reference.
// The including file defines SKIN_BINDING, and says where the bones are by defining `fetch_bone`.

#include "skin_types.glsl"

const uint KIND_ONE = 0, KIND_TWO = 1, KIND_FOUR = 2, KIND_SPHERICAL = 3, KIND_DUAL_QUATERNION = 4;

struct RestVertex {
    vec3 position;
    uint bones01;
    vec3 normal;
    uint kind;
    vec3 weights;
    uint bones23;
};

struct SdefPoints {
    vec4 centre;
    vec4 carried[2];
};

struct RankedSet {
    uint members;
    uint first;
};

layout(binding = SKIN_BINDING + 0, std430) readonly restrict buffer RestVertices { RestVertex rest_vertices[]; };
layout(binding = SKIN_BINDING + 1, std430) readonly restrict buffer Sdefs { SdefPoints sdefs[]; };
layout(binding = SKIN_BINDING + 2, std430) readonly restrict buffer MorphSets { RankedSet morph_sets[]; };
layout(binding = SKIN_BINDING + 3, std430) readonly restrict buffer VertexSets { RankedSet vertex_sets[]; };
layout(binding = SKIN_BINDING + 4, std430) readonly restrict buffer MorphOffsets { vec4 morph_offsets[]; };
layout(binding = SKIN_BINDING + 5, std430) readonly restrict buffer ActiveMorphs { ActiveMorph active_morphs[]; };

// `influence` counts the vertex's bones from 0; `slot` is that bone's place in the instance's palette.
SkinBone fetch_bone(uint instance, uint influence, uint slot);

bool find_in_set(RankedSet set, uint bit, out uint entry) {
    entry = set.first + uint(bitCount(set.members & ((1u << bit) - 1u)));
    return (set.members >> bit & 1u) != 0u;
}

// See src/skin/morph_table.rs. Call it only for a vertex below `morphed_vertices`.
vec3 morph_offset(SkinSizes sizes, uint instance, uint vertex) {
    vec3 sum = vec3(0.0);
    for (uint i = 0; i < sizes.morph_stride; i++) {
        ActiveMorph morph = active_morphs[instance * sizes.morph_stride + i];
        // Lists are padded with zeros to the longest.
        if (morph.weight == 0.0) break;
        uint set, offset;
        if (find_in_set(morph_sets[vertex / 32 * sizes.words_per_block + morph.index / 32], morph.index % 32, set)
            && find_in_set(vertex_sets[set], vertex % 32, offset)) {
            sum += morph_offsets[offset].xyz * morph.weight;
        }
    }
    return sum;
}

uint kind_of(RestVertex vertex) {
    return vertex.kind & 7u;
}

// Read apart from `skin`, so that a thread which skins many instances reads them once.
SdefPoints sdef_points(RestVertex vertex, uint kind) {
    if (kind == KIND_SPHERICAL) return sdefs[vertex.kind >> 3];
    return SdefPoints(vec4(0.0), vec4[2](vec4(0.0), vec4(0.0)));
}

mat3x4 matrix_of(SkinBone bone) {
    return mat3x4(bone.rows[0], bone.rows[1], bone.rows[2]);
}

// Slerp's two weights, sin(w * angle), as series without their common factor. No trigonometry is called.
vec2 slerp_shares(vec2 weights, float cosine) {
    float x = 1.0 - cosine;
    float angle_squared = x * (2.0 + x * (0.33118 + x * (0.10322 + x * (-0.00301 + x * 0.03597))));
    vec2 square = weights * weights * angle_squared;
    return weights * (1.0 - square * (1.0 / 6.0 - square * (1.0 / 120.0 - square * (1.0 / 5210.0))));
}

// The normal comes out unnormalised. A caller that passes a constant `kind` gets only that kind's code.
void skin(RestVertex vertex, SdefPoints sdef, uint kind, uint instance, inout vec3 position, out vec3 normal) {
    uvec4 slots = uvec4(vertex.bones01 & 0xffffu, vertex.bones01 >> 16, vertex.bones23 & 0xffffu, vertex.bones23 >> 16);
    vec4 weights = vec4(vertex.weights, 1.0 - vertex.weights.x - vertex.weights.y - vertex.weights.z);
    SkinBone first = fetch_bone(instance, 0, slots.x);

    if (kind == KIND_SPHERICAL) {
        SkinBone second = fetch_bone(instance, 1, slots.y);
        float cosine = dot(first.rotation, second.rotation);
        vec2 shares = slerp_shares(weights.xy, abs(cosine));
        vec4 rotation = first.rotation * shares.x + second.rotation * (cosine < 0.0 ? -shares.y : shares.y);
        float scale = 2.0 / dot(rotation, rotation);
        vec3 centre = sdef.carried[0] * matrix_of(first) + sdef.carried[1] * matrix_of(second);
        position = rotate(rotation, scale, position - sdef.centre.xyz) + centre;
        normal = rotate(rotation, scale, vertex.normal);
    } else if (kind == KIND_DUAL_QUATERNION) {
        vec4 real = vec4(0.0), dual = vec4(0.0);
        for (uint i = 0; i < 4; i++) {
            SkinBone bone = fetch_bone(instance, i, slots[i]);
            vec4 q = bone.rotation * (dot(bone.rotation, first.rotation) < 0.0 ? -weights[i] : weights[i]);
            vec3 t = 0.5 * vec3(bone.rows[0].w, bone.rows[1].w, bone.rows[2].w);
            real += q;
            dual += vec4(t * q.w + cross(t, q.xyz), -dot(t, q.xyz));
        }
        float scale = 2.0 / dot(real, real);
        vec3 translation = (real.w * dual.xyz - dual.w * real.xyz + cross(real.xyz, dual.xyz)) * scale;
        position = rotate(real, scale, position) + translation;
        normal = rotate(real, scale, vertex.normal);
    } else {
        mat3x4 blended = matrix_of(first);
        if (kind != KIND_ONE) blended = blended * weights.x + matrix_of(fetch_bone(instance, 1, slots.y)) * weights.y;
        if (kind == KIND_FOUR) {
            blended += matrix_of(fetch_bone(instance, 2, slots.z)) * weights.z;
            blended += matrix_of(fetch_bone(instance, 3, slots.w)) * weights.w;
        }
        position = vec4(position, 1.0) * blended;
        normal = vertex.normal * mat3(blended);
    }
}

// One vertex of one instance, from the start.
void morph_and_skin(SkinSizes sizes, uint instance, uint index, out vec3 position, out vec3 normal) {
    RestVertex vertex = rest_vertices[index];
    position = vertex.position;
    if (index < sizes.morphed_vertices) position += morph_offset(sizes, instance, index);
    skin(vertex, sdef_points(vertex, kind_of(vertex)), kind_of(vertex), instance, position, normal);
}
