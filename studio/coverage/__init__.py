"""Venues as voxels, and what cameras see of them."""
