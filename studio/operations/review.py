"""What is left to review in a project. Nothing here decodes a label until it is asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike

from studio.geometry.arrays import Floats, Mask, normalised
from studio.pose.result import TRUSTED
from studio.project.document import Document, Row
from studio.project.records import Label, PhotoStatus


class PhotoSummary(NamedTuple):
    status: PhotoStatus
    mesh_ids: frozenset[str]
    """The objects that have a label in the photo."""
    labels: int
    proposed: int
    doubtful: int
    """Proposed labels with no pose, or with a confidence below `TRUSTED`."""


@dataclass(frozen=True, eq=False)
class ReviewQueue(Sequence[Label]):
    """Labels, each decoded when it is read. `ids` finds a place in the queue without decoding any."""

    document: Document
    ids: list[str]

    @overload
    def __getitem__(self, index: int) -> Label: ...
    @overload
    def __getitem__(self, index: slice) -> list[Label]: ...
    def __getitem__(self, index: int | slice) -> Label | list[Label]:
        if isinstance(index, slice):
            return [self.document.labels[label_id] for label_id in self.ids[index]]
        return self.document.labels[self.ids[index]]

    def __len__(self) -> int:
        return len(self.ids)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)


def review_queue(document: Document) -> ReviewQueue:
    """The proposed labels of photos that are not skipped: those with no pose, with no score, then by confidence."""
    rows = [row for row in _rows_in_use(document) if not row.accepted]
    rows.sort(key=lambda row: (row.viewpoint is not None, row.confidence or 0, row.id))
    return ReviewQueue(document, [row.id for row in rows])


def viewpoints(document: Document, mesh_id: str, centre: ArrayLike = (0, 0, 0)) -> tuple[Floats, Mask]:
    """For each pose of the mesh outside skipped photos, the camera's direction (n, 3) and whether it is accepted (n,).

    Directions are unit vectors in the object's frame, from its point `centre`, in metres.
    """
    rows = [row for row in _rows_in_use(document) if row.mesh_id == mesh_id and row.viewpoint]
    positions = np.frombuffer(b"".join(row.viewpoint or b"" for row in rows), "<f8").reshape(-1, 3)
    return normalised(positions - np.asarray(centre, float)), np.array([row.accepted for row in rows], bool)


def photo_summary(document: Document, photo_id: str) -> PhotoSummary:
    rows = document.labels.rows_of(photo_id)
    proposed = [row for row in rows if not row.accepted]
    doubtful = sum(not row.viewpoint or (row.confidence is not None and row.confidence < TRUSTED) for row in proposed)
    mesh_ids = frozenset(row.mesh_id for row in rows if row.mesh_id)
    return PhotoSummary(document.photos[photo_id].status, mesh_ids, len(rows), len(proposed), doubtful)


def photo_summaries(document: Document) -> dict[str, PhotoSummary]:
    """By photo id."""
    return {photo_id: photo_summary(document, photo_id) for photo_id in document.photos}


def _rows_in_use(document: Document) -> list[Row]:
    skipped = {photo.id for photo in document.photos.values() if photo.status == "skipped"}
    return [row for row in document.labels.rows.values() if row.owner not in skipped]
