"""One label carried to other photos: through a static scene, or along a video."""
