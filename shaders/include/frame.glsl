// What every pass knows about the frame.

layout(binding = 0, std140) uniform Frame {
    mat4 clip_from_world;
    mat4 view_from_world;
    // To each shadow map's clip space: the near one around the dancers, the far one over the stage.
    mat4 shadow_from_world[2];
    // Homogeneous: w is 0 for an orthographic camera, which is infinitely far away.
    vec4 eye;
    vec3 light_colour;
    // The size of one pixel in the world, where clip w is 1.
    float pixel_size;
    vec3 toward_light;
    // The width of an outline of size 1.
    float outline_pixels;
    vec2 size;
    // The size of one texel in the world for each shadow map; 0 for a map that is not in use.
    vec2 shadow_texel;
} frame;

vec3 toward_eye(vec3 position) {
    return normalize(frame.eye.xyz - position * frame.eye.w);
}

// An outline keeps its width in pixels, until a far dancer would drown in it.
float outline_width(vec3 position) {
    return min(frame.outline_pixels * frame.pixel_size * abs((frame.clip_from_world * vec4(position, 1.0)).w), 0.07);
}

// Slides a point along the light to just above the floor.
vec3 onto_ground(vec3 position) {
    vec2 spot = position.xz - frame.toward_light.xz * (max(position.y, 0.0) / frame.toward_light.y);
    return vec3(spot.x, 0.03, spot.y);
}

const vec4 GROUND_SHADOW = vec4(0.0, 0.0, 0.0, 0.3);
// Times depth: enough for a shadow or a wire to win against the surface that it lies on.
const float NEARER = 1.0005;
