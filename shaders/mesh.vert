#include "pinhole.glsl"

uniform mat4 camera_from_mesh;
uniform float radius;

in vec3 position;
in vec3 normal;
in vec3 colour;
in vec2 uv;
out vec4 v_geometry;
out vec3 v_colour;
out vec2 v_uv;

void main() {
    vec3 point = (camera_from_mesh * vec4(position, 1.0)).xyz;
    float far = max(camera_from_mesh[3].z, 0.0) + 1.01 * radius;
    float near = max(far - 2.02 * radius, 0.002 * radius);
    // `project`, left undivided for clipping. The top row of the picture lands in texel row 0.
    vec2 clip = 2.0 * (intrinsics.xy * point.xy + (intrinsics.zw + 0.5) * point.z) / vec2(tile_size) - point.z;
    gl_Position = vec4(clip, ((far + near) * point.z - 2.0 * far * near) / (far - near), point.z);
    v_geometry = vec4(mat3(camera_from_mesh) * normal, point.z);
    v_colour = colour;
    v_uv = vec2(uv.x, 1.0 - uv.y);
}
