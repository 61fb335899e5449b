// Contours are sampled once in each cell of CELL x CELL pixels.
const int CELL = 4;

ivec2 cell_texel(int tile, ivec2 cell) {
    return cell + ivec2(0, tile * (tile_size.y / CELL));
}
