"""From what a user gives, a file or a project with settings, to a venue with its goals."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from studio.coverage.goals import Goals
from studio.coverage.layout import Layout
from studio.coverage.settings import Settings, read_settings, settings_of
from studio.coverage.venue import Venue
from studio.formats.cloud_chunks import Chunk, Cloud, gathered
from studio.formats.failures import reading
from studio.formats.plan import Drawing
from studio.formats.units import metres_per
from studio.geometry.mesh import Mesh
from studio.operations import projects, venues
from studio.operations.inputs import PathLike
from studio.operations.surveying import drawing_of, settled, venue_kind, walls_from
from studio.project.project import PROJECT_SUFFIX, Project
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress

SettingsLike: TypeAlias = PathLike | Mapping[str, Any] | Sequence[PathLike | Mapping[str, Any]]


@dataclass(frozen=True, eq=False)
class Site:
    name: str
    venue: Venue
    goals: Goals = field(default_factory=Goals)
    layouts: tuple[Layout, ...] = ()
    """Those of its project."""
    notes: tuple[str, ...] = ()
    """What was assumed about its file."""
    source: Mesh | Cloud | None = None
    """In place of a file."""
    project: Path | None = None
    """The one that it was read from."""

    @property
    def drawing(self) -> Drawing | None:
        return drawing_of(self.venue)

    def layout(self, name: str | None = None) -> Layout:
        """With no name, the only one."""
        matching = [layout for layout in self.layouts if name in (None, layout.name)]
        if not self.layouts:
            raise StudioError(f"{self.name} has no layout. Give a list of cameras with --cameras.")
        if len(matching) != 1 and not (name and matching):
            problem = f"no layout '{name}'" if name else "several layouts"
            names = ", ".join(layout.name for layout in self.layouts)
            raise StudioError(f"{self.name} has {problem}. Choose one with --layout: {names}.")
        return matching[0]


VenueLike: TypeAlias = PathLike | Venue | Site | Mesh | NDArray[Any]


def open_site(
    venue: VenueLike,
    *,
    unit: str | None = None,
    up: str | None = None,
    voxel: float | None = None,
    settings: SettingsLike | None = None,
    progress: Progress = SILENT,
) -> Site:
    """`settings` is a JSON file, a mapping like one, or a list of those. Later ones win, then the other arguments.

    A file with no unit is in metres, and one with no `up` has z up, or y if it is glTF. If its content says otherwise,
    that is an error.
    """
    given = [settings] if isinstance(settings, str | os.PathLike | Mapping) else list(settings or ())
    up = up and up.lower().removeprefix("+")
    given.append({key: value for key, value in {"unit": unit, "up": up, "voxel": voxel}.items() if value is not None})
    layers = [settings_of(each) if isinstance(each, Mapping) else read_settings(Path(each)) for each in given]
    site = _found(venue)
    for origin, layer in zip(given, layers, strict=True):
        with nullcontext() if isinstance(origin, Mapping) else reading(Path(origin)):
            site = _changed(site, layer)
    if isinstance(venue, str | os.PathLike) and Path(venue).suffix != PROJECT_SUFFIX:
        chosen, notes = settled(site.venue, up_given=any(layer.up for layer in layers), progress=progress)
        site = replace(site, venue=chosen, notes=notes)
    if names := next((layer.plan.wall_layers for layer in reversed(layers) if layer.plan.wall_layers), ()):
        walls = walls_from(site.drawing, names, site.venue)
        site = replace(site, venue=replace(site.venue, shapes=tuple(dict.fromkeys((*walls, *site.venue.shapes)))))
    return site


def load_venue(
    path: PathLike,
    *,
    unit: str | None = None,
    up: str | None = None,
    voxel: float | None = None,
    settings: SettingsLike | None = None,
    progress: Progress = SILENT,
) -> Venue:
    """The venue alone of `open_site`."""
    return open_site(path, unit=unit, up=up, voxel=voxel, settings=settings, progress=progress).venue


def check_room(project: Project | None, site: Site) -> None:
    """Refuses a project whose own venue, with all that was drawn in it, would be lost to one from a file."""
    old = project and venues.venue_of(project.document)
    if project and old and site.project != project.path and (old.venue, old.goals) != (site.venue, site.goals):
        raise StudioError(f"{project.path} has another venue already. Give that project as the venue, or a new one.")


def store_site(project: Project | PathLike, site: Site, layouts: Iterable[Layout] = ()) -> None:
    """Stores the venue and goals, and these layouts in place of any with their names. Makes the project if need be."""
    if site.source is not None:
        raise StudioError("A project refers to its venue's file, so a mesh or points must be saved first.")
    if not isinstance(project, Project) and not Path(project).exists():
        projects.create_project(project).close()
    with projects.opened(project) as opened:
        check_room(opened, site)
        venues.set_venue(opened, site.name, site.venue, site.goals)
        for layout in layouts:
            venues.store_layout(opened, layout)


def _found(venue: VenueLike) -> Site:
    if isinstance(venue, Site):
        return venue
    if isinstance(venue, Venue):
        return Site(venue.path.stem if venue.path else "Venue", venue)
    if isinstance(venue, Mesh):
        return Site("Venue", Venue("mesh", None), source=venue)
    if not isinstance(venue, str | os.PathLike):
        points = np.asarray(venue)
        if points.shape[1:] != (3,) or points.dtype.kind not in "iuf" or not np.isfinite(points).all(1).any():
            raise StudioError("A venue must be a path, a Venue, a Mesh or an array of points (n, 3).")
        return Site("Venue", Venue("cloud", None), source=gathered([Chunk(points)], len(points), SILENT, "m"))
    if (path := Path(venue)).suffix != PROJECT_SUFFIX:
        return Site(path.stem, Venue(venue_kind(path), path.resolve()))
    document = projects.read_document(path)
    if (record := venues.venue_of(document)) is None:
        raise StudioError(f"{path} has no venue. Add one with 'studio coverage VENUE --project', or in the window.")
    layouts = tuple(each.layout for each in venues.layouts_of(document))
    return Site(record.name, record.venue, record.goals, layouts, project=path.resolve())


def _changed(site: Site, settings: Settings) -> Site:
    venue, fields = site.venue, settings.venue_fields
    if venue.kind != "plan" and settings.given("plan"):
        raise StudioError(f"{site.name} is a {venue.kind}, so it takes no plan settings.")
    if site.source is not None and (settings.unit not in (None, "m") or settings.up not in (None, "z")):
        raise StudioError("A mesh or points that are not in a file must be in metres, with z up.")
    if venue.kind == "plan" and settings.up not in (None, "z"):
        raise StudioError(f"{site.name} is a plan, which is seen from above and so has z up.")
    if venue.kind == "plan" and settings.unit:
        if venue.path is None or venue.path.suffix.lower() != ".dxf":
            raise StudioError(
                f"{site.name} has no unit, but a scale. Give a scale or a ruler under plan in the settings."
            )
        fields = {"plan_scale": metres_per(fields.pop("unit"))} | fields
    return replace(site, venue=replace(venue, **fields), goals=settings.goals(site.goals))
