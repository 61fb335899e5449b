// Leaves out all that lies above the cut.
uniform float cut;
varying vec4 colour_and_height;

void main() {
    if (colour_and_height.w > cut) discard;
    gl_FragColor = vec4(colour_and_height.rgb, 1.0);
}
