"""The panels and dialogs of the Calibrate workspace."""
