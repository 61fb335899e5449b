"""Telling what a file holds: by its suffix, and by its content where a suffix has several meanings."""

import re
from pathlib import Path

from studio.formats import suffixes
from studio.formats.failures import reading
from studio.formats.sheet import find_header
from studio.runtime.errors import StudioError

HEAD_BYTES = 1 << 20
BY_SUFFIX = {
    suffix: kind
    for kind, group in (
        ("plan", suffixes.PLAN_SUFFIXES),
        ("photo", suffixes.PHOTO_SUFFIXES),
        ("video", suffixes.VIDEO_SUFFIXES),
        ("cloud", suffixes.CLOUD_SUFFIXES),
        ("mesh", suffixes.MESH_SUFFIXES),
        ("project", (".studio",)),
        ("map", (".map",)),
        ("network", (".safetensors",)),
    )
    for suffix in group
}
KNOWN_SUFFIXES = {*BY_SUFFIX, *suffixes.CAMERA_SUFFIXES, *suffixes.CAMERA_LIST_SUFFIXES}
BY_COLUMNS = {
    "results": ("scene_id", "im_id", "obj_id"),
    "camera list": ("x", "y", "pan", "tilt"),
    "point pairs": ("x", "y", "z", "u", "v"),
    "lines": ("line", "u", "v"),
}
BY_KEY = {b"nmarkers": "dictionary", b'"category_id"': "detections"}
BOP_SIGNS = "models/models_info.json", "*/*/scene_camera.json"
COLMAP_CAMERA = re.compile(r"^(# Camera list|\s*\d+ +[A-Z_]{3,} +\d+ +\d+ )", re.MULTILINE)


def kind_of(path: Path) -> str:
    """A value of the tables above, or "camera". The file may still be damaged."""
    with reading(path):
        if path.is_dir():
            if any(next(path.glob(pattern), None) for pattern in BOP_SIGNS):
                raise StudioError("it is a BOP dataset. 'studio import' makes a project of it")
            return "camera"
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
        suffix = path.suffix.lower()
        if not head:
            raise StudioError("it is empty")
        if head[8:9] == b"{" and b'"pose-studio object map"' in head[:4096]:
            return "map"
        if suffix == ".ply":
            from studio.formats.cloud_ply import has_faces

            return "mesh" if has_faces(path) else "cloud"
        if suffix in (".gltf", ".glb") and b'"fx"' in head and _is_exported_camera(path):
            return "camera"
        if suffix in suffixes.CAMERA_SUFFIXES:
            return _kind_of_values(head)
        if suffix in (".txt", ".csv", ".tsv"):
            return _kind_of_text(head.decode("utf-8-sig", "replace"))
        if suffix not in BY_SUFFIX:
            raise StudioError(
                f"Pose Studio reads no files that end in '{suffix}'. Save a mesh as GLB, or a photo as PNG or JPEG"
            )
        return BY_SUFFIX[suffix]


def _is_exported_camera(path: Path) -> bool:
    from studio.formats.camera_scenes import gltf_content

    return "meshes" not in gltf_content(path)


def _kind_of_values(head: bytes) -> str:
    if b'"venue_from_camera"' in head:
        return "camera list"
    return next((kind for key, kind in BY_KEY.items() if key in head), "camera")


def _kind_of_text(head: str) -> str:
    if COLMAP_CAMERA.search(head):
        return "camera"
    if head.startswith(("# Image list", "# 3D point list")):
        raise StudioError("it is part of a COLMAP model. Give its cameras.txt, or its folder")
    lines = head.splitlines()
    if find_header(lines, ("tx", "ty", "tz"), {}):
        raise StudioError("it is a table of poses, which Pose Studio writes but does not read")
    return next((kind for kind, columns in BY_COLUMNS.items() if find_header(lines, columns, {})), "cloud")
