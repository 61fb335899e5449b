// A program of its own, because a software renderer pays for a texture even in a branch that is not taken.
#define TEXTURED
#include "mesh.frag"
