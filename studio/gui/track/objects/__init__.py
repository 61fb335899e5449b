"""Objects with no mesh: scanned into maps, then recognised and tracked."""
