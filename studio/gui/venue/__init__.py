"""The Venue workspace."""
