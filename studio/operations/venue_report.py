"""The planner's report: the cameras' coverage, and where phones can be located."""

from collections.abc import Sequence
from pathlib import Path

from studio.coverage.goals import Goals
from studio.coverage.report import write_report
from studio.operations.coverage import CamerasLike, compare_layouts, coverage, load_layout, sightlines_of
from studio.operations.inputs import PathLike
from studio.operations.phone_pages import phone_pages
from studio.operations.reach import Placed, beacons_of, placed_in
from studio.operations.sites import VenueLike, open_site
from studio.positioning.reach import PhoneCoverage
from studio.project.project import read_document
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress


def coverage_report(
    venue: VenueLike,
    cameras: CamerasLike | None,
    out: PathLike,
    *,
    goals: Goals | None = None,
    others: Sequence[CamerasLike] = (),
    title: str | None = None,
    landmarks: Sequence[Placed] | None = None,
    progress: Progress = SILENT,
) -> None:
    """Writes the PDF for one layout, with the figures of `others` beside it. `landmarks` are by default a project's."""
    site = open_site(venue, progress=progress)
    layout = site.layout(None) if cameras is None else load_layout(cameras, site)
    compared = compare_layouts(site, others, goals=goals, progress=progress) if others else []
    if landmarks is None:
        landmarks = placed_in(read_document(site.project)) if site.project else ()
    try:
        beacons, notes = beacons_of(landmarks, progress), site.notes
    except StudioError as error:
        # The cameras' figures do not depend on a landmark's file.
        beacons, notes = [], (*site.notes, f"Where phones can be located is left out: {error}")
    phones = PhoneCoverage(sightlines_of(site, progress), beacons, goals or site.goals)
    write_report(
        Path(out),
        coverage(site, layout, goals=goals, progress=progress),
        title=title or site.name,
        layout_name=layout.name,
        drawing=site.drawing,
        others=[(each.layout.name, each.summary) for each in compared],
        notes=notes,
        last_pages=phone_pages(phones, site.drawing) if beacons else (),
        progress=progress,
    )
