"""A project's venue and its layouts of cameras."""

from collections.abc import Container
from dataclasses import replace
from itertools import chain, count

from studio.coverage.goals import Goals
from studio.coverage.layout import Layout
from studio.coverage.venue import Venue
from studio.operations.inputs import PathLike
from studio.operations.projects import opened
from studio.project.document import Document
from studio.project.project import Edit, Project
from studio.project.records import LayoutRecord, VenueRecord
from studio.runtime.errors import StudioError


def venue_of(document: Document) -> VenueRecord | None:
    return next(iter(document.venues.values()), None)


def layouts_of(document: Document) -> list[LayoutRecord]:
    """Oldest first."""
    venue = venue_of(document)
    return document.layouts.owned_by(venue.id) if venue else []


def layout_named(document: Document, name: str) -> LayoutRecord | None:
    return next((record for record in layouts_of(document) if record.layout.name == name), None)


def set_venue(project: Project | PathLike, name: str, venue: Venue, goals: Goals | None = None) -> VenueRecord:
    """Takes the place of the project's venue, whose layouts stay. So do its goals, unless others are given."""
    with opened(project) as changed:
        old = venue_of(changed.document)
        record = replace(old, name=name, venue=venue) if old else VenueRecord(name, venue)
        record = replace(record, venue=_resolved(venue), goals=goals or record.goals)
        if record != old:
            changed.apply(Edit("change venue" if old else "add venue", put=[record]))
    return record


def store_layout(project: Project | PathLike, layout: Layout) -> LayoutRecord:
    """Adds it, in place of any layout with its name."""
    with opened(project) as changed:
        if (venue := venue_of(changed.document)) is None:
            raise StudioError(f"{changed.path} has no venue for a layout to stand in. Add one first.")
        old = layout_named(changed.document, layout.name)
        record = replace(old, layout=layout) if old else LayoutRecord(venue.id, layout)
        if record != old:
            changed.apply(Edit("change layout" if old else "add layout", put=[record]))
    return record


def unused_name(name: str, taken: Container[str]) -> str:
    """With a number after it, if need be."""
    return next(each for each in chain([name], (f"{name} {number}" for number in count(2))) if each not in taken)


def _resolved(venue: Venue) -> Venue:
    return replace(venue, path=venue.path and venue.path.resolve())
