"""Objects that have no mesh: a map from a film of one, and its recognition and tracking."""
