"""The Venue workspace's dialogs. Each takes plain values and, once accepted, has one as its `value`."""
