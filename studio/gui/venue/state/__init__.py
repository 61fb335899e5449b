"""The state of the Venue workspace, with no Qt."""
