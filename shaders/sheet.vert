// Printed sheets whose vertices are already projected.
uniform vec2 size;
in vec3 position;  // In pixels, and a depth from -1 to 1.
in vec4 print;     // The column and row of the print's cell, the sheet's number, and the light.
in vec4 limits;    // The paper ends where |xy| reaches 1, and the sheet's part of the picture where |zw| does.
out vec4 here;
out vec4 within;

void main() {
    gl_Position = vec4(2.0 * (position.xy + 0.5) / size - 1.0, position.z, 1.0);
    here = print;
    within = limits;
}
