"""STEP solids, cut into triangles by OpenCASCADE."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from studio.formats.companions import Companions
from studio.formats.failures import import_extra
from studio.formats.parts import Found
from studio.formats.scene import found_in, load_scene
from studio.formats.units import METRES_PER_UNIT
from studio.geometry.mesh import Mesh
from studio.runtime.errors import StudioError

UNIT_WORDS = {b"INCH": "in", b"FOOT": "ft", b"MILLI": "mm", b"CENTI": "cm"}
REFERENCES = re.compile(rb"(?i)\b(APPLIED_DOCUMENT_REFERENCE|APDCRF|ADR)\b")
DOCUMENTED_PRODUCTS = re.compile(rb"(?i)\b(PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS|PDWAD)\b")
"""The two kinds of entity through which OpenCASCADE opens other files, wherever they are."""


def read_step(companions: Companions, data: bytes) -> Found:
    import_extra("cascadio", "step")
    if b"END-ISO-10303-21" not in data:
        raise StudioError("it is cut off, or is not a STEP file")
    if DOCUMENTED_PRODUCTS.search(data):
        raise StudioError("its parts are in other files. Export the assembly as one file")
    if b"DOCUMENT_FILE" in data:
        companions.notes.append("it refers to other files, and any parts in those are left out")
    data = REFERENCES.sub(rb"IGNORED_\1", data)
    metres = _metres_per_unit(data)
    with _standard_output_dropped():
        in_metres = Mesh(tuple(found_in(load_scene(companions, data, "step"), "step").parts))
    return Found(list(in_metres.scaled(1 / metres).parts), metres_per_unit=metres)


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
