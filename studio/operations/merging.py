"""Bringing another annotator's copy of a project into this one."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from studio.operations.inputs import PathLike
from studio.operations.merge_plan import Conflict as Conflict
from studio.operations.merge_plan import Plan, counterpart, labels_on, rests_on_other
from studio.operations.projects import opened
from studio.project.project import Edit, Project
from studio.project.records import Label, PhotoRecord
from studio.project.store import new_revision
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress


@dataclass(frozen=True)
class MergeReport:
    added: int
    updated: int
    """Records that were changed or removed."""
    conflicts: list[Conflict]


def merge(project: Project | PathLike, other: PathLike, *, progress: Progress = SILENT) -> MergeReport:
    """Takes over, in one step, what the project file `other` has and this one lacks. `other` is only read."""
    with opened(project) as ours:
        edit, report = plan_merge(ours.path, other, progress=progress)
        if edit.put or edit.remove:
            ours.apply(edit)
    return report


def plan_merge(project: PathLike, other: PathLike, *, progress: Progress = SILENT) -> tuple[Edit, MergeReport]:
    """What `merge` would do to the project as it is now. It only reads, so it can run in another process."""
    if Path(other).resolve() == Path(project).resolve():
        raise StudioError(f"{other} is the project itself. Choose the other copy.")
    progress.report("Comparing the projects")
    plan = Plan(Path(project), Path(other))
    edit = Edit("merge", list(plan.put.values()), list(plan.removed.values()), lineages=plan.lineages)
    earlier = [(counterpart(plan.before, record), record) for record in plan.put.values()]
    added, changed = sum(old is None for old, _ in earlier), sum(old not in (None, new) for old, new in earlier)
    return edit, MergeReport(added, changed + len(plan.removed), plan.conflicts)


def take_theirs(project: Project, conflict: Conflict) -> None:
    """Settles a conflict the other way, in one step."""
    document, ours, theirs = project.document, conflict.ours, conflict.theirs
    put = [record for record in conflict.needs if counterpart(document, record) is None]
    remove = [ours] if ours and (theirs is None or theirs.id != ours.id) else []
    if theirs is None and ours:
        remove += document.dependants(ours)
    if isinstance(theirs, Label) and rests_on_other(conflict.needs, partial(counterpart, document)):
        theirs = theirs.in_doubt()
    if theirs:
        put.append(theirs)
        if rests_on_other([theirs], partial(counterpart, document)):
            put += [label.in_doubt() for label in labels_on(document, theirs)]
    # A photo that comes back lacks some of its labels, so it cannot be complete.
    put = [
        replace(each, status="open") if isinstance(each, PhotoRecord) and each.id not in document.photos else each
        for each in put
    ]
    lineages = {record.id: (*conflict.lineage, new_revision()) for record in (ours, theirs) if record}
    project.apply(Edit("take their version", put, remove, lineages=lineages))
