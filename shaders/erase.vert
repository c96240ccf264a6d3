#version 460
// A quad at the far plane over each tile that the frame before drew on.

layout(binding = 0, std430) readonly restrict buffer ListedTiles {
    uvec4 arguments;
    uint tiles[];
};

layout(push_constant) uniform Erase {
    vec2 clip_per_tile;
} erase;

void main() {
    uint tile = tiles[gl_VertexIndex / 6], corner = gl_VertexIndex % 6;
    corner = corner < 3 ? corner : corner - 2;
    gl_Position = vec4((vec2(tile & 0xffffu, tile >> 16) + vec2(corner & 1u, corner >> 1)) * erase.clip_per_tile - 1.0, 0.0, 1.0);
}
