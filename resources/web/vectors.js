// Vectors are arrays.

export const plus = (a, b, times = 1) => a.map((value, axis) => value + times * b[axis]);
export const minus = (a, b) => plus(a, b, -1);
export const dot = (a, b) => a.reduce((sum, value, axis) => sum + value * b[axis], 0);
export const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];
export const unit = (a) => a.map((value) => value / Math.hypot(...a));
/** Of a 4×4 transform: its axes are columns 0 to 2, and its origin is column 3. */
export const column = (matrix, index) => matrix.slice(0, 3).map((row) => row[index]);
