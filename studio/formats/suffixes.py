"""The file name endings that each reader takes, in lower case. Importing this loads no library."""

MESH_SUFFIXES = (".ply", ".obj", ".stl", ".glb", ".gltf", ".off", ".dae", ".3mf", ".step", ".stp")
HEIC_SUFFIXES = (".heic", ".heif")
PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".bmp", *HEIC_SUFFIXES)
VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg")
TEXT_CLOUD_SUFFIXES = (".xyz", ".txt", ".csv", ".pts", ".asc")
CLOUD_SUFFIXES = (".ply", ".pcd", ".las", ".laz", ".e57", *TEXT_CLOUD_SUFFIXES)
PLAN_SUFFIXES = (".pdf", ".dxf", *PHOTO_SUFFIXES)
COVERAGE_SUFFIXES = (".csv", ".npz", ".glb", ".gltf")
CAMERA_LIST_SUFFIXES = (".json", ".csv", ".tsv", ".txt")
CAMERA_SUFFIXES = (".json", ".yaml", ".yml", ".xml")
DICTIONARY_SUFFIXES = CAMERA_SUFFIXES
ALL_CAMERA_SUFFIXES = (*CAMERA_SUFFIXES, ".txt", ".gltf", ".glb")
"""With those that more often mean something else."""
