#version 460
#pragma variants(STEP, MAP)
// One step of feedback: the new image at z is the old image at f(z). Or the map of f that the classic look reads.

#include "julia.glsl"

layout(local_size_x = 32, local_size_y = 4) in;

#ifdef MAP
layout(binding = 0, rgba32f) writeonly uniform image2D target;

vec4 next_texel(ivec2 pixel, vec2 z) {
    return vec4(0.0, f(z), 1.0);
}
#else
layout(binding = 0, rgba16f) writeonly uniform image2D target;
layout(binding = 1) uniform sampler2D history;
// The map for the classic look; the rendered stage for the echo.
layout(binding = 2) uniform sampler2D source;

// A point outside the image is never looked up: a sampler would wrap it around or smear the edge over it.
bool find(vec2 z, out vec2 uv) {
    uv = (z - julia.corner) / julia.extent;
    return all(lessThanEqual(abs(uv - 0.5), vec2(0.5)));
}

// For a point that has escaped, a fraction from about -1 to 0 that joins the bands of equal count up smoothly.
float escape_fraction(vec2 z) {
    z = f(f(z));
    return 2.0 - log2(0.5 * log2(dot(z, z)));
}

// Red: the steps that the point lasted. Green: the same, smoothed. Blue: 1 while it has not escaped.
vec4 escape(vec2 z) {
    // The frame may not hold all of |z| <= 2, so a point that leaves it is followed until it escapes or returns.
    for (uint lasted = 0;; lasted++) {
        vec2 uv;
        if (dot(z, z) > 4.0) return vec4(lasted, lasted + escape_fraction(z), 0.0, 1.0);
        if (lasted == min(julia.steps, 256u)) return vec4(lasted, lasted, 1.0, 1.0);
        z = f(z);
        if (dot(z, z) <= 4.0 && find(z, uv)) {
            vec4 earlier = textureLod(history, uv, 0.0);
            // Half floats count exactly up to 2048.
            return vec4(min(earlier.rg + (lasted + 1), min(julia.steps, 2048u)), earlier.ba);
        }
    }
}

vec4 next_texel(ivec2 pixel, vec2 z) {
    vec2 uv;
    if (LOOK == LOOK_ESCAPE) return escape(z);
    if (LOOK == LOOK_CLASSIC) {
        // A dependent read: one image says where to read the other. Where that is outside, the map itself shows.
        vec4 mapped = texelFetch(source, pixel, 0);
        return julia.steps > 0 && find(mapped.gb, uv) ? textureLod(history, uv, 0.0) : mapped;
    }
    if (julia.steps == 0 || !find(f(z), uv)) return vec4(0.0);
    vec4 stage = textureLod(source, uv, 0.0);
    // Softened toward the frame's edge, which would otherwise echo as a hard line.
    vec2 inside = smoothstep(0.0, 0.08, 0.5 - abs(uv - 0.5));
    return (stage + textureLod(history, uv, 0.0) * (1.0 - stage.a)) * (julia.fade * inside.x * inside.y);
}
#endif

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(pixel, imageSize(target)))) imageStore(target, pixel, next_texel(pixel, point_at(pixel + 0.5)));
}
