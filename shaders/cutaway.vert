// For the window's 3D view of a venue. vispy adds the version, and fills in the transform.
attribute vec3 position;
attribute vec3 colour;
uniform float point_size;
varying vec4 colour_and_height;

void main() {
    gl_Position = $transform(vec4(position, 1.0));
    gl_PointSize = point_size;
    colour_and_height = vec4(colour, position.z);
}
