// What every image cue shares. A cue gives the cost of each cell as a quadratic in the image motion of one rendered
// point; this turns it into normal equations for the pose.
//
// The parameters are a rotation vector about the pivot and a translation, both in the camera's frame.
// Sums 0 to 20 are the Hessian's upper triangle by rows, 21 to 26 the gradient, 27 the cost; s7 is the cue's own.
#include "surfaces.glsl"
#include "view.glsl"
#include "sums.glsl"

uniform sampler2D motions;  // a row per tile: three rows of [R | t] from the rendered pose to the tried one, the pivot

vec4 motion_x, motion_y, motion_z;
vec3 pivot;

void begin_tile(int tile) {
    motion_x = texelFetch(motions, ivec2(0, tile), 0);
    motion_y = texelFetch(motions, ivec2(1, tile), 0);
    motion_z = texelFetch(motions, ivec2(2, tile), 0);
    pivot = texelFetch(motions, ivec2(3, tile), 0).xyz;
}

vec3 moved(vec3 point) {
    vec4 p = vec4(point, 1.0);
    return vec3(dot(motion_x, p), dot(motion_y, p), max(dot(motion_z, p), 1e-6));
}

// `gradient` and `hessian` (xx, xy, yy) are with respect to the pixel of `point`, which is already moved.
void add_quadratic(vec3 point, float cost, vec2 gradient, vec3 hessian) {
    vec3 ut = intrinsics.x / point.z * vec3(1.0, 0.0, -point.x / point.z);
    vec3 vt = intrinsics.y / point.z * vec3(0.0, 1.0, -point.y / point.z);
    vec3 ur = cross(point - pivot, ut), vr = cross(point - pivot, vt);
    vec3 ar = hessian.x * ur + hessian.y * vr, at = hessian.x * ut + hessian.y * vt;
    vec3 br = hessian.y * ur + hessian.z * vr, bt = hessian.y * ut + hessian.z * vt;
    vec3 rr0 = ur.x * ar + vr.x * br, rt0 = ur.x * at + vr.x * bt;
    vec3 rr1 = ur.y * ar + vr.y * br, rt1 = ur.y * at + vr.y * bt;
    vec3 rr2 = ur.z * ar + vr.z * br, rt2 = ur.z * at + vr.z * bt;
    vec3 tt0 = ut.x * at, tt1 = vt.y * bt, tt2 = ut.z * at + vt.z * bt;
    vec3 gr = gradient.x * ur + gradient.y * vr, gt = gradient.x * ut + gradient.y * vt;
    s0 += vec4(rr0, rt0.x);
    s1 += vec4(rt0.yz, rr1.yz);
    s2 += vec4(rt1, rr2.z);
    s3 += vec4(rt2, tt0.x);
    s4 += vec4(tt0.yz, tt1.yz);
    s5 += vec4(tt2.z, gr);
    s6 += vec4(gt, cost);
}

// A residual along `direction` whose cost has the slope `weight * residual`.
void add_residual(vec3 point, float cost, vec2 direction, float residual, float weight) {
    add_quadratic(point, cost, weight * residual * direction, weight * direction.xxy * direction.xyy);
}
