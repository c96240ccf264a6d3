const uint LOOK_CLASSIC = 0, LOOK_ESCAPE = 1, LOOK_ECHO = 2;
layout(constant_id = 0) const uint LOOK = LOOK_ESCAPE;

layout(push_constant) uniform JuliaStep {
    vec2 c;
    // The point at the frame's top left corner, and the way to its bottom right one. The imaginary axis points up.
    vec2 corner;
    vec2 extent;
    // How many steps the image will hold after this one. With 0 it gets its first picture.
    uint steps;
    float hue;
    vec4 background;
    float brightness;
    float fade;
    vec2 texel;
} julia;

// For a pixel's centre.
vec2 point_at(vec2 pixel) {
    return julia.corner + pixel * julia.texel * julia.extent;
}

vec2 f(vec2 z) {
    return vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + julia.c;
}
