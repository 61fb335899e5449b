// Synthetic pictures: the rendered surfaces under two lamps and a sky, from matt to polished metal.
#include "surfaces.glsl"

// A row per tile: key lamp (direction, power); fill lamp; sky (direction, ambient power);
// finish (gloss, sharpness, metal, share of the mesh's own colour); paint (colour, crevice darkness); surroundings.
uniform sampler2D looks;

out vec4 colour;

// How far neighbours rise above the tangent plane: a cheap stand-in for the shadow in a crevice.
float crevice(ivec3 own, vec3 point, vec3 normal) {
    float sum = 0.0, reach = 0.04 * float(tile_size.y);
    for (int i = 0; i < 6; i++) {
        float turn = 2.4 * float(i);
        ivec2 pixel = own.xy + ivec2(reach * (0.4 + 0.2 * float(i)) * vec2(cos(turn), sin(turn)));
        float depth = tile_texel(geometry, own.z, pixel).w;
        sum += sign(depth) * max(dot(normal, normalize(unproject(vec2(pixel), depth) - point + 1e-9)) - 0.1, 0.0);
    }
    return sum / 6.0;
}

void main() {
    ivec3 own = own_pixel();
    vec4 surface = tile_texel(geometry, own.z, own.xy), base = tile_texel(albedo, own.z, own.xy);
    vec4 sky = texelFetch(looks, ivec2(2, own.z), 0), finish = texelFetch(looks, ivec2(3, own.z), 0);
    vec4 paint = texelFetch(looks, ivec2(4, own.z), 0), room = texelFetch(looks, ivec2(5, own.z), 0);
    vec3 normal = surface.xyz, point = unproject(vec2(own.xy), max(surface.w, 1e-6));
    vec3 mirrored = reflect(normalize(point), normal), tone = mix(paint.rgb, base.rgb, finish.w);
    tone *= tone;

    float diffuse = sky.w * (1.0 + 0.5 * dot(normal, sky.xyz)), highlight = 0.0;
    for (int i = 0; i < 2; i++) {
        vec4 lamp = texelFetch(looks, ivec2(i, own.z), 0);
        diffuse += lamp.w * max(dot(normal, lamp.xyz), 0.0);
        highlight += lamp.w * exp(finish.y * (dot(mirrored, lamp.xyz) - 1.0));
    }
    // Metal mirrors a room of bright and dark bands.
    float band = 0.55 + 0.45 * sin(dot(mirrored, room.xyz) + room.w + 2.0 * dot(mirrored, sky.xyz));
    vec3 light = mix(tone * diffuse + finish.x * highlight, tone * (1.3 * band * band + 2.0 * highlight), finish.z);
    light *= max(1.0 - paint.w * crevice(own, point, normal), 0.1);
    colour = vec4(sqrt(clamp(light, 0.0, 1.0)), 1.0) * base.a;
}
