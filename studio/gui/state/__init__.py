"""What the window shows and does, as plain objects that know nothing of Qt."""
