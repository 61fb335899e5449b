"""Markers in the Track workspace."""
