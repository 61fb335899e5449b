"""The panels of the Venue workspace."""
