"""COLMAP's text model, in which the centre of the top-left pixel is (0.5, 0.5)."""

from pathlib import Path
from typing import Any

from studio.formats.rig import CORNER_ORIGIN, Rig, one_line
from studio.geometry.camera import Camera
from studio.runtime.errors import StudioError
from studio.runtime.files import together, write_text

PARAMETERS = {
    "SIMPLE_PINHOLE": "f cx cy",
    "PINHOLE": "fx fy cx cy",
    "SIMPLE_RADIAL": "f cx cy k1",
    "RADIAL": "f cx cy k1 k2",
    "OPENCV": "fx fy cx cy k1 k2 p1 p2",
    "FULL_OPENCV": "fx fy cx cy k1 k2 p1 p2 k3 k4 k5 k6",
    "SIMPLE_FISHEYE": "f cx cy",
    "FISHEYE": "fx fy cx cy",
    "SIMPLE_RADIAL_FISHEYE": "f cx cy k1",
    "RADIAL_FISHEYE": "f cx cy k1 k2",
    "OPENCV_FISHEYE": "fx fy cx cy k1 k2 k3 k4",
}
PARTS = ("cameras", "images", "points3D", "rigs", "frames")
SIGNATURE = "# Written by Pose Studio."
STATUS = "# Status: "


def colmap_camera(camera: Camera) -> tuple[str, list[float]]:
    """The model's name and its parameters."""
    terms = camera.terms.tolist()
    standard = "FULL_OPENCV" if any(terms[4:]) else "OPENCV" if any(terms) else "PINHOLE"
    model = "OPENCV_FISHEYE" if camera.fisheye else standard
    values = [camera.fx, camera.fy, camera.cx + CORNER_ORIGIN, camera.cy + CORNER_ORIGIN, *terms]
    return model, [float(value) for value in values[: len(PARAMETERS[model].split())]]


def colmap_cameras(path: Path) -> list[dict[str, Any]]:
    """The cameras of a cameras.txt, as the fields of a camera.json."""
    lines = [line.strip() for line in path.read_text(encoding="utf-8-sig").splitlines()]
    status = next((line.removeprefix(STATUS) for line in lines if line.startswith(STATUS)), "")
    cameras = [_fields(line.split(), number) for number, line in enumerate(lines, 1) if line[:1] not in ("", "#")]
    if not cameras:
        raise StudioError("it lists no camera")
    return [camera | {"status": status} for camera in cameras]


@together()
def write_colmap(folder: Path, rig: Rig) -> list[Path]:
    from scipy.spatial.transform import Rotation

    for path in (folder / f"{part}{suffix}" for part in PARTS for suffix in (".txt", ".bin")):
        if path.is_file():
            with path.open("rb") as file:
                if file.readline(100).strip() != SIGNATURE.encode():
                    raise StudioError(f"{folder} holds another COLMAP model ({path.name}). Choose another folder.")
    model, values = colmap_camera(rig.camera)
    views, notes = rig.scene()
    cameras = [
        "# In pixels; the centre of the top-left pixel is (0.5, 0.5).",
        f"# CAMERA_ID MODEL WIDTH HEIGHT {PARAMETERS[model]}",
        " ".join(map(str, (1, model, rig.camera.width, rig.camera.height, *values))),
    ]
    images = [
        *(f"# {note}" for note in notes),
        "# Each pose is [R|t], from that frame to the camera's: x right, y down, z forward.",
        "# P = K [R|t] leaves out the distortion, and puts the centre of the top-left pixel at (0, 0).",
        *(f"# P of image {number}: {rig.projection(view).tolist()}" for number, view in enumerate(views, 1)),
        "# IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME, then an empty line of points",
    ]
    for number, view in enumerate(views, 1):
        pose = view.camera_from_frame
        turn = Rotation.from_matrix(pose.rotation).as_quat(scalar_first=True).tolist()
        name = one_line(view.photo).replace(" ", "_")
        if name != view.photo:
            images.append(f"# COLMAP ends a name at its first space: rename {one_line(view.photo)} to {name}.")
        images += [" ".join(map(str, (number, *turn, *pose.translation.tolist(), 1, name))), ""]
    files = {folder / "cameras.txt": cameras, folder / "images.txt": images, folder / "points3D.txt": []}
    for path, lines in files.items():
        write_text(path, "\n".join([SIGNATURE, STATUS + one_line(rig.status), *lines]))
    return list(files)


def _fields(words: list[str], line: int) -> dict[str, Any]:
    if len(words) < 5 or not words[1][0].isalpha():
        raise StudioError(f"line {line} is not a COLMAP camera: CAMERA_ID MODEL WIDTH HEIGHT PARAMS")
    _, model, width, height, *values = words
    if model not in PARAMETERS:
        raise StudioError(f"line {line} has the lens model '{model}'; only {', '.join(PARAMETERS)} are read")
    names = PARAMETERS[model].split()
    if len(values) != len(names):
        raise StudioError(f"line {line} has {len(values)} parameters, but {model} has {len(names)}")
    fields = dict(zip(names, values, strict=True))
    focal = dict.fromkeys(("fx", "fy"), fields.get("f"))
    return focal | fields | {"width": width, "height": height, "fisheye": "FISHEYE" in model, "cornerorigin": True}
