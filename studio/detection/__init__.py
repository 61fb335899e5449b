"""Finding objects in a whole photo, with no prompt."""
