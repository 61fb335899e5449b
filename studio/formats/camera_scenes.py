"""Cameras that look down −z with y up: nerfstudio's transforms.json, and glTF."""

import base64
import json
import math
import struct
from pathlib import Path
from typing import Any

import numpy as np

from studio.formats.rig import CORNER_ORIGIN, NOT_CALIBRATED, OPENCV_CONVENTIONS, Placed, Rig, camera_fields
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.runtime.errors import StudioError
from studio.runtime.files import replacing, write_text

CAMERA_FROM_OPENGL = Pose.from_rotation(np.diag([1.0, -1, -1]))
Y_UP_FROM_Z_UP = Pose.from_rotation(np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]]))
GLB_HEADER = struct.Struct("<4sIII4s")
"""The magic, the version and the file's length, then the first chunk's length and kind."""
NEAREST, FARTHEST = 0.01, 10_000.0


def write_transforms(path: Path, rig: Rig) -> list[Path]:
    camera = rig.camera
    terms = dict(zip(camera.term_names[:5], camera.terms.tolist(), strict=False))
    # nerfstudio's k4 is another term than OpenCV's.
    if camera.terms[5:].any():
        raise StudioError(f"Cannot write {path}: transforms.json has no place for k4 to k6. Choose another format.")
    views, notes = rig.scene()
    content = {
        "status": rig.status,
        "conventions": "transform_matrix takes points from the camera (x right, y up, looking down -z) to the frame. "
        "The centre of the top-left pixel is (0.5, 0.5). Under opencv: " + OPENCV_CONVENTIONS,
        "notes": notes,
        "camera_model": "OPENCV_FISHEYE" if camera.fisheye else "OPENCV",
        "is_fisheye": camera.fisheye,
        "fl_x": camera.fx,
        "fl_y": camera.fy,
        "cx": camera.cx + CORNER_ORIGIN,
        "cy": camera.cy + CORNER_ORIGIN,
        "w": camera.width,
        "h": camera.height,
        **terms,
        "frames": [
            {"file_path": view.photo, "transform_matrix": _stand(view).matrix.tolist(), "opencv": rig.described(view)}
            for view in views
        ],
    }
    write_text(path, json.dumps(content, indent=2, default=float))
    return [path]


def write_gltf_camera(path: Path, rig: Rig) -> list[Path]:
    """A node's name says what is doubtful about it, since that is what a 3D program shows."""
    if path.is_file():
        try:
            gltf_camera(path)
        except (StudioError, ValueError, struct.error):
            raise StudioError(f"{path} exists and is not an exported camera. Choose another name.") from None
    camera = rig.camera
    views, notes = rig.scene(ambiguous=True)
    mark = f"{NOT_CALIBRATED} " if rig.status.startswith(NOT_CALIBRATED) else ""
    extras = camera_fields(camera) | {
        "status": rig.status,
        "shift_x": ((camera.width - 1) / 2 - camera.cx) / camera.fx * camera.fy / camera.height,
        "shift_y": (camera.cy - (camera.height - 1) / 2) / camera.height,
        "conventions": "glTF has no principal point or distortion. shift_x and shift_y are Blender's, for a vertical "
        "sensor fit. Nodes are y up: the frame's (x, y, z) is (x, z, -y) here. In extras: " + OPENCV_CONVENTIONS,
        "notes": " ".join(notes),
    }
    nodes = [
        {
            "name": mark + "(ambiguous) " * view.ambiguous + "(in board squares) " * (not view.scaled) + view.photo,
            "camera": 0,
            "matrix": (Y_UP_FROM_Z_UP @ _stand(view)).matrix.ravel("F").tolist(),
            "extras": rig.described(view),
        }
        for view in views
    ] or [{"name": f"{mark}(no pose) camera", "camera": 0}]
    content = {
        "scene": 0,
        "scenes": [{"nodes": list(range(len(nodes)))}],
        "nodes": nodes,
        "cameras": [{"name": f"{mark}camera", **gltf_lens(camera), "extras": extras}],
    }
    write_gltf(path, content)
    return [path]


def gltf_lens(camera: Camera) -> dict[str, Any]:
    """The glTF camera with the same focal length and picture size."""
    perspective = {
        "yfov": 2 * math.atan(camera.height / 2 / camera.fy),
        "aspectRatio": camera.width / camera.fx / (camera.height / camera.fy),
        "znear": NEAREST,
        "zfar": FARTHEST,
    }
    return {"type": "perspective", "perspective": perspective}


def write_gltf(path: Path, content: dict[str, Any], buffer: bytes = b"") -> None:
    """As one file, GLB or text by the suffix. The buffer's length is a multiple of four."""
    binary = path.suffix.lower() == ".glb"
    content = {"asset": {"version": "2.0", "generator": "Pose Studio"}, **content}
    if buffer:
        inline = {} if binary else {"uri": "data:application/octet-stream;base64," + base64.b64encode(buffer).decode()}
        content["buffers"] = [{"byteLength": len(buffer), **inline}]
    data = json.dumps(content, indent=2, default=float).encode() + b"\n"
    if binary:
        data += b" " * (-len(data) % 4)
        chunk = struct.pack("<I4s", len(buffer), b"BIN") + buffer if buffer else b""
        data = GLB_HEADER.pack(b"glTF", 2, GLB_HEADER.size + len(data) + len(chunk), len(data), b"JSON") + data + chunk
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def gltf_content(path: Path) -> Any:
    """The JSON of a glTF or GLB file."""
    with path.open("rb") as file:
        length = GLB_HEADER.unpack(file.read(GLB_HEADER.size))[3] if path.suffix.lower() == ".glb" else -1
        return json.loads(file.read(length))


def gltf_camera(path: Path) -> dict[str, Any]:
    """The fields of a camera.json, from a file that `write_gltf_camera` wrote."""
    match gltf_content(path):
        case {"cameras": [{"extras": {"fx": _} as extras}, *_]}:
            return dict(extras)
    raise StudioError("it has no camera with intrinsics in pixels, as Pose Studio exports them")


def _stand(view: Placed) -> Pose:
    """`frame_from_camera`, for a camera with OpenGL's axes."""
    return view.camera_from_frame.inverse() @ CAMERA_FROM_OPENGL
