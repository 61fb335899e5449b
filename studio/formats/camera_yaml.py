"""Writing OpenCV's YAML, and ROS's camera_info with a launch file for its static transform."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from scipy.spatial.transform import Rotation

from studio.formats.rig import INTERVAL_CONVENTIONS, OPENCV_CONVENTIONS, Rig, one_line, opencv_terms
from studio.runtime.files import together, write_text

OPTICAL_FRAME = "camera_optical_frame"


def write_opencv(path: Path, rig: Rig) -> list[Path]:
    camera = rig.camera
    model, terms = opencv_terms(camera)
    lens = {
        "status": rig.status,
        "conventions": f"{OPENCV_CONVENTIONS} {INTERVAL_CONVENTIONS}",
        "image_width": camera.width,
        "image_height": camera.height,
        "camera_matrix": camera.matrix.tolist(),
        "distortion_model": model,
        "fisheye_model": camera.fisheye,
        "distortion_coefficients": [terms],
        **{f"{name}_interval": [interval] for name, interval in rig.intervals.items()},
    }
    lines = ["%YAML:1.0", "---", *_opencv_lines(lens, "")]
    if rig.views:
        lines.append("views:")
    for view in rig.views:
        pose = view.camera_from_frame
        vectors = {"rvec": Rotation.from_matrix(pose.rotation).as_rotvec(), "tvec": pose.translation}
        columns = {name: vector[:, None].tolist() for name, vector in vectors.items()}
        doubts = {"position_interval": list(view.position_interval), "orientation_within": view.orientation_within}
        known = {name: doubt for name, doubt in doubts.items() if doubt}
        lines += ["   -", *_opencv_lines(rig.described(view) | columns | known, " " * 6)]
    write_text(path, "\n".join(lines))
    return [path]


@together()
def write_ros(path: Path, rig: Rig) -> list[Path]:
    """The launch file is written even with no pose in it, so that an earlier one does not stay beside a new camera."""
    camera = rig.camera
    model, terms = opencv_terms(camera)
    matrices = {
        "camera_matrix": camera.matrix,
        "distortion_coefficients": np.array([terms]),
        "rectification_matrix": np.eye(3),
        "projection_matrix": camera.matrix @ np.eye(3, 4),
    }
    info: dict[str, Any] = {"status": rig.status, "image_width": int(camera.width), "image_height": int(camera.height)}
    info |= {"camera_name": "camera", "distortion_model": model}
    for name, matrix in matrices.items():
        info[name] = {"rows": len(matrix), "cols": matrix.shape[1], "data": matrix.ravel().tolist()}
    launch = path.with_suffix(".launch.xml")
    heading = (
        "# In pixels; the centre of the top-left pixel is (0, 0). As ROS defines it, projection_matrix holds no pose:\n"
        f"# that is in {one_line(launch.name)}.\n"
    )
    write_text(path, heading + yaml.safe_dump(info, sort_keys=False, default_flow_style=None, width=120).rstrip())
    write_text(launch, _launch(rig))
    return [path, launch]


def _launch(rig: Rig) -> str:
    views, notes = rig.scene(unscaled=False)
    nodes = []
    if views:
        view, parent = views[0], "world" if views[0].target is None else "object"
        pose = view.camera_from_frame.inverse()
        values = [*pose.translation.tolist(), *Rotation.from_matrix(pose.rotation).as_quat().tolist()]
        names = ("x", "y", "z", "qx", "qy", "qz", "qw")
        arguments = " ".join(f"--{name} {value:.12f}" for name, value in zip(names, values, strict=True))
        nodes.append(
            '  <node pkg="tf2_ros" exec="static_transform_publisher" name="camera_pose"\n'
            f'        args="{arguments} --frame-id {parent} --child-frame-id {OPTICAL_FRAME}"/>'
        )
        notes += [
            f"The pose of {OPTICAL_FRAME} (x right, y down, z forward) in {parent}, when {view.photo} was taken.",
            f"Its inverse, [R|t], takes points to the camera: {view.camera_from_frame.matrix[:3].tolist()}",
            f"P = K [R|t]: {rig.projection(view).tolist()}",
        ]
    # An XML comment cannot hold two hyphens in a row.
    comments = [f"  <!-- {re.sub('-(?=-)', '- ', one_line(note))} -->" for note in (rig.status, *notes)]
    return "\n".join(["<launch>", *comments, *nodes, "</launch>"])


def _opencv_lines(entries: dict[str, Any], indent: str) -> list[str]:
    """cv2.FileStorage would escape an apostrophe in a way that no other YAML reader takes."""
    lines = []
    for name, value in entries.items():
        if isinstance(value, list):
            data = ", ".join(f"{number:.16e}" for row in value for number in row)
            body = (f"rows: {len(value)}", f"cols: {len(value[0])}", "dt: d", f"data: [ {data} ]")
            lines += [f"{name}: !!opencv-matrix", *(f"   {line}" for line in body)]
        elif isinstance(value, float):
            lines.append(f"{name}: {value:.16e}")
        else:
            text = json.dumps(one_line(value), ensure_ascii=False) if isinstance(value, str) else int(value)
            lines.append(f"{name}: {text}")
    return [indent + line for line in lines]
