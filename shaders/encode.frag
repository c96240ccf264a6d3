#version 460
#pragma variants(STRAIGHT, BLED, NV12)
// Turns the picture into what a file or an encoder wants, so that the CPU touches no pixel.

layout(binding = 0) uniform sampler2D picture;
layout(location = 0) out vec4 out_value;

#ifndef NV12
void main() {
    vec4 colour = texelFetch(picture, ivec2(gl_FragCoord.xy), 0);
    // Fire gives off more light than it covers, which straight alpha can only say by covering more.
    float alpha = max(max(colour.r, colour.g), max(colour.b, colour.a));
    out_value = alpha > 0.0 ? vec4(colour.rgb / alpha, alpha) : vec4(0.0);
#ifdef BLED
    // 4:2:0 video shares colour among four pixels, seen or not, so those beside an edge take on its colour.
    vec2 texel = 1.0 / vec2(textureSize(picture, 0));
    vec4 around = vec4(0.0);
    for (int i = 0; i < 4; i++) around += textureLod(picture, (gl_FragCoord.xy + vec2(i & 1, i >> 1) * 3.0 - 1.5) * texel, 0.0);
    around += textureLod(picture, (floor(gl_FragCoord.xy / 2.0) * 2.0 + 1.0) * texel, 0.0) * 16.0;
    if (alpha == 0.0 && around.a > 0.0) out_value.rgb = around.rgb / around.a;
#endif
}
#else
// BT.709 in limited range: the rows of luma, then half as many rows of Cb and Cr in turn.
const vec3 LUMA = vec3(0.2126, 0.7152, 0.0722);

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy), size = textureSize(picture, 0);
    bool is_luma = at.y < size.y;
    // Sampling where four pixels meet averages them.
    vec2 centre = is_luma ? gl_FragCoord.xy : vec2(at.x | 1, (at.y - size.y) * 2 + 1);
    vec3 colour = textureLod(picture, centre / vec2(size), 0.0).rgb;
    float luma = dot(colour, LUMA);
    float chroma = (at.x & 1) == 0 ? (colour.b - luma) / 1.8556 : (colour.r - luma) / 1.5748;
    out_value = vec4((is_luma ? 16.0 + 219.0 * luma : 128.0 + 224.0 * chroma) / 255.0);
}
#endif
