"""What cameras see of a venue, and where they should go.

Each verb takes the venue as a `Venue`, a `Site`, a file or a project, or as a `Mesh` or points (n, 3).
Those two are in metres with z up.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from studio.coverage.coverage import Coverage, cover
from studio.coverage.goals import Goals
from studio.coverage.layout import Layout, PlacedCamera
from studio.coverage.lenses import PRESETS
from studio.coverage.space import Space
from studio.coverage.summary import FloorMap, Summary, floor_map, summarise
from studio.coverage.venue import Venue
from studio.formats.photo import write_picture
from studio.geometry.arrays import Floats, Pixels
from studio.geometry.camera import Camera
from studio.operations.inputs import PathLike
from studio.operations.sites import SettingsLike, Site, VenueLike, open_site
from studio.runtime.errors import StudioError
from studio.runtime.files import file_version
from studio.runtime.progress import SILENT, Progress, Share

if TYPE_CHECKING:
    from studio.coverage.preview import Preview
    from studio.coverage.sightlines import Sightlines
    from studio.coverage.suggest import Suggestion

CamerasLike: TypeAlias = PathLike | Layout | Sequence[PlacedCamera]
USUAL_LENS = "Standard 90°, 2 MP"
WIDEST_VIEW = 4096


@dataclass(frozen=True, eq=False)
class Compared:
    """One layout's figures, without the voxels."""

    layout: Layout
    summary: Summary
    floor_map: FloorMap
    origin: Floats
    """(3,): the lowest corner of the map's first cell, in the venue's frame."""


@dataclass
class _Built:
    space: Space | None = None
    sightlines: "Sightlines | None" = None
    preview: "Preview | None" = None


def space_of(venue: VenueLike, progress: Progress = SILENT) -> Space:
    """Kept for as long as the venue and its file stay the same."""
    from studio.coverage.building import build_space
    from studio.coverage.source import load_source

    site = open_site(venue, progress=progress)
    built = _built_for(site)
    if built.space is None:
        progress.report("Reading the venue")
        built.space = build_space(site.venue, site.source or load_source(site.venue), progress)
    return built.space


def sightlines_of(venue: VenueLike, progress: Progress = SILENT) -> "Sightlines":
    from studio.coverage.sightlines import Sightlines

    site = open_site(venue, progress=progress)
    built = _built_for(site)
    built.sightlines = built.sightlines or Sightlines(space_of(site, progress))
    return built.sightlines


def preview_of(venue: Venue, progress: Progress = SILENT) -> "Preview":
    from studio.coverage.preview import preview
    from studio.coverage.source import load_source

    built = _built_for(open_site(venue))
    if built.preview is None:
        progress.report("Reading the venue")
        built.preview = preview(venue, load_source(venue))
    return built.preview


def load_layout(cameras: CamerasLike, venue: VenueLike | None = None) -> Layout:
    """One from a file has the file's name. A table that gives heights above the floor needs the `venue`."""
    from studio.coverage.camera_list import read_cameras

    if isinstance(cameras, str | os.PathLike):
        floor_at = None if venue is None else partial(_floor_at, venue)
        return Layout(Path(cameras).stem, tuple(read_cameras(Path(cameras), floor_at)))
    if isinstance(cameras, Layout):
        return cameras
    listed: tuple[Any, ...] = tuple(cameras) if isinstance(cameras, Sequence) else (None,)
    if not all(isinstance(each, PlacedCamera) for each in listed):
        raise StudioError("Cameras must be a path, a Layout or a list of PlacedCamera.")
    return Layout("Layout", listed)


def save_cameras(path: PathLike, cameras: CamerasLike) -> None:
    """As the list that `studio coverage --cameras` reads."""
    from studio.coverage.camera_list import write_cameras

    write_cameras(Path(path), load_layout(cameras).cameras)


