"""The facts of `inspect_file` as plain text, for the terminal and the window."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

KINDS = {"cloud": "point cloud", "map": "object map", "plan": "floor plan", "results": "BOP results"}
LABELS = {
    "focal_px": "Focal length",
    "fps": "Frames a second",
    "size_m": "Size in metres",
    "file_bounds": "Bounds in the file",
}
ORIENTATIONS = {
    1: "stored upright",
    **dict.fromkeys((2, 4), "stored mirrored"),
    3: "stored upside down",
    **dict.fromkeys((5, 7), "stored sideways and mirrored"),
    **dict.fromkeys((6, 8), "stored sideways"),
}


def inspection_text(path: Path, facts: Mapping[str, Any]) -> str:
    lines = [f"{path.name}: {KINDS.get(facts['kind'], facts['kind'])}"]
    for name, value in facts.items():
        if name != "kind" and value != []:
            label = LABELS.get(name, name.replace("_", " ").capitalize())
            lines.append(f"  {label}: {_described(name, value)}".replace(" \n", "\n"))
    if facts["kind"] == "camera" and facts["cameras"] > 1:
        lines.append("The first camera is shown, and is the one that is used.")
    return "\n".join(lines)


def _described(name: str, value: Any) -> str:
    if value is None:
        return "not in the file"
    if name == "orientation":
        return ORIENTATIONS[value]
    if name == "focal_px":
        return f"{value:.0f} px, from EXIF"
    if name in ("size", "size_m"):
        return " × ".join(f"{side:.6g}" for side in value)
    if name.endswith("bounds"):
        # Survey coordinates need more digits.
        return " to ".join(f"({_plain(corner, 10 if max(map(abs, corner)) > 10_000 else 6)})" for corner in value)
    if isinstance(value, list) and not isinstance(value[0], int | float):
        return "".join(f"\n    {_plain(item)}" for item in value)
    return _plain(value)


def _plain(value: Any, digits: int = 7) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(_plain(item, digits) for item in value)
    if isinstance(value, dict):
        return ", ".join(f"{name} {_plain(item)}" for name, item in value.items())
    return f"{round(value, 10):z.{digits}g}" if isinstance(value, float) else str(value)
