"""All of the studio's GLSL."""
