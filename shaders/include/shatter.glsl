// Turns a triangle into a spike with three sides. The geometry shader and the vertex-pulling path both call this.

// Ambient, diffuse and a Phong highlight, at one vertex.
vec4 classic_colour(Corner corner) {
    const vec3 TOWARD_LIGHT = normalize(vec3(1.0));
    // The classic light stands behind the viewer's shoulder: (1, 1, 1) in a right-handed view space.
    vec3 light = (TOWARD_LIGHT * vec3(1.0, 1.0, -1.0)) * mat3(frame.view_from_world);
    float diffuse = max(dot(corner.normal, light), 0.0);
    float highlight = diffuse > 0.0 ? pow(max(dot(reflect(-light, corner.normal), toward_eye(corner.position)), 1e-6), 8.0) : 0.0;
    return vec4(min(material.lit.rgb * (0.25 + 0.75 * diffuse) + 0.6 * highlight, 1.0), material.lit.a);
}

// Zero for a face with no area, which therefore stays where it is.
vec3 face_normal(vec3 a, vec3 b, vec3 c) {
    vec3 normal = cross(b - a, c - a);
    return dot(normal, normal) > 1e-20 ? normalize(normal) : vec3(0.0);
}

// `side` and `corner` count from 0 to 2. Corner 2 of every side is the peak.
Corner spike_corner(Corner triangle[3], uint side, uint corner) {
    vec3 outward = face_normal(triangle[0].position, triangle[1].position, triangle[2].position);
    Corner from = side == 0 ? triangle[0] : side == 1 ? triangle[1] : triangle[2];
    Corner to = side == 0 ? triangle[1] : side == 1 ? triangle[2] : triangle[0];
    Corner peak = Corner(
        (triangle[0].position + triangle[1].position + triangle[2].position) / 3.0,
        (triangle[0].normal + triangle[1].normal + triangle[2].normal) / 3.0,
        (triangle[0].uvs + triangle[1].uvs + triangle[2].uvs) / 3.0);
    from.position += outward * draw.lift;
    to.position += outward * draw.lift;
    peak.position += outward * draw.peak;

    Corner result = corner == 0 ? from : corner == 1 ? to : peak;
    // The smooth normal leans as far as the side does, so light follows the move and starts from the plain look.
    result.normal += face_normal(from.position, to.position, peak.position) - outward;
    if (PASS == PASS_SURFACE && (FEATURES & HAS_CLASSIC_LOOK) != 0) {
        result.normal = normalize(result.normal);
        result.uvs = classic_colour(result);
    }
    return result;
}
