"""OBJ meshes with their MTL materials, tidied into the plain form that trimesh reads correctly."""

import re
from pathlib import Path

from trimesh.util import decode_text

from studio.formats.companions import read_companion
from studio.formats.scene import load_scene, scene_parts
from studio.geometry.mesh import Part
from studio.runtime.errors import StudioError

LIBRARY = "materials.mtl"
MAP_OPTIONS = re.compile(r"(?im)^(map_kd)(?: +-(?:[a-z]+(?: +(?:[-+\d.e]+|on|off)(?= ))+|imfchan +\w))+")


def read_obj(path: Path, data: bytes) -> list[Part]:
    """One part for each material, in the file's own numbers."""
    text = re.sub(r"(?m)^((?:v[tn]?|f) [^#\n]*)#.*", r"\1", _tidied(data))
    if re.search(r"(?m)^(v|f)( +\S+){0,2} *$", text):
        raise StudioError("it is cut off or damaged, as a vertex or a face has fewer than three numbers")
    if re.search(r"(?m)^f .*-", text):
        text = _with_absolute_indices(text)
    lines = dict.fromkeys(re.findall(r"(?m)^mtllib +(\S.*)", text))
    # One line may list several libraries, and a library's name may have spaces.
    names = [name for line in lines for name in re.split(r"(?i)(?<=\.mtl) +", line.strip())]
    materials = MAP_OPTIONS.sub(r"\1", "".join(_tidied(read_companion(path, name)) for name in names))
    plain = f"mtllib {LIBRARY}\n{text}".encode()
    return scene_parts(load_scene(path, plain, "obj", {LIBRARY: materials.encode()}), "obj")


def _tidied(data: bytes) -> str:
    """Without comment lines, indents, tabs and continued lines."""
    lines = (line.strip() for line in decode_text(data).lstrip("\ufeff").replace("\t", " ").splitlines())
    return "".join(f"{line}\n" for line in lines if not line.startswith("#")).replace("\\\n", " ")


def _with_absolute_indices(text: str) -> str:
    """A negative index counts back from its own line, but trimesh counts back from the end of the file."""
    counts = {"v": 0, "vt": 0, "vn": 0}

    def absolute(corner: str) -> str:
        indices = zip(corner.split("/"), counts.values(), strict=False)
        return "/".join(str(count + 1 + int(index)) if "-" in index else index for index, count in indices)

    lines = []
    for line in text.splitlines():
        keyword, _, rest = line.partition(" ")
        if keyword in counts:
            counts[keyword] += 1
        lines.append("f " + " ".join(map(absolute, rest.split())) if keyword == "f" else line)
    return "\n".join(lines)
