// An explosion's particles. Each is a function of the seed, its index and the time, so nothing is stored.

#include "frame.glsl"
#include "random.glsl"

layout(push_constant) uniform Burst {
    vec3 origin;
    // Seconds since the burst.
    float age;
    uint seed;
    uint particles;
    // Particles from this index on are sparks.
    uint first_spark;
    float life;
    float life_spread;
    float speed;
    float size;
    float size_spread;
    float gravity;
    float drag;
    float smoke;
} burst;

struct Particle {
    vec4 clip_centre;
    // Half the quad's two sides in clip space.
    vec4 axes;
    // Alpha; heat from 1 to 0; which puff of the texture, or -1 for a spark; how dark its smoke is.
    vec4 look;
};

// Rises fast and falls slowly, with a peak of 0.9926 at a third. Past 1 it rises again, so the dead must not ask.
float fade(float t) {
    return 6.7 * t * (1.0 - t) * (1.0 - t);
}

// Its alpha is 0 before its birth and after its death.
Particle particle(uint index) {
    vec3 aim = random3(uvec3(index, burst.seed, 0)), dice = random3(uvec3(index, burst.seed, 1));
    bool is_spark = index >= burst.first_spark;
    float t = burst.age / (burst.life * (1.0 - burst.life_spread * dice.x));

    float height = 2.0 * aim.x - 1.0, around = 6.2831853 * (aim.y - 0.5);
    vec3 direction = vec3(vec2(cos(around), sin(around)) * sqrt(1.0 - height * height), height).xzy;
    // A few lobes make a billowing cloud of what would be a ball.
    vec3 lobes = sin(direction.yzx * 4.0 + direction.zxy * 2.5 + float(burst.seed % 64));
    float reach = sqrt(aim.z);
    vec3 velocity = direction * burst.speed * reach * (is_spark ? 1.5 : 1.0 + 0.45 * lobes.x * lobes.y);
    float drag = max(burst.drag * (is_spark ? 0.45 : 1.0), 1e-3);
    float slowing = exp(-drag * burst.age);
    float travel = drag * burst.age < 0.02 ? burst.age * (1.0 - 0.5 * drag * burst.age) : (1.0 - slowing) / drag;
    // Sparks fall, and hot gas rises.
    float fall = burst.gravity * (is_spark ? 1.0 : -0.45 * (1.3 - reach));
    vec3 centre = burst.origin + velocity * travel - vec3(0.0, 0.5 * fall * burst.age * burst.age, 0.0);

    float radius = 0.5 * burst.size * (1.0 - burst.size_spread * dice.y);
    vec2 along = vec2(cos(6.2831853 * (dice.z - 0.5) + t * (aim.x - 0.5)), sin(6.2831853 * (dice.z - 0.5) + t * (aim.x - 0.5)));
    vec2 sides = vec2(radius * (0.55 + 0.75 * sqrt(max(t, 0.0))));
    if (is_spark) {
        // Stretched along its path on the screen.
        vec2 motion = (mat3(frame.view_from_world) * (velocity * slowing - vec3(0.0, fall * burst.age, 0.0))).xy + vec2(1e-4, 0.0);
        along = normalize(motion);
        sides = vec2(radius * 0.05 + length(motion) * 0.02, radius * 0.04);
    }
    vec2 clip_per_unit = vec2(2.0, -2.0) / (frame.size * frame.pixel_size);
    vec4 axes = vec4(along * sides.x, vec2(-along.y, along.x) * sides.y) * clip_per_unit.xyxy;
    // The outside cools first.
    float heat = is_spark ? 1.0 - t : clamp(1.12 - t * burst.smoke * (1.15 + 1.1 * reach * dice.y) - 0.22 * reach, 0.0, 1.0);
    vec4 look = vec4(t > 0.0 && t < 1.0 ? fade(t) : 0.0, heat, is_spark ? -1.0 : float(index % 4), dice.z);
    return Particle(frame.clip_from_world * vec4(centre, 1.0), axes, look);
}

#ifndef POINTS
layout(location = 0) out vec2 out_corner;
layout(location = 1) flat out vec4 out_look;

// `corner` counts from 0 to 3 along a strip.
void write_quad_corner(Particle particle, uint corner) {
    out_corner = vec2(corner & 1u, corner >> 1) * 2.0 - 1.0;
    out_look = particle.look;
    gl_Position = particle.clip_centre + vec4(particle.axes.xy * out_corner.x + particle.axes.zw * out_corner.y, 0.0, 0.0);
}
#endif
