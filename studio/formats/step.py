"""STEP solids, cut into triangles by OpenCASCADE."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from studio.formats.failures import import_extra
from studio.formats.scene import load_scene, scene_parts
from studio.formats.units import METRES_PER_UNIT
from studio.geometry.mesh import Mesh, Part
from studio.runtime.errors import StudioError

UNIT_WORDS = {b"INCH": "in", b"FOOT": "ft", b"MILLI": "mm", b"CENTI": "cm"}


def read_step(path: Path, data: bytes) -> tuple[list[Part], float]:
    """The parts in the file's own numbers, and the metres per unit."""
    import_extra("cascadio", "step")
    if b"END-ISO-10303-21" not in data:
        raise StudioError("it is cut off, or is not a STEP file")
    metres = _metres_per_unit(data)
    with _standard_output_dropped():
        in_metres = Mesh(tuple(scene_parts(load_scene(path, data, "step"), "step")))
    return list(in_metres.scaled(1 / metres).parts), metres


def _metres_per_unit(data: bytes) -> float:
    """OpenCASCADE converts to metres without saying from what. An inch is defined through an SI unit, so it wins."""
    found = re.search(rb"CONVERSION_BASED_UNIT\s*\(\s*'(INCH|FOOT|MILLI|CENTI)", data, re.IGNORECASE) or re.search(
        rb"SI_UNIT\s*\(\s*\.(MILLI|CENTI)\.\s*,\s*\.METRE\.", data
    )
    return METRES_PER_UNIT[UNIT_WORDS[found[1].upper()]] if found else 1.0


@contextmanager
def _standard_output_dropped() -> Iterator[None]:
    """OpenCASCADE prints its complaints from C++, where they would spoil a command's JSON."""
    with Path(os.devnull).open("wb") as nowhere, os.fdopen(os.dup(1), "wb") as original:
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            os.dup2(original.fileno(), 1)
