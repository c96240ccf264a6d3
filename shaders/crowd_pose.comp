#version 460
// A workgroup for each dancer: culls it, picks its detail level and its path, and blends its baked poses.

#include "frame.glsl"
#include "skin_types.glsl"
#include "crowd_types.glsl"

layout(local_size_x = 64) in;

struct BakedBone {
    vec4 rotation;
    vec4 position;
};

layout(binding = 1, std430) readonly restrict buffer Members { Member members[]; };
// The rest pose, then each sample's bones. After a sample's bones comes its bounding sphere, as one more.
layout(binding = 2, std430) readonly restrict buffer Baked { BakedBone baked[]; };
layout(binding = 3, std430) readonly restrict buffer BakedMorphs { ActiveMorph baked_morphs[]; };
layout(binding = 4, std430) restrict buffer Buckets { Bucket buckets[]; };
layout(binding = 5, std430) writeonly restrict buffer Lists { uint lists[]; };
layout(binding = 6, std430) writeonly restrict buffer Palettes { vec4 palettes[]; };
layout(binding = 7, std430) writeonly restrict buffer ActiveMorphs { ActiveMorph active_morphs[]; };

layout(push_constant) uniform CrowdPose {
    SkinSizes sizes;
    uint dancers;
    uint bones;
    uint samples;
    // Within the motion's length.
    float frame;
    float motion_frames;
    // The most that a detail level may be off, in pixels; and the longest edge that compute rasterises.
    float error_pixels;
    float edge_pixels;
    uint casts_shadows;
} crowd;

vec4 turned(float heading, vec4 q) {
    float s = sin(0.5 * heading), c = cos(0.5 * heading);
    return q * c + vec4(q.z, q.w, -q.x, -q.y) * s;
}

vec3 placed(Member member, vec3 point) {
    return member.position + rotate(turned(member.heading, vec4(0.0, 0.0, 0.0, 1.0)), 2.0, point);
}

// Returns whether the dancer or its shadow may be in view.
bool choose(uint dancer, vec3 centre, float radius) {
    float reach = radius;
    if (crowd.casts_shadows != 0) reach = max(radius, distance(centre, onto_ground(centre)) + radius / frame.toward_light.y);
    mat4 rows = transpose(frame.clip_from_world);
    vec4 planes[5] = vec4[5](rows[3] + rows[0], rows[3] - rows[0], rows[3] + rows[1], rows[3] - rows[1], rows[3] - rows[2]);
    float clearance;
    for (int i = 0; i < 5; i++) {
        clearance = dot(planes[i], vec4(centre, 1.0)) / length(planes[i].xyz);
        if (clearance < -reach) return false;
    }
    if (gl_LocalInvocationIndex > 0) return true;

    float pixel = frame.pixel_size * max(dot(rows[3], vec4(centre, 1.0)) - radius * frame.eye.w, 0.0);
    uint level = 0;
    while (level + 1 < LEVELS && buckets[level + 1].error < crowd.error_pixels * pixel) level++;
    // The last plane was the near one, which only the hardware clips against.
    bool is_drawn = clearance < reach || buckets[level].longest_edge >= crowd.edge_pixels * pixel;
    uint place = is_drawn ? atomicAdd(buckets[level].drawn_dancers, 1) : atomicAdd(buckets[level].rasterised_dancers, 1);
    if (!is_drawn && place % DANCERS_PER_GROUP == 0) atomicAdd(buckets[level].groups, 1);
    lists[list_start(level, is_drawn, crowd.dancers) + place] = dancer;
    return true;
}

void main() {
    uint dancer = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    if (dancer >= crowd.dancers) return;
    Member member = members[dancer];
    float time = fract((crowd.frame + member.time) / crowd.motion_frames) * (crowd.samples - 1);
    uint earlier = min(uint(time), crowd.samples - 2), stride = crowd.bones + 1;
    uint from = (earlier + 1) * stride, to = from + stride;
    float weight = time - earlier;

    vec4 sphere = baked[from + crowd.bones].position, next_sphere = baked[to + crowd.bones].position;
    // Rounding must not make a whole frame count as the one before.
    bool is_hidden = (weight > 0.99 ? next_sphere.w : sphere.w) < 0.0;
    vec3 centre = placed(member, mix(sphere.xyz, next_sphere.xyz, weight));
    if (is_hidden || !choose(dancer, centre, mix(abs(sphere.w), abs(next_sphere.w), weight))) return;

    for (uint bone = gl_LocalInvocationIndex; bone < crowd.bones; bone += gl_WorkGroupSize.x) {
        BakedBone a = baked[from + bone], b = baked[to + bone];
        vec4 rotation = turned(member.heading, normalize(mix(a.rotation, dot(a.rotation, b.rotation) < 0.0 ? -b.rotation : b.rotation, weight)));
        mat3 matrix = mat3(rotate(rotation, 2.0, vec3(1, 0, 0)), rotate(rotation, 2.0, vec3(0, 1, 0)), rotate(rotation, 2.0, vec3(0, 0, 1)));
        vec3 translation = placed(member, mix(a.position.xyz, b.position.xyz, weight)) - matrix * baked[bone].position.xyz;
        mat3x4 rows = transpose(mat4x3(matrix[0], matrix[1], matrix[2], translation));
        // A SkinBone.
        uint at = 4 * (dancer * crowd.sizes.bone_stride + bone);
        palettes[at] = rows[0];
        palettes[at + 1] = rows[1];
        palettes[at + 2] = rows[2];
        palettes[at + 3] = rotation;
    }
    uint morph = gl_LocalInvocationIndex, morphs = crowd.sizes.morph_stride;
    if (morph < morphs) active_morphs[dancer * morphs + morph] = baked_morphs[(earlier + uint(weight > 0.5)) * morphs + morph];
}
