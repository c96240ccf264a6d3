// What a pass that only skins reads and writes.

#include "packing.glsl"

uint bone_stride();
#define SKIN_BINDING 0
#define BONE_STRIDE bone_stride()
#include "palettes.glsl"

layout(binding = 9, std430) writeonly restrict buffer Skinned { SkinnedVertex skinned[]; };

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
