"""The files that are written of objects: maps, meshes, trajectories and the overlay video. No Qt."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from studio.gui.state.session import Notice
from studio.gui.track.objects import jobs
from studio.gui.track.objects.shelf import map_files
from studio.gui.track.objects.state import Objects
from studio.gui.track.state.reel import Write
from studio.runtime.errors import StudioError


def tracked(objects: Objects, job: Callable[..., Path], *, only_selected: bool = False) -> Write:
    """Writes what was tracked, which must be all of the footage."""
    run, footage, name = objects.run, objects.player.footage, objects.shelf.selected
    if footage is None or not run.complete or not run.cards:
        raise StudioError(
            f"{'Wait until all is tracked' if run.running else 'Press F5 to track the footage'}, then export."
        )
    if only_selected and not run.of(name):
        raise StudioError(f"{name} has no pose in this footage. Select a map that was tracked.")
    cards = {each: card for each, card in run.cards.items() if each == name or not only_selected}
    unscaled = ", ".join(each for each, card in cards.items() if not card.scaled)
    advice = f" Unscaled, so not in metres: {unscaled}." if unscaled else ""
    return _writer(objects, partial(job, footage, [run.results[index] for index in range(len(footage))], cards), advice)


def selected_map(objects: Objects) -> Write:
    return _writer(objects, partial(jobs.save_copy, objects.shelf.path_of(objects.shelf.selected or "")), "")


def mesh(objects: Objects) -> Write:
    def made(path: Path) -> None:
        objects.mesh_file = path
        objects.session.tell(Notice(f"Wrote {path}. Add it to the project to annotate it.", "annotate_mesh", good=True))

    job = partial(jobs.make_mesh, objects.shelf.path_of(objects.shelf.selected or ""))
    return lambda out: objects.reel.write(job, out, map_files(), made)


def _writer(objects: Objects, job: Callable[..., Path], advice: str) -> Write:
    return lambda out: objects.reel.write(job, out, map_files(), partial(objects.reel.tell_written, advice))
