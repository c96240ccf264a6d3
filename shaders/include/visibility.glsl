// The visibility buffer has 64 bits for each sample: 24 of depth, 20 of dancer, and 20 that say what was hit.
// The greatest value is the nearest, so one atomic maximum is the depth test and the write together.

layout(constant_id = 0) const uint SAMPLES = 4;

// Below these are triangles, as 128 * meshlet + lane.
const uint FIRST_OUTLINE = 0xfe000u, SHADOW = 0xfffffu;

// Vulkan's standard sample positions, at which the hardware tests coverage too. No two share a row.
// This is how far into a pixel the sample of a row lies.
float column_of(uint row) {
    if (SAMPLES == 1) return 0.5;
    uint sixteenths = 0xb37d195fu;
    if (SAMPLES == 2) sixteenths = 0xc4u;
    if (SAMPLES == 4) sixteenths = 0xa2e6u;
    return float(sixteenths >> 4 * (row % SAMPLES) & 15u) / 16.0;
}

uint sample_index(uint x, uint row) {
    return (row / SAMPLES * uint(frame.size.x) + x) * SAMPLES + row % SAMPLES;
}

// Depth is a float from 2^-32 up to 1, which needs five bits of exponent and leaves nineteen for the rest.
const uint DEPTH_ZERO = 95u << 23;

uvec2 pack_hit(float depth, uint dancer, uint what) {
    uint bits = clamp(floatBitsToUint(depth), DEPTH_ZERO + 16u, 0x3f7fffffu) - DEPTH_ZERO;
    return uvec2(dancer << 20 | what, bits >> 4 << 8 | dancer >> 12);
}

float depth_of(uvec2 hit) {
    return uintBitsToFloat((hit.y >> 8 << 4) + DEPTH_ZERO);
}

uint dancer_of(uvec2 hit) {
    return (hit.y & 0xffu) << 12 | hit.x >> 20;
}

// In pixels, with depth. Snapping to 1/256 of a pixel is what the hardware does.
vec3 on_screen(vec3 position) {
    vec4 clip = frame.clip_from_world * vec4(position, 1.0);
    vec3 device = clip.xyz / clip.w;
    return vec3(round((device.xy + 1.0) * frame.size * 128.0) / 256.0, device.z);
}

// Twice the area that `point` spans with each of the three edges. Without fused multiplies, two triangles get exactly
// opposite values on the edge that they share, so no sample falls between them.
vec3 edge_values(vec2 a, vec2 b, vec2 c, vec2 point) {
    precise vec3 x = vec3(a.x, b.x, c.x) - point.x, y = vec3(a.y, b.y, c.y) - point.y;
    precise vec3 values = x.yzx * y.zxy - y.yzx * x.zxy;
    return values;
}

// How a triangle's UVs change from one pixel to the next.
mat2 uv_slopes(vec2 a, vec2 b, vec2 c, mat3x2 uvs) {
    float area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    return mat2(uvs * vec3(b.y - c.y, c.y - a.y, a.y - b.y), uvs * vec3(c.x - b.x, a.x - c.x, b.x - a.x)) / area;
}

// 128 to a meshlet: a vertex, and a triangle as three bytes that count the meshlet's vertices. Either may be NONE.
struct MeshletLane {
    uint vertex;
    uint triangle;
};
const uint NONE = 0xffffffffu;

uvec3 corners_of(MeshletLane lane) {
    return uvec3(lane.triangle) >> uvec3(0, 8, 16) & 0xffu;
}
