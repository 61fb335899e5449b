// Sums over the rendered pixels: the areas for Dice, and the normal equations of the light.
// The model is photo = albedo * dot(light, (1, normal)), in brightness.
#include "surfaces.glsl"
#include "view.glsl"
#include "sums.glsl"

uniform int spacing;  // between the pixels that are summed

void begin_tile(int tile) {}

void add_cell(int tile, ivec2 cell) {
    ivec2 pixel = cell * spacing;
    vec4 surface = tile_texel(albedo, tile, pixel), seen = texelFetch(photo, pixel, 0);
    vec4 field = texelFetch(mask, pixel, 0);
    float drawn = surface.a * seen.a, masked = clamp(0.5 - field.x, 0.0, 1.0);
    float weight = drawn * clamp(0.5 - 0.5 * field.x, 0.0, 1.0) * masked;
    vec4 row = dot(surface.rgb, vec3(1.0 / 3.0)) * vec4(1.0, tile_texel(geometry, tile, pixel).xyz);
    s0 += weight * row.x * row;
    s1 += weight * row.y * row;
    s2 += weight * row.z * row;
    s3 += weight * row.w * row;
    s4 += weight * dot(seen.rgb, vec3(1.0 / 3.0)) * row;
    s5 += weight * vec4(surface.rgb, 1.0);
    s6 += weight * vec4(seen.rgb, 0.0);
    s7 += drawn * vec4(1.0, masked, 0.0, 0.0);
}

void main() {
    sum_cells(tile_size / spacing);
}
