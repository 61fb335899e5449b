// The picture that the colour cue expects, blurred like the photo, with its derivatives.
#include "surfaces.glsl"
#include "view.glsl"
#include "light.glsl"

layout(location = 0) out vec4 expected;  // colour; the pixel's weight, zero near the contour and outside the mask
layout(location = 1) out vec4 along_x;   // d colour / dx; depth
layout(location = 2) out vec4 along_y;   // d colour / dy

void main() {
    ivec3 own = own_pixel();
    begin_light(own.z);
    float depth = tile_texel(geometry, own.z, own.xy).w;
    float weight = sign(depth) * clamp(-0.5 - texelFetch(mask, own.xy, 0).x, 0.0, 1.0);
    vec4 sum = vec4(0.0);
    vec3 dx = vec3(0.0), dy = vec3(0.0);
    // The loop's bound, not a branch, is what lets software renderers skip bare pixels.
    for (int y = -1; y < (weight > 0.0 ? 2 : -1); y++) {
        vec4 left = lit(own + ivec3(-1, y, 0)), middle = lit(own + ivec3(0, y, 0)), right = lit(own + ivec3(1, y, 0));
        left *= left; middle *= middle; right *= right;
        vec4 row = 0.25 * (left + right) + 0.5 * middle;
        float share = y == 0 ? 0.5 : 0.25;
        sum += share * row;
        dx += 0.5 * share * (right.rgb - left.rgb);
        dy += 0.5 * float(y) * row.rgb;
    }
    vec3 colour = sqrt(sum.rgb + 1e-6);
    expected = vec4(colour, sum.a > 0.999 ? weight : 0.0);
    along_x = vec4(0.5 * dx / colour, depth);
    along_y = vec4(0.5 * dy / colour, 0.0);
}
