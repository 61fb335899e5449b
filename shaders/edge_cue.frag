// The edge cue: the distance from each piece of contour to the image edge found for it, with Geman-McClure's cost.
#include "cue.glsl"
#include "cells.glsl"

uniform sampler2D pieces, edges;
uniform float tolerance;  // in pixels

void add_cell(int tile, ivec2 cell) {
    vec4 piece = texelFetch(pieces, cell_texel(tile, cell), 0), edge = texelFetch(edges, cell_texel(tile, cell), 0);
    vec3 point = moved(piece.xyz);
    float residual = dot(edge.xy, project(point)) - edge.z, trust = piece.w * edge.w;
    float soft = 1.0 / (1.0 + residual * residual / (tolerance * tolerance));
    add_residual(point, 0.5 * trust * residual * residual * soft, edge.xy, residual, trust * soft * soft);
    // Length of contour: on an edge.
    s7.x += trust * soft;
}

void main() {
    sum_cells(tile_size / CELL);
}