def coverage(
    venue: VenueLike,
    cameras: CamerasLike | None = None,
    *,
    goals: Goals | None = None,
    unit: str | None = None,
    up: str | None = None,
    voxel: float | None = None,
    settings: SettingsLike | None = None,
    layout: str | None = None,
    progress: Progress = SILENT,
) -> Coverage:
    """With no `cameras`, those of the project's `layout`. `open_site` describes the rest."""
    site = open_site(venue, unit=unit, up=up, voxel=voxel, settings=settings, progress=progress)
    chosen = site.layout(layout) if cameras is None else load_layout(cameras, site)
    return cover(sightlines_of(site, progress), chosen.cameras, goals or site.goals, progress)


cover_venue = coverage
"""The name under which `studio` offers it, as `studio.coverage` is a package."""


def compare_layouts(
    venue: VenueLike, layouts: Sequence[CamerasLike] = (), *, goals: Goals | None = None, progress: Progress = SILENT
) -> list[Compared]:
    """By default, all of a project's layouts."""
    site, compared = open_site(venue, progress=progress), []
    chosen = [load_layout(each, site) for each in layouts] or site.layouts
    for index, layout in enumerate(chosen):
        found = coverage(site, layout, goals=goals, progress=Share(progress, layout.name, index, len(chosen)))
        compared.append(Compared(layout, summarise(found), floor_map(found), found.space.origin))
    return compared


def suggest_cameras(
    venue: VenueLike,
    lenses: Sequence[Camera | str] = (),
    *,
    goals: Goals | None = None,
    count: int | None = None,
    target: float = 0.95,
    keep: CamerasLike = (),
    range: float | None = None,
    progress: Progress = SILENT,
) -> "Suggestion":
    """The best `count` new cameras, or else the fewest that bring each zone to its `target` share.

    `lenses` are cameras, or presets as `preset_lens` takes them. Every camera of `keep` stays.
    """
    from studio.coverage.suggest import suggest

    chosen = [lens if isinstance(lens, Camera) else preset_lens(lens) for lens in lenses or [USUAL_LENS]]
    site = open_site(venue, progress=progress)
    kept = load_layout(keep, site).cameras
    sightlines, wanted = sightlines_of(site, progress), goals or site.goals
    return suggest(sightlines, wanted, chosen, count=count, target=target, keep=kept, range=range, progress=progress)


def preset_lens(name: str) -> Camera:
    """By its name or the start of it, such as "wide". Of several that begin alike, the first."""
    for title, camera in PRESETS.items():
        if _letters(name) and _letters(title).startswith(_letters(name)):
            return camera
    raise StudioError(f"'{name}' is not a lens preset. These are: {'; '.join(PRESETS)}.")


def export_coverage(found: Coverage, out: PathLike, progress: Progress = SILENT) -> None:
    """By the name's ending: .npz, .csv, .gltf or .glb."""
    from studio.coverage import exports

    exports.export_coverage(found, Path(out), progress)


def camera_view(
    venue: VenueLike,
    placed: PlacedCamera,
    width: int = 1280,
    *,
    out: PathLike | None = None,
    progress: Progress = SILENT,
) -> Pixels:
    """The venue as this camera sees it, through its lens."""
    if not 16 <= width <= WIDEST_VIEW:
        raise StudioError(f"A camera's view is 16 to {WIDEST_VIEW} pixels wide, not {width}.")
    pixels = sightlines_of(venue, progress).view(placed, width)
    if out is not None:
        write_picture(Path(out), pixels)
    return pixels


def _floor_at(venue: VenueLike, x: float, y: float) -> float:
    if (z := space_of(venue).floor_near(x, y)) is None:
        raise StudioError("the venue has no floor to measure its height from")
    return z


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _built_for(site: Site) -> _Built:
    return _built(site.venue, site.source, site.venue.path and file_version(site.venue.path))


@lru_cache(maxsize=1)
def _built(*key: Any) -> _Built:
    return _Built()
