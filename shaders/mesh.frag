// Writes the two layers that surfaces.glsl reads.
uniform sampler2D picture;

in vec4 v_geometry;
in vec3 v_colour;
in vec2 v_uv;
layout(location = 0) out vec4 geometry;
layout(location = 1) out vec4 albedo;

void main() {
    // Both sides may be drawn, as scans have holes and flipped faces. With y down, a face's outside is GL's back.
    vec3 normal = v_geometry.xyz * inversesqrt(dot(v_geometry.xyz, v_geometry.xyz) + 1e-12);
    geometry = vec4(gl_FrontFacing ? -normal : normal, v_geometry.w);
    albedo = vec4(v_colour, 1.0);
#ifdef TEXTURED
    // The bias keeps a slanted texture sharp; whoever compares it with a photo blurs both.
    albedo.rgb *= texture(picture, v_uv, -0.5).rgb;
#endif
}
