"""Jobs, progress, errors and asset lookup."""
