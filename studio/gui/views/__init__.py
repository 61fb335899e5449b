"""The panels. Each has a `refresh` that brings it in line with the state."""
