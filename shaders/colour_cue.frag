// The colour cue: the mean squared error between the photo and the lit mesh, patch by patch.
//
// Each patch has its own offset and, within reason, its own contrast, which absorb shadows and a poor light fit. Its
// cost is the logarithm of the error left, so a patch that fits badly (a highlight, a colour that the mesh lacks, an
// occluder) counts for little.
#include "cue.glsl"

uniform sampler2D expected, along_x, along_y;
uniform int patch_size;
uniform float noise;  // the squared error of a patch that fits

const float STIFFNESS = 0.15;  // how much a contrast other than the expected one costs

void add_cell(int tile, ivec2 cell) {
    ivec2 corner = cell * patch_size, top = ivec2(0, tile * tile_size.y);
    // The whole patch moves with the mean of four of its points.
    vec4 anchor = vec4(0.0);
    for (int i = 0; i < 4; i++) {
        ivec2 pixel = corner + (ivec2(i & 1, i >> 1) * 2 + 1) * patch_size / 4;
        float weight = texelFetch(expected, pixel + top, 0).a;
        anchor += weight * vec4(unproject(vec2(pixel), texelFetch(along_x, pixel + top, 0).a), 1.0);
    }
    vec3 rendered = anchor.w > 0.0 ? anchor.xyz / anchor.w : vec3(0.0, 0.0, 1.0), point = moved(rendered);
    vec2 flow = project(point) - project(rendered);

    // Moments of p (expected, moved to first order), q (photo) and p's derivatives x and y.
    float n = 0.0, pp = 0.0, pq = 0.0, qq = 0.0;
    vec3 p1 = vec3(0.0), q1 = p1, x1 = p1, y1 = p1, tensor = p1;
    vec2 dp = vec2(0.0), dq = dp;
    for (int row = 0; row < (anchor.w > 0.0 ? patch_size : 0); row++)
        for (int column = 0; column < patch_size; column++) {
            ivec2 pixel = corner + ivec2(column, row);
            vec4 model = texelFetch(expected, pixel + top, 0);
            vec3 x = texelFetch(along_x, pixel + top, 0).rgb, y = texelFetch(along_y, pixel + top, 0).rgb;
            vec3 p = model.rgb - flow.x * x - flow.y * y, q = texelFetch(photo, pixel, 0).rgb;
            float w = model.a;
            n += w;
            p1 += w * p; q1 += w * q; x1 += w * x; y1 += w * y;
            pp += w * dot(p, p); pq += w * dot(p, q); qq += w * dot(q, q);
            tensor += w * vec3(dot(x, x), dot(x, y), dot(y, y));
            dp += w * vec2(dot(x, p), dot(y, p));
            dq += w * vec2(dot(x, q), dot(y, q));
        }
    float squared_error = pp - 2.0 * pq + qq, share = 1.0 / max(n, 1e-3);
    pp = max(pp - share * dot(p1, p1), 0.0);
    qq = max(qq - share * dot(q1, q1), 0.0);
    pq -= share * dot(p1, q1);
    tensor -= share * vec3(dot(x1, x1), dot(x1, y1), dot(y1, y1));
    dp -= share * vec2(dot(x1, p1), dot(y1, p1));
    dq -= share * vec2(dot(x1, q1), dot(y1, q1));

    // On a plain face these moments are all rounding, which without a floor would give a huge gain and gradient.
    float rounding = 2e-6 * n + 1e-7;
    float spread = (1.0 + STIFFNESS) * pp + rounding;
    float gain = max(pq + STIFFNESS * pp + rounding, 0.0) / spread;
    float left = max(qq - 2.0 * gain * pq + gain * gain * pp + STIFFNESS * (gain - 1.0) * (gain - 1.0) * pp, 0.0);
    float error = noise + share * left, unexplained = noise + share * qq;
    tensor -= dp.xxy * dp.xyy / spread;
    float cost = 0.5 * n * log(error / noise);
    add_quadratic(point, cost, gain * (dq - gain * dp) / error, gain * gain * tensor / error);
    // Pixels; their squared error; what there is to explain in the photo, and in the mesh.
    s7 += vec4(n, squared_error, 0.5 * n * log(unexplained / noise), 0.5 * n * log(1.0 + share * pp / noise));
}

void main() {
    sum_cells((tile_size + patch_size - 1) / patch_size);
}
