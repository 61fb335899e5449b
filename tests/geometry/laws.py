"""How laws are tested: with the same examples on every run, and none kept on disk."""

from hypothesis import settings

repeatable = settings(derandomize=True, database=None, deadline=None, max_examples=40)
