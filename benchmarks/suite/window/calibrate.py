"""The Calibrate workspace."""

from dataclasses import replace

import studio
from suite.driving import rest
from suite.window.user import plain


def _calibrate(u, bench):
    rest(u.window)
    u.timed(bench.solving.start, lambda: bench.solving.result)
    return bench.solving.result.calibration.focal_px


def _calibrate_board(u, c):
    from studio.calibration.board import parse_board

    bench = u.open("Calibrate").bench
    u.workspace.open_files([c.folder / "photos"])
    rest(u.window, lambda: u.session.photo)
    bench.add_board(parse_board(c.board), u.session.photos)
    return _calibrate(u, bench)


def _calibrate_mesh(u, c):
    bench = u.open("Calibrate").bench
    bench.evidence.add_mesh(u.session.mesh.id)
    bench.evidence.save("draw a box", replace(bench.evidence.target, prompt=studio.Prompt(studio.Box(*c.box))))
    return _calibrate(u, bench)


CASES = {
    "calibrate-board": _calibrate_board,
    "calibrate-mesh": _calibrate_mesh,
    "board": plain(
        lambda u, c: u.window.page.bench.print_board(studio.Board(9, 6), "A4", c.out / "out.pdf"),
        lambda u: u.open("Calibrate"),
    ),
}
