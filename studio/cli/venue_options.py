"""The options that say what a venue is and what its cameras are to achieve."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from studio.cli.options import check_outputs
from studio.runtime.progress import Progress

if TYPE_CHECKING:
    from studio.operations.sites import Site
    from studio.project.project import Project

VenueFile = Annotated[Path, Argument(metavar="VENUE", help="A mesh, a point cloud, a floor plan or a project.")]
VenueUnit = Annotated[
    str | None, Option("--unit", help="mm, cm, m, in or ft. By default the file's own, or m if that is plausible.")
]
Up = Annotated[str | None, Option(metavar="AXIS", help="x, y, z, -x, -y or -z. By default z, and y for glTF.")]
VoxelSize = Annotated[float | None, Option(metavar="METRES", help="A voxel's side. By default 0.25.")]
SettingsFile = Annotated[
    Path | None, Option(metavar="JSON", help="Shapes, crop, plan scale, zones, mounts, levels and requirements.")
]
Height = Annotated[float | None, Option(metavar="METRES", help="Where the floor is judged. By default 1.5 above it.")]
Density = Annotated[
    str | None, Option(metavar="PX/M", help="The pixels per metre required, or a level such as observe. By default 25.")
]
Views = Annotated[int | None, Option(metavar="N", help="How many cameras must see each spot. By default 1.")]
Angle = Annotated[float | None, Option(metavar="DEGREES", help="The least angle between two cameras' rays.")]
Error = Annotated[float | None, Option(metavar="METRES", help="The largest triangulation error.")]
IntoProject = Annotated[
    Path | None, Option("--project", metavar="FILE", help="Store the venue and cameras in a project, new or not.")
]


def site_from(
    venue: Path,
    unit: str | None,
    up: str | None,
    voxel: float | None,
    settings: Path | None,
    height: float | None,
    requirement: tuple[str | None, int | None, float | None, float | None],
    progress: Progress,
) -> "Site":
    """`requirement` holds the values of --density, --min-cameras, --min-angle and --max-error."""
    from studio.operations.sites import open_site

    density, *rest = requirement
    needs: dict[str, Any] = dict(zip(("cameras", "angle", "error"), rest, strict=True))
    try:
        needs["density"] = density and float(density)
    except ValueError:
        needs["level"] = density
    given = {"height": height, "requirement": {key: value for key, value in needs.items() if value is not None} or None}
    flags = {key: value for key, value in given.items() if value is not None}
    layers: list[Any] = [flags] if settings is None else [settings, flags]
    return open_site(venue, unit=unit, up=up, voxel=voxel, settings=layers, progress=progress)


def files_in(venue: Path, *projects: Path | None) -> list[Path]:
    """The venue, and all the files that it and the projects refer to."""
    from studio.operations.files import file_of, linked_records
    from studio.project.project import PROJECT_SUFFIX, read_document

    stored = [path for path in (venue, *projects) if path and path.suffix == PROJECT_SUFFIX and path.is_file()]
    return [venue, *stored, *(file_of(record) for path in stored for record in linked_records(read_document(path)))]


def held_project(path: Path | None, held: ExitStack) -> "Project | None":
    """One that exists is opened now, so that if it is in use, it is refused before the work and not after it."""
    from studio.operations.projects import open_project
    from studio.project.project import PROJECT_SUFFIX

    if path and path.exists():
        return held.enter_context(open_project(path))
    check_outputs([(path, [PROJECT_SUFFIX])], ())
    return None
