// What all of a crowd's passes share. src/render/crowd/mod.rs tells how they fit together.

const uint LEVELS = 7;
// A workgroup of the rasteriser keeps its meshlet for this many dancers.
const uint DANCERS_PER_GROUP = 16;

struct Member {
    vec3 position;
    float heading;
    vec3 tint;
    // Added to the timeline's frame.
    float time;
};

// One detail level, with the indirect arguments of both paths. Culling fills in the counts.
struct Bucket {
    uint index_count;
    uint drawn_dancers;
    uint first_index;
    uint base_vertex;
    uint first_instance;
    uint meshlets;
    uint groups;
    uint one;
    uint rasterised_dancers;
    float error;
    float longest_edge;
};

// `lists` has room for every dancer in each of these.
uint list_start(uint level, bool is_drawn, uint dancers) {
    return (2 * level + uint(is_drawn)) * dancers;
}
