"""Objects that the photo's border cuts."""

from studio.pose.borders import doubted_if_cut, share_outside

__all__ = ["doubted_if_cut", "share_outside"]
