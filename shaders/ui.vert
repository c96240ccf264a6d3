#version 460
// The player's panel, as egui tessellates it.

layout(push_constant) uniform UiDraw {
    vec2 clip_per_point;
} draw;

layout(location = 0) in vec2 in_position;
layout(location = 1) in vec2 in_uv;
layout(location = 2) in vec4 in_colour;
layout(location = 0) out vec2 out_uv;
layout(location = 1) out vec4 out_colour;

void main() {
    out_uv = in_uv;
    out_colour = in_colour;
    gl_Position = vec4(in_position * draw.clip_per_point - 1.0, 0.0, 1.0);
}
