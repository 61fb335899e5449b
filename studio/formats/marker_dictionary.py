"""Dictionaries of markers, as OpenCV's `Dictionary.writeDictionary` stores them."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from studio.formats.failures import check_kind, check_size, reading
from studio.formats.storage import read_storage
from studio.formats.suffixes import DICTIONARY_SUFFIXES
from studio.geometry.arrays import Mask
from studio.runtime.errors import StudioError

MOST_BYTES = 1_000_000


def read_dictionary(path: Path) -> Mask:
    """(ids, n, n): the patterns without their border, by rows from the top left, true where white."""
    with reading(path):
        check_kind(path, "a dictionary file", DICTIONARY_SUFFIXES)
        check_size(path, MOST_BYTES)
        fields = read_storage(path)
        if not isinstance(fields, dict) or not {"nmarkers", "markersize"} <= fields.keys():
            raise StudioError("it is no dictionary of markers, which has nmarkers, markersize, marker_0 and so on")
        count, size = _whole(fields, "nmarkers"), _whole(fields, "markersize")
        if (listed := sum(name.startswith("marker_") for name in fields)) != count:
            raise StudioError(f"its nmarkers is {count}, but it lists {listed}")
        bits = np.stack([_pattern(fields, f"marker_{index}", size) for index in range(count)])
        first_with: dict[bytes, int] = {}
        for index, pattern in enumerate(bits):
            other = first_with.setdefault(min(np.rot90(pattern, turns).tobytes() for turns in range(4)), index)
            if other != index:
                raise StudioError(f"markers {other} and {index} have the same pattern, so no photo tells them apart")
        return bits


def _whole(fields: dict[str, Any], name: str) -> int:
    value = fields[name]
    if not isinstance(value, str | int) or not re.fullmatch(r"[1-9]\d{0,8}", str(value)):
        raise StudioError(f"its {name} must be a whole number above zero")
    return int(value)


def _pattern(fields: dict[str, Any], name: str, size: int) -> Mask:
    if name not in fields:
        raise StudioError(f"it has no {name}")
    # In XML, OpenCV puts quotes around text that looks like a number.
    digits = fields[name].strip('"') if isinstance(fields[name], str) else ""
    if len(digits) != size**2 or set(digits) - set("01"):
        raise StudioError(f"its {name} must be {size**2} zeros and ones in quotes, as markersize is {size}")
    return np.array(list(digits)).reshape(size, size) == "1"
