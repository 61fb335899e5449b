"""Random scenes and augmentation."""
