"""Datasets in and out, and other annotators' copies of the project."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from studio.gui import project_jobs
from studio.gui.state.catalogue import Catalogue
from studio.gui.state.session import Notice, Session
from studio.gui.state.tasks import Tasks
from studio.gui.wording import counted, number
from studio.operations import merging
from studio.project.project import Edit
from studio.project.records import Label, MeshRecord

FORMATS = {
    "bop": ("BOP", "Poses, cameras, masks, models and targets"),
    "coco": ("COCO", "Photos with masks and boxes"),
    "singleshotpose": ("singleshotpose", "Photos with projected box corners"),
    "json": ("JSON", "Poses and cameras in one file"),
    "csv": ("CSV", "One row for each pose"),
}
SCORES = {
    "targets": ("Targets", 0),
    "missed": ("Missed", 0),
    "ar": ("AR, %", 1),
    "mssd": ("MSSD, %", 1),
    "mspd": ("MSPD, %", 1),
    "add": ("ADD(-S), %", 1),
    "projection": ("2D, %", 1),
    "median_deg": ("Median °", 1),
    "median_mm": ("Median mm", 1),
    "auroc": ("AUROC", 2),
}
"""The heading and the decimals of each score on show."""


class Exchange:
    def __init__(self, session: Session, tasks: Tasks, open_project: Callable[[Path], None]) -> None:
        self._session, self._tasks, self._open_project = session, tasks, open_project
        self.conflicts: list[merging.Conflict] = []
        """Those of the latest merge."""

    def import_dataset(self, dataset: Path, project: Path) -> None:
        """Replaces any file at `project`, and opens it."""
        self._tasks.start(partial(project_jobs.import_dataset, dataset, project), self._open_project)

    def export(self, out: Path, file_format: str, *, include_open: bool, overwrite: bool) -> None:
        def done(counts: tuple[int, int]) -> None:
            photos, labels = counts
            text = f"Exported {counted(labels, 'pose')} in {counted(photos, 'photo')} to {out}."
            self._session.tell(Notice(text, good=True))

        write = partial(project_jobs.export, self._session.project.path, out, file_format, include_open, overwrite)
        self._tasks.start(write, done)

    def evaluate(self, dataset: Path, results: Path, show: Callable[[list[list[str]]], None]) -> None:
        """`show` gets the table's headings, then its rows."""

        def done(scores: dict[str, dict[str, float | None]]) -> None:
            rows = [["Object", *(heading for heading, _ in SCORES.values())]]
            for name, values in scores.items():
                cells = ((values[key], decimals) for key, (_, decimals) in SCORES.items())
                rows.append([name, *("–" if value is None else number(value, decimals) for value, decimals in cells)])
            show(rows)

        self._tasks.start(partial(project_jobs.evaluate, dataset, results), done)

    def merge(self, other: Path, show_conflicts: Callable[[], None]) -> None:
        session, before = self._session, self._session.document

        def done(plan: tuple[Edit, merging.MergeReport]) -> None:
            if session.document is not before:
                return self.merge(other, show_conflicts)
            edit, report = plan
            if edit.put or edit.remove:
                session.project.apply(edit)
            self.conflicts = report.conflicts
            changes = f"{report.added:,} added, {report.updated:,} updated, {counted(len(self.conflicts), 'conflict')}"
            remedy = "conflicts" if self.conflicts else None
            session.tell(Notice(f"Merged {other.name}: {changes}.", remedy, good=not self.conflicts))
            return show_conflicts() if self.conflicts else None

        self._tasks.start(partial(merging.plan_merge, session.project.path, other), done)

    def is_taken(self, conflict: merging.Conflict) -> bool:
        """Whether the project now has their side."""
        record = conflict.theirs or conflict.ours
        return record is not None and getattr(self._session.document, record.table).get(record.id) == conflict.theirs

    def take_theirs(self, conflict: merging.Conflict) -> None:
        merging.take_theirs(self._session.project, conflict)
        self.go_to(conflict)

    def go_to(self, conflict: merging.Conflict) -> None:
        session, document = self._session, self._session.document
        if photo := document.photos.get(conflict.photo_id or ""):
            session.select_photo(photo)
        for record in (conflict.theirs, conflict.ours):
            if isinstance(record, Label) and record.id in document.labels:
                session.select_label(document.labels[record.id])
            elif isinstance(record, MeshRecord) and record.id in document.meshes:
                session.select_object(document.meshes[record.id])


def export_in_words(catalogue: Catalogue, include_open: bool) -> tuple[int, str, str]:
    """How many poses an export would hold, what it includes, and what it leaves out."""
    summaries = catalogue.summaries.values()
    opened = [each for each in summaries if each.status == "open" and include_open and each.labels > each.proposed]
    chosen = [each for each in summaries if each.status == "complete"] + opened
    poses = sum(each.labels - each.proposed for each in chosen)
    left = {
        "open photo": catalogue.statuses["open"] - len(opened),
        "skipped photo": catalogue.statuses["skipped"],
        "proposed pose": sum(each.proposed for each in summaries if each.status != "skipped"),
    }
    left_out = ", ".join(counted(count, noun) for noun, count in left.items() if count) or "Nothing"
    return poses, f"{counted(poses, 'accepted pose')} in {counted(len(chosen), 'photo')}", left_out
