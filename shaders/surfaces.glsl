// The rendered mesh: one tile per pose, stacked from top to bottom. Both layers are zero off the mesh.
#include "pinhole.glsl"

uniform sampler2D geometry;  // normal in the camera's frame, depth
uniform sampler2D albedo;    // sRGB colour, coverage

// A pixel beyond the tile repeats its border, so that the border is not taken for a contour.
vec4 tile_texel(sampler2D layer, int tile, ivec2 pixel) {
    return texelFetch(layer, clamp(pixel, ivec2(0), tile_size - 1) + ivec2(0, tile * tile_size.y), 0);
}

// For a pass with one fragment per rendered pixel: its pixel, and its tile in z.
ivec3 own_pixel() {
    ivec2 texel = ivec2(gl_FragCoord.xy);
    return ivec3(texel.x, texel.y % tile_size.y, texel.y / tile_size.y);
}
