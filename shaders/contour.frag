// One fragment per cell: the piece of rendered contour in it, and the image edge that this piece most likely is.
#include "surfaces.glsl"
#include "view.glsl"
#include "cells.glsl"

uniform int reach;    // how far to look for an image edge, in pixels; 0 for not at all
uniform float stride; // pixels between samples on the search line

layout(location = 0) out vec4 piece;  // its middle in the camera's frame, its length in pixels
layout(location = 1) out vec4 edge;   // its outward normal; the image edge's position along that normal, and weight

const float FAINT = 0.03;  // an edge of this contrast counts half

float window(int offset) {
    return offset < 0 || offset > 3 ? 0.25 : offset == 0 || offset == 3 ? 0.75 : 1.0;
}

vec3 across(vec2 pixel, vec2 tangent) {
    return 0.5 * (view_at(photo, pixel + tangent).rgb + view_at(photo, pixel - tangent).rgb);
}

// The offset from `middle` and the weight of the strongest near edge.
vec2 find_edge(vec2 middle, vec2 normal, int steps) {
    vec2 tangent = vec2(-normal.y, normal.x), step = normal * stride;
    vec3 c0 = vec3(0.0), c1 = c0, c2 = c0, c3 = c0;
    float best = 0.0, all = 1e-9, offset = 0.0, contrast = 0.0;
    for (int i = -steps; i < steps + 1 && steps > 0; i++) {
        vec3 c4 = across(middle + float(i) * step, tangent);
        // Light adds linearly across a blurred edge, so that is where its middle is found.
        float before = distance(c0 * c0, c2 * c2), here = distance(c1 * c1, c3 * c3), after = distance(c2 * c2, c4 * c4);
        if (i >= 4 - steps && here > before && here >= after) {
            float at = float(i - 2) + 0.5 * (after - before) / (2.0 * here - before - after);
            float strength = distance(c1, c3);
            float score = strength / (strength + 3.0 * FAINT) * exp(-2.0 * at * at / float(reach * reach));
            all += score;
            if (score > best) {
                best = score;
                offset = at * stride;
                contrast = strength;
            }
        }
        c0 = c1; c1 = c2; c2 = c3; c3 = c4;
    }
    return vec2(offset, best / all * contrast * contrast / (contrast * contrast + FAINT * FAINT));
}

void main() {
    ivec2 fragment = ivec2(gl_FragCoord.xy);
    int rows = tile_size.y / CELL, tile = fragment.y / rows;
    ivec2 corner = ivec2(fragment.x, fragment.y % rows) * CELL;

    // The contour passes between each covered pixel and its bare neighbour. The mean of these crossings lies on it
    // to a fraction of a pixel, and their summed directions are its normal times its length. The windows overlap.
    vec2 outward = vec2(0.0);
    vec4 crossings = vec4(0.0);
    float row[CELL + 3];
    for (int x = -1; x <= CELL + 1; x++) row[x + 1] = tile_texel(geometry, tile, corner + ivec2(x, -1)).w;
    for (int y = -1; y <= CELL; y++) {
        for (int x = -1; x <= CELL; x++) {
            float depth = row[x + 1];
            vec2 next = vec2(row[x + 2], tile_texel(geometry, tile, corner + ivec2(x, y + 1)).w);
            vec2 leaves = (sign(depth) - sign(next)) * window(x) * window(y);
            outward += leaves;
            crossings += abs(leaves.x) * vec4(vec2(x, y) + vec2(0.5, 0.0), depth + next.x, 1.0)
                       + abs(leaves.y) * vec4(vec2(x, y) + vec2(0.0, 0.5), depth + next.y, 1.0);
            row[x + 1] = next.y;
        }
        row[CELL + 2] = tile_texel(geometry, tile, corner + ivec2(CELL + 1, y + 1)).w;
    }
    float span = length(outward);
    vec3 middle = crossings.w > 0.0 ? crossings.xyz / crossings.w + vec3(corner, 0.0) : vec3(0.0, 0.0, 1.0);
    vec2 normal = outward / max(span, 1e-6);
    // Round a corner or on both sides of a thin part, the mean is not on the contour.
    float straight = span * (abs(normal.x) + abs(normal.y)) / max(crossings.w, 1e-6);
    span *= smoothstep(0.6, 0.95, straight) * step(0.99, view_at(photo, middle.xy + 1.5 * normal).a);

    vec2 found = find_edge(middle.xy, normal, span > 0.0 && reach > 0 ? reach + 2 : 0);
    // An edge is the object's only if the mask comes close behind it; otherwise it belongs to an occluder.
    float gap = view_at(mask, middle.xy + found.x * normal).x / stride;
    piece = vec4(unproject(middle.xy, middle.z), span);
    edge = vec4(normal, dot(normal, middle.xy) + found.x, found.y * (1.0 - smoothstep(2.0, 5.0, gap)));
}
