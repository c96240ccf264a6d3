#version 460
#pragma variants(STORAGE, UNIFORM, TEXTURE, ATTRIBUTES)
// Skins in the vertex stage and stores the result instead of drawing it, for `odori pose` and the benchmark.

#include "skin_job.glsl"

void main() {
    vec3 position, normal;
    morph_and_skin(job.sizes, job.first_instance, gl_VertexIndex, position, normal);
    store(gl_VertexIndex, position, normal);
    gl_PointSize = 1.0;
}
