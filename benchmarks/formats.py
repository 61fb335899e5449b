"""Checks every file of a folder against the folder's expected.json, through `studio inspect`.

python benchmarks/formats.py FOLDER [--only photos/]

expected.json leads from each file's path to what an independent reader found in it. Its lengths are in the file's own
unit, and its principal points are as the file stores them.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

import studio

KINDS = {"meshes": "mesh", "photos": "photo", "cameras": "camera", "pointclouds": "cloud"}
UNITS = {"inch": "in", "millimeter": "mm", 0.01: "cm", 1.0: "m"}
METRES = {"in": 0.0254, "mm": 0.001, "cm": 0.01, "m": 1.0, None: 1.0}
GREY_LEVELS = 3

Check = tuple[str, object, object, float]
"""A name, what was found, what was expected, and how far apart they may be."""


def mesh_checks(path: Path, found: dict, expected: dict) -> Iterator[Check]:
    unit = UNITS.get(expected.get("unit", expected.get("unit_m")), "m" if "nodes" in expected else None)
    bounds = np.array(expected.get("bounds_m") or np.multiply(expected["bounds"], METRES[unit]))
    yield "unit", found["unit"] == unit, True, 0
    yield "bounds", found["bounds"], bounds, 1e-4 * np.ptp(bounds, axis=0).max()
    if "triangles" in expected:
        yield "triangles", found["triangles"], expected["triangles"], 0
    if "texture" in expected or "images" in expected:
        yield "textured", found["textured"], bool(expected.get("texture") or expected.get("images")), 0


def photo_checks(path: Path, found: dict, expected: dict) -> Iterator[Check]:
    yield "size", found["size"], expected["upright_size"], 0
    yield "orientation", found["orientation"], expected["exif_orientation"] or 1, 0
    if focal := expected.get("fx_px_approx_from_35mm_diagonal"):
        yield "focal_px", found["focal_px"] or 0, focal, 0.001 * focal
    elif "focal_mm" not in expected:
        yield "focal_px", found["focal_px"] is None, True, 0
    grey = np.array(Image.fromarray(studio.load_photo(path).pixels).convert("L"))
    if "max_value" in expected:
        yield "white", grey.max(), 255, GREY_LEVELS
    else:
        means = [[part.mean() for part in np.array_split(half, 2, 1)] for half in np.array_split(grey, 2)]
        yield "quadrants", means, expected["upright_quadrant_mean_grey"], GREY_LEVELS


def camera_checks(path: Path, found: dict, expected: dict) -> Iterator[Check]:
    shift = 0.5 if "images" in expected or "frames" in expected else 0
    matrix = [[expected["fx"], 0, expected["cx"] - shift], [0, expected["fy"], expected["cy"] - shift], [0, 0, 1]]
    yield "K", found["K"], matrix, 1e-3
    yield "distortion", [*found["distortion"], *[0] * 8][:8], [*expected["dist"], *[0] * 8][:8], 1e-5
    yield "size", found["size"] == expected["image_size"], True, 0
    yield "fisheye", found["fisheye"], expected.get("model") == "equidistant", 0
    yield "cameras", found["cameras"], expected.get("cameras", 1), 0


def cloud_checks(path: Path, found: dict, expected: dict) -> Iterator[Check]:
    yield "points", found["points"], expected["points"], 0
    yield "bounds", found["bounds"], expected["bounds"], 1e-6 + 1e-6 * np.ptp(expected["bounds"], axis=0).max()
    if "colour" in expected:
        yield "coloured", found["coloured"], expected["colour"], 0


CHECKS = {"mesh": mesh_checks, "photo": photo_checks, "camera": camera_checks, "cloud": cloud_checks}


def faults(path: Path, kind: str, expected: dict) -> list[str]:
    command = [sys.executable, "-m", "studio", "inspect", str(path), "--json"]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if run.returncode:
        return [run.stderr.strip()]
    if (found := json.loads(run.stdout))["kind"] != kind:
        return [f"taken for a {found['kind']}"]
    return [
        f"{name} is {value}, not {wanted}"
        for name, value, wanted, slack in CHECKS[kind](path, found, expected)
        if not np.allclose(value, wanted, rtol=0, atol=slack)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="How the paths to check begin.")
    options = parser.parse_args()
    listed = json.loads((options.folder / "expected.json").read_bytes())
    names, failed = [name for name in listed if name.startswith(options.only)], 0
    for name in names:
        wrong = faults(options.folder / name, KINDS[Path(name).parts[0]], listed[name])
        failed += bool(wrong)
        print(f"{name}: {'; '.join(wrong) or 'right'}", flush=True)
    print(f"{len(names) - failed} of {len(names)} files are right")
    raise SystemExit(bool(failed) or not names)


if __name__ == "__main__":
    main()
