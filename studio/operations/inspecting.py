"""What a file holds, as Pose Studio reads it. Each kind imports its own reader, so that the answer is quick."""

import shutil
from collections.abc import Callable
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any

from studio.formats.failures import reading
from studio.formats.kinds import kind_of
from studio.formats.units import metres_per
from studio.runtime.errors import StudioError
from studio.runtime.files import temporary_folder
from studio.runtime.progress import SILENT, Progress

Facts = dict[str, Any]


def inspect_file(path: str | PathLike[str], unit: str | None = None, *, progress: Progress = SILENT) -> Facts:
    """The file's `kind` and its facts, ready for JSON. All of it is read, so a damaged file is an error.

    `unit` is that of a mesh or a point cloud.
    """
    path = Path(path)
    kind = kind_of(path)
    progress.report(f"Reading {path.name}")
    if kind == "mesh":
        from studio.operations.mesh_facts import describe_mesh

        return {"kind": kind} | describe_mesh(path, unit)
    if kind == "cloud":
        return {"kind": kind} | _cloud(path, unit, progress)
    if unit is not None:
        raise StudioError(f"{path} is neither a mesh nor a point cloud, so it takes no unit.")
    return {"kind": kind} | (_video(path, progress) if kind == "video" else _READERS[kind](path))


def _cloud(path: Path, unit: str | None, progress: Progress) -> Facts:
    from studio.formats.cloud import read_cloud

    scale = metres_per(unit) if unit else None
    cloud = read_cloud(path, progress)
    scale, bounds = scale or (metres_per(cloud.unit) if cloud.unit else None), cloud.bounds
    return {
        "points": len(cloud.points),
        "bounds": bounds.tolist(),
        "unit": cloud.unit,
        "size_m": None if scale is None else ((bounds[1] - bounds[0]) * scale).tolist(),
        "coloured": cloud.colours is not None,
    }


def _video(path: Path, progress: Progress) -> Facts:
    from studio.formats import video

    height, width = next(video.read_frames(path)).shape[:2]
    return {
        "size": [width, height],
        "frames": len(video.frame_times(path, progress)),
        "fps": video.frame_rate(path),
        "orientation": video.video_orientation(path),
    }


def _photo(path: Path) -> Facts:
    from studio.formats.photo import read_photo

    photo = read_photo(path)
    size = list(photo.pixels.shape[1::-1])
    return {"size": size, "focal_px": photo.focal_px, "orientation": photo.orientation, "device": photo.device}


def _camera(path: Path) -> Facts:
    from studio.formats.camera_fields import stored_camera

    with reading(path):
        stored = stored_camera(path)
        camera = stored.camera(*(stored.size or (1, 1)))
    return {
        "K": camera.matrix.tolist(),
        "distortion": list(camera.distortion),
        "fisheye": camera.fisheye,
        "size": stored.size and list(stored.size),
        "cameras": stored.cameras,
        "calibrated": stored.calibrated,
    }


def _map(path: Path) -> Facts:
    from studio.scanning.files import read_map

    mapped = read_map(path)
    bounds = [mapped.points.min(0).tolist(), mapped.points.max(0).tolist()]
    unit = "m" if mapped.scaled else None
    return {"points": len(mapped.points), "keyframes": len(mapped.keyframes), "bounds": bounds, "unit": unit}


def _project(path: Path) -> Facts:
    from studio.project.project import read_document

    with temporary_folder() as scratch:
        # Opening a project brings it up to this version's format.
        with reading(path):
            copy = shutil.copyfile(path, scratch / path.name).resolve()
        try:
            document = read_document(copy)
            return {table.name: len(list(getattr(document, table.name).values())) for table in fields(document)}
        except StudioError as error:
            raise StudioError(str(error).replace(str(copy), str(path))) from error


def _network(path: Path) -> Facts:
    from studio.learning.weights import checked_facts

    facts = checked_facts(path)
    if "kind" not in facts:
        raise StudioError(f"{path} is not a finished network from 'studio train'.")
    steps = facts.get("steps", "")
    meshes = (facts.get("meshes") or facts.get("mesh", "")).split()
    return {"network": facts["kind"], "steps": int(steps) if steps.isdecimal() else None, "mesh_digests": meshes}


def _plan(path: Path) -> Facts:
    from studio.formats.plan import read_drawing

    drawing = read_drawing(path)
    return {"bounds": [list(map(float, corner)) for corner in drawing.bounds], "pages": drawing.pages}


def _camera_list(path: Path) -> Facts:
    from studio.coverage.camera_list import read_cameras

    names = [placed.name for placed in read_cameras(path, lambda x, y: 0.0)]
    return {"cameras": len(names), "names": names}


def _pairs(path: Path) -> Facts:
    from studio.formats.pairs import read_pairs

    fitted, checks = read_pairs(path, None)
    return {"pairs": len(fitted), "checks": len(checks)}


def _lines(path: Path) -> Facts:
    from studio.formats.pairs import read_lines

    return {"lines": len(read_lines(path))}


def _dictionary(path: Path) -> Facts:
    from studio.formats.marker_dictionary import read_dictionary

    markers, side, _ = read_dictionary(path).shape
    return {"markers": markers, "bits_a_side": side}


def _bop_rows(path: Path) -> Facts:
    from studio.formats.bop import read_detections, read_results

    rows = read_detections(path) if path.suffix.lower() == ".json" else read_results(path)
    photos, objects = {(row.scene_id, row.image_id) for row in rows}, {row.object_id for row in rows}
    return {"rows": len(rows), "photos": len(photos), "object_ids": sorted(objects)}


_READERS: dict[str, Callable[[Path], Facts]] = {
    "photo": _photo,
    "camera": _camera,
    "map": _map,
    "project": _project,
    "network": _network,
    "plan": _plan,
    "camera list": _camera_list,
    "point pairs": _pairs,
    "lines": _lines,
    "dictionary": _dictionary,
    "results": _bop_rows,
    "detections": _bop_rows,
}
