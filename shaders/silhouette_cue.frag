// The silhouette cue. To first order 1 - Dice is the mask's distance integrated along the rendered contour, over the
// two areas. That distance is the residual; its cost levels off where the contour is too far out to be unoccluded.
#include "cue.glsl"
#include "cells.glsl"

uniform sampler2D pieces, edges;
uniform float tolerance;  // in pixels

void add_cell(int tile, ivec2 cell) {
    vec4 piece = texelFetch(pieces, cell_texel(tile, cell), 0);
    vec2 normal = texelFetch(edges, cell_texel(tile, cell), 0).xy;
    vec3 point = moved(piece.xyz);
    vec4 rendered = view_at(mask, project(piece.xyz)), field = view_at(mask, project(point));
    // A border of the mask that runs another way than the contour is an occluder's.
    float parallel = smoothstep(0.3, 0.85, dot(normal, rendered.yz));
    float inside = step(rendered.x, 0.0);
    float trust = piece.w * max(parallel, 0.3 * inside);
    // Mask that the mesh leaves bare always pulls (Cauchy); contour beyond the mask lets go (Geman-McClure).
    float scale2 = tolerance * tolerance, ratio = field.x * field.x / scale2, soft = 1.0 / (1.0 + ratio);
    float cost = 0.5 * scale2 * (field.x < 0.0 ? log(1.0 + ratio) : ratio * soft);
    add_residual(point, trust * cost, field.yz, field.x, trust * (field.x < 0.0 ? soft : soft * soft));
    // Length of contour: all; on the mask's border.
    s7 += piece.w * vec4(1.0, parallel * exp(-0.5 * ratio), 0.0, 0.0);
}

void main() {
    sum_cells(tile_size / CELL);
}
