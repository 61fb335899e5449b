"""Poses, cameras, meshes and voxel grids."""
