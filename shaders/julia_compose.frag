#version 460
// Colours the Julia image, and puts it behind the stage.

#include "julia.glsl"

layout(binding = 0) uniform sampler2D feedback;
layout(binding = 1) uniform sampler2D stage;
layout(location = 0) out vec4 out_colour;

// Night far from the set, through violet and rose to gold at its edge, and then round again by way of sky blue.
vec3 palette(float steps) {
    const vec3 STOPS[6] = vec3[6](
        vec3(0.1, 0.08, 0.36), vec3(0.42, 0.16, 0.62), vec3(0.95, 0.36, 0.56),
        vec3(1.0, 0.82, 0.52), vec3(0.42, 0.78, 0.95), vec3(0.14, 0.3, 0.72));
    float depth = log2(1.0 + max(steps, 0.0) * 0.22);
    float place = fract(depth * 0.21 + julia.hue) * 6.0;
    vec3 colour = STOPS[0];
    for (int i = 1; i <= 6; i++) colour = mix(colour, STOPS[i % 6], clamp(place - (i - 1), 0.0, 1.0));
    return mix(vec3(0.02, 0.02, 0.08), colour, smoothstep(0.0, 1.1, depth));
}

void main() {
    vec4 texel = texelFetch(feedback, ivec2(gl_FragCoord.xy), 0), backdrop;
    if (LOOK == LOOK_ESCAPE) backdrop = vec4(mix(palette(texel.g), vec3(0.02, 0.01, 0.06), texel.b), 1.0);
    else if (LOOK == LOOK_CLASSIC) backdrop = vec4(0.0, clamp(0.5 + 0.2 * texel.gb, 0.0, 1.0), 1.0);
    else backdrop = texel;
    backdrop.rgb *= julia.brightness;
    backdrop += julia.background * (1.0 - backdrop.a);
    vec4 front = texelFetch(stage, ivec2(gl_FragCoord.xy), 0);
    out_colour = front + backdrop * (1.0 - front.a);
}
