"""The state and logic of the Calibrate workspace, with no Qt."""
