"""The optimiser and its cues."""
