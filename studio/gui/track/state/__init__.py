"""The state of the footage, with no Qt."""
