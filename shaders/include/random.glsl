// Three numbers from 0 to 1 that depend on `key` alone, and are the same on every device.
vec3 random3(uvec3 key) {
    uvec3 bits = key * 0x2c9277b5u + uvec3(0x9e3779b9u, 0x7f4a7c15u, 0xf39cc061u);
    for (int round = 0; round < 2; round++) {
        bits += bits.yzx * (bits.zxy | 1u);
        bits ^= bits >> 15;
    }
    return vec3(bits >> 8) / 16777216.0;
}
