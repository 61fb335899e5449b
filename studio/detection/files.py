"""Detectors on disk, matched to meshes by content. This imports no torch."""

import hashlib
from collections.abc import Collection, Iterable
from pathlib import Path

from studio.learning.weights import read_facts
from studio.runtime.errors import StudioError

FORMAT = "1"
PATTERN = "detector-*.safetensors"


def detector_path(folder: Path, digests: Iterable[str]) -> Path:
    """Where the detector of just these meshes is, or would be."""
    return folder / PATTERN.replace("*", hashlib.sha256(" ".join(sorted(set(digests))).encode()).hexdigest()[:20])


def digests_in(path: Path) -> list[str]:
    facts = read_facts(path)
    if (facts.get("kind"), facts.get("format")) != ("detector", FORMAT) or not facts.get("meshes"):
        raise StudioError(f"{path} is not a detector that this version of Pose Studio can read. Move it away.")
    return facts["meshes"].split()


def detectors_for(digests: Collection[str], folders: Iterable[Path]) -> dict[Path, set[str]]:
    """Few files that know as many of the meshes as any do, each with the meshes that it is to find.

    Of equals, an earlier folder wins, and then the newer file. One that cannot be read is an error only if a mesh is
    left with no detector, since it may be that one's.
    """
    known, faults = dict[Path, set[str]](), []
    for folder in folders:
        for path in sorted(filter(Path.is_file, folder.glob(PATTERN)), key=lambda path: -path.stat().st_mtime):
            try:
                known[path] = set(digests_in(path))
            except StudioError as error:
                faults.append(error)
    left, chosen = set(digests), {}
    while (best := max(known, key=lambda path: len(known[path] & left), default=None)) and known[best] & left:
        chosen[best] = known[best] & left
        left -= known[best]
    if left and faults:
        raise faults[0]
    return chosen
