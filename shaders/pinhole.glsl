// The pinhole part of `Camera`. Photos are resampled through the lens model before a shader sees them.
uniform ivec2 tile_size;
uniform vec4 intrinsics;  // fx, fy, cx, cy

vec2 project(vec3 point) {
    return intrinsics.xy * point.xy / point.z + intrinsics.zw;
}

vec3 unproject(vec2 pixel, float depth) {
    return vec3((pixel - intrinsics.zw) / intrinsics.xy, 1.0) * depth;
}
