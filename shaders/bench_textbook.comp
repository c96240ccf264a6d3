#version 460
// Skinning as tutorials write it, to measure the tuned kernel against. It must stay this plain.

layout(local_size_x = 64) in;

struct TextbookVertex {
    vec4 position;
    vec4 normal;
    uvec4 bones;
    vec4 weights;
};

struct TextbookOutput {
    vec4 position;
    vec4 normal;
};

layout(binding = 0, std430) readonly buffer Vertices { TextbookVertex vertices[]; };
layout(binding = 1, std430) readonly buffer Palettes { mat4 palettes[]; };
layout(binding = 2, std430) writeonly buffer Skinned { TextbookOutput skinned[]; };

layout(push_constant) uniform TextbookJob {
    uint vertices;
    uint bones;
} job;

void main() {
    uint index = gl_GlobalInvocationID.x, instance = gl_GlobalInvocationID.y;
    if (index >= job.vertices) return;
    TextbookVertex vertex = vertices[index];
    uvec4 bones = vertex.bones + instance * job.bones;
    mat4 blended = palettes[bones.x] * vertex.weights.x + palettes[bones.y] * vertex.weights.y
        + palettes[bones.z] * vertex.weights.z + palettes[bones.w] * vertex.weights.w;
    skinned[instance * job.vertices + index] = TextbookOutput(blended * vertex.position, normalize(blended * vertex.normal));
}
