"""The window's cases, by workspace. Each takes a `User` and a `Case`."""
