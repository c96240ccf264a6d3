#version 460
// Only writes, 16 bytes a thread at a time. No skinning kernel can be faster.

layout(local_size_x = 256) in;
layout(constant_id = 0) const uint WRITES_PER_THREAD = 4;

layout(binding = 0, std430) writeonly restrict buffer Written { uvec4 written[]; };

void main() {
    uint group = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    for (uint i = 0; i < WRITES_PER_THREAD; i++) {
        uint index = (group * WRITES_PER_THREAD + i) * 256 + gl_LocalInvocationID.x;
        // Scrambled, since some GPUs compress plain patterns.
        written[index] = index * uvec4(1u, 0x9e3779b9u, 0x85ebca6bu, 0xc2b2ae35u);
    }
}
