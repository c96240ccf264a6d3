layout(push_constant) uniform ShapeDraw {
    mat3x4 world_from_shape;
    // With straight alpha. A shape that is not opaque is drawn like glass.
    vec4 colour;
} shape;
