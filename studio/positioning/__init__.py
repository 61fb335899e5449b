"""From a phone's photo to its place in a venue."""
