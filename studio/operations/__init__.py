"""One function per user verb: the Python API, and all that a front end calls."""
