"""The document, its edits, undo and the store."""
