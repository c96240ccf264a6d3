#version 460

#include "frame.glsl"
#include "shape.glsl"

layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 2) in vec2 in_uv;
layout(location = 0) out vec3 out_normal;
layout(location = 1) out vec2 out_uv;

void main() {
    out_normal = mat3(frame.view_from_world) * (in_normal * mat3(shape.world_from_shape));
    out_uv = in_uv;
    gl_Position = frame.clip_from_world * vec4(vec4(in_position, 1.0) * shape.world_from_shape, 1.0);
}
