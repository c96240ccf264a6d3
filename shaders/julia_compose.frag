#version 460
// Colours the Julia image, and puts it behind the stage.

#include "julia.glsl"

layout(binding = 0) uniform sampler2D feedback;
layout(binding = 1) uniform sampler2D stage;
layout(location = 0) out vec4 out_colour;

// Night blue far from the set, through violet and rose to gold at its edge, and then round again.
vec3 palette(float steps) {
    float depth = log2(1.0 + max(steps, 0.0) * 0.22);
    vec3 wave = 0.5 - 0.5 * cos(6.2831853 * (depth * 0.235 + julia.hue + vec3(0.02, -0.13, 0.27)));
    return mix(vec3(0.02, 0.02, 0.08), 0.12 + 0.88 * wave, smoothstep(0.0, 1.7, depth));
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
