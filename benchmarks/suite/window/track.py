"""The Track workspace."""

import shutil
from functools import partial

import studio
from suite.driving import rest


def _markers(u, c):
    desk, drop = u.footage("Markers", "photos", "camera.json")
    desk.markers.choose_dictionary(c.dictionary)
    desk.markers.choose_side(c.side)
    sweep = desk.markers.sweep
    u.timed(drop, lambda: len(sweep.results) == desk.reel.player.count == c.size)
    return [[marker.id for marker in sweep.results[index].markers] for index in range(c.size)]


def _marker_sheet(u, c):
    from studio.gui.track.markers.writing import sheet

    markers = u.footage("Markers")[0].markers
    write = sheet(markers, studio.load_dictionary("5X5_1000"), range(1, c.size + 1), 0.05, "A4")
    u.timed(lambda: write(c.out / "out.pdf"))


def _scan(u, c):
    desk, drop = u.footage("Objects", "carton-scan.mp4", "camera.json")
    drop()
    objects = desk.objects
    rest(u.window, lambda: objects.player.count == c.size and objects.player.picture)
    objects.scanner.box = studio.Box(*c.box)
    u.timed(objects.scanner.start)
    shutil.copy(objects.shelf.path_of(objects.shelf.selected), c.out)


def _map(u, c):
    objects = u.shelved()
    before = objects.selected
    u.timed(lambda: objects.change(partial(studio.sized_by_side, metres=0.24)), lambda: objects.selected is not before)
    shutil.copy(objects.shelf.path_of(objects.shelf.selected), c.out / "carton.map")


def _mesh(u, c):
    from studio.gui.track.objects.writing import mesh

    write = mesh(u.shelved())
    u.timed(lambda: write(c.out / "carton.glb"))


def _track(u, c):
    objects = u.shelved("carton-track.mp4", "camera.json")
    rest(u.window, lambda: objects.player.count == c.size)
    u.timed(objects.track, lambda: objects.run.complete)
    found = objects.run.of(objects.shelf.selected)
    return [found[index].camera_from_object.matrix if index in found else None for index in range(c.size)]


CASES = {
    "markers": _markers,
    "marker-sheet": _marker_sheet,
    "scan": _scan,
    "map": _map,
    "mesh": _mesh,
    "track": _track,
}
