// The mesh's colour under the light that was fitted to the photo.
uniform sampler2D lights;  // a row per tile: the coefficients of (1, normal), then the light's tint

vec4 light;
vec3 tint;

void begin_light(int tile) {
    light = texelFetch(lights, ivec2(0, tile), 0);
    tint = texelFetch(lights, ivec2(1, tile), 0).rgb;
}

// Colour and coverage at a pixel (x, y) of tile z.
vec4 lit(ivec3 at) {
    vec4 surface = tile_texel(albedo, at.z, at.xy);
    float shading = max(light.x + dot(light.yzw, tile_texel(geometry, at.z, at.xy).xyz), 0.0);
    return vec4(surface.rgb * tint * shading, surface.a);
}
