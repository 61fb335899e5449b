// The second stage of a reduction: row `tile` of the target gets that tile's 32 sums.
uniform sampler2D sums0, sums1, sums2, sums3, sums4, sums5, sums6, sums7;

out vec4 total;

void main() {
    ivec2 fragment = ivec2(gl_FragCoord.xy);
    int layer = fragment.x;
    total = vec4(0.0);
    for (int lane = 0; lane < 32; lane++) {
        ivec2 at = ivec2(lane & 7, fragment.y * 4 + (lane >> 3));
        total += layer == 0 ? texelFetch(sums0, at, 0) : layer == 1 ? texelFetch(sums1, at, 0)
               : layer == 2 ? texelFetch(sums2, at, 0) : layer == 3 ? texelFetch(sums3, at, 0)
               : layer == 4 ? texelFetch(sums4, at, 0) : layer == 5 ? texelFetch(sums5, at, 0)
               : layer == 6 ? texelFetch(sums6, at, 0) : texelFetch(sums7, at, 0);
    }
}
