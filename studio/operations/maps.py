"""An object map's file, and what is shown of it."""

from pathlib import Path
from typing import Any

import numpy as np

from studio.formats.photo import write_picture
from studio.operations.inputs import PathLike
from studio.runtime.files import check_writable
from studio.scanning.files import read_map, write_map
from studio.scanning.maps import ObjectMap


def load_map(mapped: PathLike | ObjectMap) -> ObjectMap:
    return mapped if isinstance(mapped, ObjectMap) else read_map(Path(mapped))


def save_map(path: PathLike, mapped: ObjectMap) -> None:
    write_map(Path(path), mapped)


def save_keyframes(folder: Path, mapped: ObjectMap, *in_use: Path) -> list[Path]:
    """Their pictures with the map's points marked, as keyframe-0.png and so on."""
    from studio.operations.track_overlay import keyframe_overlay

    paths = [folder / f"keyframe-{index}.png" for index in range(len(mapped.keyframes))]
    for path, keyframe in zip(paths, mapped.keyframes, strict=True):
        check_writable(path, *in_use)
        write_picture(path, keyframe_overlay(keyframe))
    return paths


def map_json(mapped: ObjectMap) -> dict[str, Any]:
    counts = {"points": len(mapped.points), "keyframes": len(mapped.keyframes)}
    sides = np.ptp(mapped.bounds, axis=0).tolist()
    return counts | {"scaled": mapped.scaled, "bounds": mapped.bounds.tolist(), "sides": sides}
