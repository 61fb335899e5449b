"""The pose of a known mesh in one photo."""
