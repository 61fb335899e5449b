"""Intrinsics from photos of known things, with their uncertainty."""
