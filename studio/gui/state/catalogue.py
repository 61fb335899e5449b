"""The project's photos in order, with what is left to do in each, kept up to date edit by edit."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from studio.operations.review import PhotoSummary, photo_summaries, photo_summary
from studio.project.document import Document, Row
from studio.project.records import PhotoRecord

KINDS: dict[str, Callable[[PhotoSummary], object]] = {
    "All": lambda summary: True,
    "Open": lambda summary: summary.status == "open",
    "Complete": lambda summary: summary.status == "complete",
    "Skipped": lambda summary: summary.status == "skipped",
    "Unlabelled": lambda summary: not summary.labels,
    "Proposed": lambda summary: summary.proposed,
    "Doubtful": lambda summary: summary.doubtful,
}


@dataclass(frozen=True)
class Filter:
    kind: str = "All"
    """A key of `KINDS`."""
    mesh_id: str | None = None
    name: str = ""

    def admits(self, photo: PhotoRecord, summary: PhotoSummary) -> bool:
        return (
            bool(KINDS[self.kind](summary))
            and (self.mesh_id is None or self.mesh_id in summary.mesh_ids)
            and (not self.name or self.name.casefold() in photo.path.name.casefold())
        )


class Catalogue:
    """An edit costs only as much as the photos that it touches, unless it adds, removes or moves some."""

    def __init__(self, document: Document) -> None:
        self.filter = Filter()
        self._document = document
        self.photos: list[PhotoRecord] = []
        self.places: dict[str, int] = {}
        """By id, the index in `photos`."""
        self.summaries: dict[str, PhotoSummary] = {}
        self._index(document)

    def set_filter(self, wanted: Filter) -> None:
        self.filter = wanted
        self.listed = [
            place for place, photo in enumerate(self.photos) if wanted.admits(photo, self.summaries[photo.id])
        ]
        """The places in `photos` of those that the filter admits, in order."""

    def row_of(self, photo_id: str) -> int | None:
        """The photo's index in `listed`."""
        place = self.places.get(photo_id, -1)
        row = bisect_left(self.listed, place)
        return row if self.listed[row : row + 1] == [place] else None

    def neighbour(self, photo_id: str, offset: int) -> PhotoRecord | None:
        """The listed photo that is `offset` rows from this one, which need not be listed itself."""
        place = self.places.get(photo_id, -1)
        row = (bisect_right(self.listed, place) - 1 if offset > 0 else bisect_left(self.listed, place)) + offset
        return self.photos[self.listed[row]] if 0 <= row < len(self.listed) else None

    def follow(self, document: Document, rows: Sequence[Row]) -> None:
        """`rows` are what turned the previous document into this one."""
        before, self._document = self._document, document
        photo_ids = {row.id for row in rows if row.table == PhotoRecord.table}
        if any(_path_in(before, photo_id) != _path_in(document, photo_id) for photo_id in photo_ids):
            self._index(document)
        else:
            owners = {version.owner for row in rows for version in (row, before.labels.rows.get(row.id, row))}
            for photo_id in photo_ids | owners:
                if photo_id and photo_id in self.places:
                    self._revise(document.photos[photo_id])
        if self.filter.mesh_id and self.filter.mesh_id not in document.meshes:
            self.set_filter(Filter(self.filter.kind, None, self.filter.name))

    def _index(self, document: Document) -> None:
        self.photos = sorted(document.photos.values(), key=lambda photo: photo.order)
        self.places = {photo.id: place for place, photo in enumerate(self.photos)}
        self.summaries = photo_summaries(document)
        self.statuses = Counter(summary.status for summary in self.summaries.values())
        self.set_filter(self.filter)

    def _revise(self, photo: PhotoRecord) -> None:
        place, summary = self.places[photo.id], photo_summary(self._document, photo.id)
        self.statuses[self.summaries[photo.id].status] -= 1
        self.statuses[summary.status] += 1
        self.photos[place], self.summaries[photo.id] = photo, summary
        rows = slice(bisect_left(self.listed, place), bisect_right(self.listed, place))
        self.listed[rows] = [place] if self.filter.admits(photo, summary) else []


def _path_in(document: Document, photo_id: str) -> object:
    return document.photos[photo_id].path if photo_id in document.photos else None
