#version 460
// egui's colours are premultiplied gamma values, like ours.

layout(binding = 0) uniform sampler2D atlas;
layout(location = 0) in vec2 in_uv;
layout(location = 1) in vec4 in_colour;
layout(location = 0) out vec4 out_colour;

void main() {
    out_colour = in_colour * textureLod(atlas, in_uv, 0.0);
}
