"""The trainer, shared network parts and pretrained models."""
