"""The file name endings that each reader takes, in lower case. Importing this loads no library."""

MESH_SUFFIXES = (".ply", ".obj", ".stl", ".glb", ".gltf", ".off", ".dae", ".3mf", ".step", ".stp")
HEIC_SUFFIXES = (".heic", ".heif")
PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".bmp", *HEIC_SUFFIXES)
CAMERA_SUFFIXES = (".json", ".yaml", ".yml", ".xml")
