"""Shots from a file that describes them, or from what is marked in a project."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import cast

from studio.calibration.board import parse_board
from studio.calibration.prior import FocalPrior
from studio.calibration.result import Calibration
from studio.formats.failures import reading
from studio.formats.mesh_source import MeshSource
from studio.formats.pairs import read_lines, read_pairs
from studio.formats.shots import ObjectEntry, PhotoEntry, placement, read_photo_entries, rigid
from studio.geometry.box import Box
from studio.operations.calibrate import calibrate_shots
from studio.operations.calibrating import Marks, marks_in, shots_of, store_calibration
from studio.operations.files import checked_mesh
from studio.operations.inputs import PathLike, as_pose, load_mask
from studio.operations.naming import photo_named
from studio.operations.projects import add_mesh, add_photos, opened
from studio.operations.targets import Shot, Target
from studio.project.document import Document
from studio.project.project import Edit, Project
from studio.project.records import LineRecord, PhotoRecord, Record, TargetRecord
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress
from studio.segmentation.prompt import Prompt


def read_shots(path: PathLike) -> list[Shot]:
    """From the JSON file of `studio calibrate --shots`."""
    return [shot_from(entry) for entry in checked_entries(Path(path))]


def checked_entries(path: Path) -> list[PhotoEntry]:
    entries = read_photo_entries(path)
    with reading(path):
        for entry in entries:
            if missing := [file for file in files_of(entry) if not file.is_file()]:
                raise StudioError(f"it names {missing[0]}, which is not a file")
            for number, each in enumerate(entry.objects, 1):
                try:
                    _check(each)
                except StudioError as error:
                    raise StudioError(f"object {number} of {entry.photo.name}: {error}") from error
    return entries


def shot_from(entry: PhotoEntry) -> Shot:
    tabled = read_lines(entry.line_table) if entry.line_table else []
    return Shot(entry.photo, [_target(each) for each in entry.objects], [*entry.lines, *tabled])


def files_of(entry: PhotoEntry) -> Iterator[Path]:
    for part in (entry, *entry.objects):
        yield from (value for _, value in part if isinstance(value, Path))


def marked_photos(document: Document, names: Sequence[str] = ()) -> list[str]:
    """The ids of the photos with these names, or else of all that hold something to calibrate from."""
    if names:
        return list(dict.fromkeys(photo_named(document, name).id for name in names))
    marked = {record.photo_id for table in (document.targets, document.lines) for record in table.values()}
    return sorted(marked, key=lambda photo_id: document.photos[photo_id].order)


def calibrate_project(
    project: Project | PathLike,
    photos: Sequence[str] = (),
    *,
    lens: str = "auto",
    prior: FocalPrior | None = None,
    pixel_pitch: float | None = None,
    weights: PathLike | None = None,
    progress: Progress = SILENT,
) -> Calibration:
    """Calibrates from what is marked in the `photos` with these names, or in all, and stores the camera."""
    with opened(project) as marked:
        document = marked.document
        ids = marked_photos(document, photos)
        if not (targets := [target for photo_id in ids for target in document.targets.owned_by(photo_id)]):
            raise StudioError(
                f"Nothing is marked to calibrate from in {', '.join(photos) or marked.path}. "
                "Mark a board, an object or points in the window's Calibrate workspace."
            )
        for mesh_id in {target.mesh_id for target in targets if target.mesh_id}:
            checked_mesh(document.meshes[mesh_id])
        found = calibrate_shots(
            shots_of(document, ids), lens=lens, prior=prior, pixel_pitch=pixel_pitch, weights=weights, progress=progress
        )
        store_calibration(marked, ids, found, marks_in(document, ids), lens)
    return found


def store_shots(project: Project, shots: Sequence[Shot], calibration: Calibration, lens: str = "auto") -> None:
    """Stores shots of files, with their calibration. A photo that has marks keeps them, and a mask becomes its box."""
    photos = add_photos(project, [Path(cast(PathLike, shot.photo)) for shot in shots])
    marked, records = set(marked_photos(project.document)), list[Record]()
    marks: list[Marks] = []
    for photo, shot in zip(photos, shots, strict=True):
        lines = [LineRecord(photo.id, tuple((x, y) for x, y in line)) for line in shot.lines]
        marks.append([*(_record(project, photo, target) for target in shot.targets), *lines])
        if photo.id not in marked:
            marked.add(photo.id)
            records += marks[-1]
    if records:
        project.apply(Edit("mark for calibration", put=records))
    store_calibration(project, [photo.id for photo in photos], calibration, marks, lens)


def _record(project: Project, photo: PhotoRecord, target: Target) -> TargetRecord:
    prompt = target.prompt
    if target.mask is not None:
        prompt = Prompt(Box.around(load_mask(target.mask, photo.width, photo.height)))
    return TargetRecord(
        photo.id,
        parse_board(target.board) if isinstance(target.board, str) else target.board,
        None if target.mesh is None else add_mesh(project, cast(PathLike, target.mesh), target.unit).id,
        None if target.sides is None else (target.sides[0], target.sides[1], target.sides[2]),
        prompt,
        tuple(target.pairs),
        tuple(target.checks),
        None if target.world_from_object is None else as_pose(target.world_from_object),
    )


def _check(entry: ObjectEntry) -> None:
    if sum(kind is not None for kind in (entry.board, entry.mesh, entry.sides)) != 1 and not entry.pairs:
        raise StudioError("Give one of board, mesh and sides, or pairs.")
    if entry.world_from_object:
        if entry.position or entry.angles:
            raise StudioError("Give position and angles, or world_from_object, not both.")
        rigid(entry.world_from_object)
    if entry.board is not None:
        parse_board(entry.board)


def _target(entry: ObjectEntry) -> Target:
    pairs, checks = read_pairs(entry.pairs, entry.unit or "m") if entry.pairs else ((), ())
    world = rigid(entry.world_from_object) if entry.world_from_object else None
    if entry.position or entry.angles:
        world = placement(entry.position or (0, 0, 0), entry.angles or (0, 0, 0))
    return Target(
        board=None if entry.board is None else parse_board(entry.board),
        mesh=MeshSource.of(entry.mesh, entry.without) if entry.mesh and entry.without else entry.mesh,
        unit=entry.unit,
        sides=entry.sides,
        prompt=Prompt(Box(*entry.box) if entry.box else None, entry.include, entry.exclude),
        mask=entry.mask,
        pairs=pairs,
        checks=checks,
        world_from_object=world,
        name=entry.name,
    )
