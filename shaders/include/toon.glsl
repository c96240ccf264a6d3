// MMD's shading, on gamma values throughout. The including file defines the three texture look-ups.

const uint HAS_TEXTURE = 1, HAS_SPHERE_MULTIPLY = 2, HAS_SPHERE_ADD = 4, HAS_SUB_TEXTURE = 8, HAS_TOON = 16;
const uint HAS_SHADOW = 32, HAS_SPECULAR = 64, HAS_TINT = 128, HAS_ALPHA = 256, HAS_CLASSIC_LOOK = 512;
const uint HAS_DIFFUSE = 1024;

struct Material {
    // Diffuse times the light plus ambient, and the material's alpha.
    vec4 lit;
    // Times the light; w is the power.
    vec4 specular;
    vec4 edge;
    // The toon ramp's darkest colour; with HAS_DIFFUSE, what facing the light adds.
    vec3 shade;
    float edge_size;
    // For the texture, the sphere map and the toon ramp.
    vec4 tint_multiply[3];
    vec4 tint_add[3];
    uint features;
    uint id;
    // Where a crowd finds those three textures.
    uint layers;
    uint padding;
};

layout(binding = 1) uniform sampler2DShadow shadow_map;

vec4 texture_at(vec2 uv);
vec4 sphere_at(vec2 uv);
vec3 toon_at(float v);

// The two maps lie side by side in one image.
float light_reaching(vec3 position, vec3 normal) {
    for (int map = 0; map < 2 && frame.shadow_texel[map] > 0.0; map++) {
        // Stepping off the surface keeps it from shadowing itself.
        vec3 lifted = position + (normal * 1.5 + frame.toward_light * 2.0) * frame.shadow_texel[map];
        vec3 at = (frame.shadow_from_world[map] * vec4(lifted, 1.0)).xyz;
        float reach = max(abs(at.x), abs(at.y));
        if (reach < 0.99) {
            vec2 uv = (at.xy + vec2(1.0 + 2.0 * map, 1.0)) * vec2(frame.shadow_texel[1] > 0.0 ? 0.25 : 0.5, 0.5);
            vec2 step = 0.6 / vec2(textureSize(shadow_map, 0));
            float sum = textureLod(shadow_map, vec3(uv + step, at.z), 0.0) + textureLod(shadow_map, vec3(uv - step, at.z), 0.0);
            step.x = -step.x;
            sum += textureLod(shadow_map, vec3(uv + step, at.z), 0.0) + textureLod(shadow_map, vec3(uv - step, at.z), 0.0);
            return map == 0 ? sum / 4.0 : mix(sum / 4.0, 1.0, smoothstep(0.9, 0.99, reach));
        }
    }
    return 1.0;
}

// A morph's multiplying alpha fades the texture toward `neutral`, the colour at which it has no effect.
vec3 tinted(Material material, uint features, int which, vec3 texel, float neutral) {
    if ((features & HAS_TINT) == 0) return texel;
    vec4 multiply = material.tint_multiply[which], add = material.tint_add[which];
    texel = mix(vec3(neutral), texel * multiply.rgb, multiply.a);
    return clamp(texel + (texel - neutral) * add.a, 0.0, 1.0) + add.rgb;
}

// Returns straight alpha. `uvs` holds the UV and the sub-texture's UV.
vec4 toon_shade(Material material, uint features, vec3 position, vec3 normal, vec4 uvs) {
    float facing_light = dot(normal, frame.toward_light);
    float reaching = (features & HAS_SHADOW) != 0 ? light_reaching(position, normal) : 1.0;
    vec4 colour = material.lit;
    if ((features & HAS_DIFFUSE) != 0) colour.rgb = min(colour.rgb + material.shade * max(facing_light, 0.0) * reaching, 1.0);
    if ((features & HAS_TEXTURE) != 0) {
        vec4 texel = texture_at(uvs.xy);
        colour *= vec4(tinted(material, features, 0, texel.rgb, 1.0), texel.a);
    }
    if ((features & (HAS_SPHERE_MULTIPLY | HAS_SPHERE_ADD | HAS_SUB_TEXTURE)) != 0) {
        vec2 facing = (mat3(frame.view_from_world) * normal).xy;
        vec4 texel = sphere_at((features & HAS_SUB_TEXTURE) != 0 ? uvs.zw : 0.5 + facing * vec2(0.5, -0.5));
        if ((features & HAS_SPHERE_ADD) != 0) colour.rgb += tinted(material, features, 1, texel.rgb, 0.0);
        else colour *= vec4(tinted(material, features, 1, texel.rgb, 1.0), texel.a);
    }

    vec3 highlight = vec3(0.0);
    if ((features & HAS_SPECULAR) != 0) {
        vec3 halfway = normalize(toward_eye(position) + frame.toward_light);
        highlight = material.specular.rgb * pow(max(dot(normal, halfway), 1e-6), material.specular.w);
    }
    if ((features & HAS_DIFFUSE) != 0) {
        colour.rgb += highlight * reaching;
    } else if ((features & HAS_SHADOW) != 0) {
        float light = min(clamp(3.0 * facing_light, 0.0, 1.0), reaching);
        colour.rgb = mix(colour.rgb * tinted(material, features, 2, material.shade, 1.0), colour.rgb + highlight, light);
    } else {
        if ((features & HAS_TOON) != 0) colour.rgb *= tinted(material, features, 2, toon_at(0.5 - 0.5 * facing_light), 1.0);
        colour.rgb += highlight;
    }
    return clamp(colour, 0.0, 1.0);
}
