"""Pose Studio."""
