"""The parts of features.py, some of which the other benchmarks share."""
