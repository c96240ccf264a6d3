// What a pass that only skins reads and writes.

#include "packing.glsl"

uint bone_stride();
#define SKIN_BINDING 0
#define BONE_STRIDE bone_stride()
#include "palettes.glsl"

layout(binding = 9, std430) writeonly restrict buffer Skinned { uvec4 skinned[]; };

// A SkinnedVertex. Written as one vector, or it would go out as two stores.
void store(uint index, vec3 position, vec3 normal) {
    skinned[index] = uvec4(floatBitsToUint(position), pack_direction(normal));
}

layout(push_constant) uniform SkinJob {
    SkinSizes sizes;
    // The output holds these instances only, `vertex_stride` apart.
    uint first_instance;
    uint instances;
    uint vertex_stride;
} job;

uint bone_stride() {
    return job.sizes.bone_stride;
}
