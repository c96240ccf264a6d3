#version 460
// Fire that cools into smoke. The colour is premultiplied, and may exceed alpha: the excess is light that it gives off.

// Four puffs, two by two: density, how hot each spot burns, and how light its smoke is.
layout(binding = 1) uniform sampler2D puffs;

layout(location = 0) in vec2 in_corner;
layout(location = 1) flat in vec4 in_look;
layout(location = 0) out vec4 out_colour;

// From black through red and orange to a yellowish white.
vec3 glow(float heat) {
    return clamp(vec3(2.5, 1.45, 1.5) * (heat - vec3(0.05, 0.19, 0.55)), 0.0, 1.1);
}

void main() {
    float alpha = in_look.x, heat = in_look.y, puff = in_look.z;
    vec3 texel = texture(puffs, (in_corner + 1.0) * 0.25 + 0.5 * vec2(mod(puff, 2.0), floor(puff / 2.0))).rgb;
    if (puff < 0.0) {
        out_colour = vec4(glow(0.4 + 0.55 * heat), 0.5) * (alpha * max(1.0 - dot(in_corner, in_corner), 0.0));
    } else {
        vec3 smoke = vec3(0.46, 0.43, 0.42) * texel.b * (0.55 + 0.45 * in_look.w);
        float burning = heat * (0.4 + 0.8 * texel.g);
        out_colour = vec4(glow(burning) + smoke * (1.0 - smoothstep(0.0, 0.35, burning)), 1.0) * (alpha * texel.r);
    }
    // Much of a quad is empty, and blending is the dearest part of a particle.
    if (out_colour.a < 0.5 / 255.0) discard;
}
