// A reduction. Each tile has 8 x 4 fragments, and each fragment adds its share of the tile's cells
// to 32 numbers. Reading those back costs less than a second pass to add them up.
const ivec2 LANES = ivec2(8, 4);

uniform float factor;  // the weight of these sums among those of other shaders

layout(location = 0) out vec4 sums_out[8];
vec4 s0, s1, s2, s3, s4, s5, s6, s7;

void begin_tile(int tile);
void add_cell(int tile, ivec2 cell);

void sum_cells(ivec2 cells) {
    ivec2 fragment = ivec2(gl_FragCoord.xy);
    int tile = fragment.y / LANES.y;
    s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = vec4(0.0);
    begin_tile(tile);
    for (int y = fragment.y % LANES.y; y < cells.y; y += LANES.y)
        for (int x = fragment.x; x < cells.x; x += LANES.x)
            add_cell(tile, ivec2(x, y));
    sums_out[0] = factor * s0; sums_out[1] = factor * s1; sums_out[2] = factor * s2; sums_out[3] = factor * s3;
    sums_out[4] = factor * s4; sums_out[5] = factor * s5; sums_out[6] = factor * s6; sums_out[7] = factor * s7;
}
