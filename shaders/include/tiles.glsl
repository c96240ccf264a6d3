// For a compute pass with a workgroup for each tile of a target: lists the tiles that were drawn on.
// src/render/eraser.rs says why.

layout(local_size_x = 16, local_size_y = 16) in;

layout(binding = 1, std430) restrict buffer DirtyTiles {
    // The arguments of an indirect draw.
    uint vertices;
    uint instances;
    uint first_vertex;
    uint first_instance;
    uint tiles[];
} dirty;

shared bool is_dirty;

// Every thread must call this.
void mark_tile(bool was_drawn_on) {
    if (gl_LocalInvocationIndex == 0) is_dirty = false;
    barrier();
    if (was_drawn_on) is_dirty = true;
    barrier();
    if (gl_LocalInvocationIndex > 0) return;
    if (gl_WorkGroupID.xy == uvec2(0)) dirty.instances = 1;
    if (is_dirty) dirty.tiles[atomicAdd(dirty.vertices, 6) / 6] = gl_WorkGroupID.y << 16 | gl_WorkGroupID.x;
}
