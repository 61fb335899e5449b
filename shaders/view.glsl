// The photo and the mask, seen by the camera of the tiles.
uniform sampler2D photo;  // colour as the square root of linear light; a: 1 inside the photo's frame
uniform sampler2D mask;   // signed distance to the mask's border in pixels, positive outside; its gradient

vec4 view_at(sampler2D layer, vec2 pixel) {
    return textureLod(layer, (pixel + 0.5) / vec2(tile_size), 0.0);
}
