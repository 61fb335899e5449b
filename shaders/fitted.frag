// The mesh under the fitted light, for people to look at.
#include "surfaces.glsl"
#include "light.glsl"

out vec4 colour;

void main() {
    ivec3 own = own_pixel();
    begin_light(own.z);
    colour = lit(own);
}
