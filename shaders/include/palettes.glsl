// The four places where a vertex shader can find its bones, chosen by the variant's name.
// The including file defines SKIN_BINDING and BONE_STRIDE.

#include "skinning.glsl"

#if defined(UNIFORM)
// One instance's palette is bound at a time. The array is as long as the device allows.
layout(constant_id = 2) const uint UNIFORM_BONES = 256;
layout(binding = SKIN_BINDING + 7, std140) uniform UniformPalette { SkinBone palette[UNIFORM_BONES]; };

SkinBone fetch_bone(uint instance, uint influence, uint slot) {
    return palette[slot];
}
#elif defined(TEXTURE)
layout(binding = SKIN_BINDING + 8) uniform sampler2D palette;

// Four texels to a bone, 1024 bones to a row.
SkinBone fetch_bone(uint instance, uint influence, uint slot) {
    uint bone = instance * BONE_STRIDE + slot;
    ivec2 at = ivec2(bone % 1024 * 4, bone / 1024);
    vec4 rows[3] = vec4[3](texelFetch(palette, at, 0), texelFetch(palette, at + ivec2(1, 0), 0), texelFetch(palette, at + ivec2(2, 0), 0));
    return SkinBone(rows, texelFetch(palette, at + ivec2(3, 0), 0));
}
#elif defined(ATTRIBUTES)
// The vertex's own four bones take all 16 attributes that a device must offer.
layout(location = 0) in mat4 bone0;
layout(location = 4) in mat4 bone1;
layout(location = 8) in mat4 bone2;
layout(location = 12) in mat4 bone3;

SkinBone fetch_bone(uint instance, uint influence, uint slot) {
    mat4 bone = influence == 0 ? bone0 : influence == 1 ? bone1 : influence == 2 ? bone2 : bone3;
    return SkinBone(vec4[3](bone[0], bone[1], bone[2]), bone[3]);
}
#else
#ifndef BONE_VECTORS
#define BONE_VECTORS 4
#endif
// SkinBones, whose rotation is left out where BONE_VECTORS is 3.
layout(binding = SKIN_BINDING + 6, std430) readonly restrict buffer StoragePalette { vec4 palette[]; };

SkinBone fetch_bone(uint instance, uint influence, uint slot) {
    uint at = (instance * BONE_STRIDE + slot) * BONE_VECTORS;
    return SkinBone(vec4[3](palette[at], palette[at + 1], palette[at + 2]), palette[at + BONE_VECTORS - 1]);
}
#endif
