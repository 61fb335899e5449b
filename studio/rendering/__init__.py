"""Offscreen OpenGL."""
