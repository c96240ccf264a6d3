// A direction in 32 bits: projected onto an octahedron, whose lower half is folded over the upper.

uint pack_direction(vec3 direction) {
    float fold = max(-direction.z, 0.0);
    vec2 folded = direction.xy + mix(vec2(fold), vec2(-fold), lessThan(direction.xy, vec2(0.0)));
    return packSnorm2x16(folded / (abs(direction.x) + abs(direction.y) + abs(direction.z) + 1e-20));
}

vec3 unfold_direction(vec2 folded) {
    float z = 1.0 - abs(folded.x) - abs(folded.y);
    float fold = max(-z, 0.0);
    return normalize(vec3(folded - mix(vec2(fold), vec2(-fold), lessThan(folded, vec2(0.0))), z));
}

struct SkinnedVertex {
    vec3 position;
    uint normal;
};
