// Each pixel's mean brightness on a print of square cells, times its coverage, and that coverage.
uniform sampler2D prints;  // One below the other.
in vec4 here;
in vec4 within;
out vec4 result;

void main() {
    vec2 footprint = clamp(fwidth(here.xy) * 0.8, 1e-4, 1.0), edge = round(here.xy);
    vec2 inside = clamp((1.0 - abs(within.xy)) / (fwidth(within.xy) + 1e-6), 0.0, 1.0);
    if (max(abs(within.z), abs(within.w)) > 1.0) discard;
    vec2 size = vec2(textureSize(prints, 0));
    vec2 texel = edge + clamp((here.xy - edge) / footprint, -0.5, 0.5) + vec2(0.0, round(here.z) * size.x);
    // Pictures keep y pointing down, so OpenGL takes the blank back for the front.
    float shade = gl_FrontFacing ? 0.8 : texture(prints, texel / size).r;
    float coverage = inside.x * inside.y;
    result = vec4(shade * here.w * coverage, coverage, 0.0, 1.0);
}
