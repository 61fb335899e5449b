"""What the worker runs for this workspace, under the rules of `studio.gui.jobs`."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from studio.calibration.board import Board
from studio.calibration.prior import FocalPrior
from studio.calibration.result import Calibration
from studio.formats.photo import PhotoHeader, read_photo, read_photo_header, write_picture
from studio.geometry.arrays import Pixels, normalised
from studio.geometry.camera import Camera
from studio.geometry.pose import about_centre, looking_along
from studio.operations.targets import Shot
from studio.runtime.progress import Progress

SAMPLE_BOARD = Board(9, 6, 0.025)
SAMPLE_CAMERA = Camera(820, 820, 515, 380, 1024, 768, (-0.24, 0.07))
SAMPLE_VIEWS = (
    ((0.35, -0.75, 0.8), (0.0, 0.01, 0.33)),
    ((-0.6, -0.2, 1), (-0.045, -0.03, 0.36)),
    ((0.55, 0.35, 1), (0.05, 0.035, 0.36)),
)
"""The direction of view in the board's frame, and the board's middle in the camera's."""


def calibrate(
    shots: Sequence[Shot], lens: str, prior: FocalPrior | None, pixel_pitch: float | None, weights: Path | None,
    *, progress: Progress,
) -> Calibration:  # fmt: skip
    progress.report("Starting to calibrate")
    from studio.gui.jobs import NoWeights
    from studio.learning.pretrained import ModelUnavailable
    from studio.operations.calibrate import calibrate_shots

    try:
        return calibrate_shots(
            shots, lens=lens, prior=prior, pixel_pitch=pixel_pitch, weights=weights, progress=progress
        )
    except ModelUnavailable as error:
        raise NoWeights(str(error)) from error


def undistort(photo: Path, camera: Camera, *, progress: Progress) -> tuple[Pixels, Camera]:
    progress.report("Undistorting")
    from studio.geometry.undistort import undistorted

    return undistorted(read_photo(photo).pixels, camera)


def calibration_text(calibration: Calibration, *, progress: Progress) -> str:
    from studio.operations.calibrate import calibration_json

    return json.dumps(calibration_json(calibration), indent=2)


def export(calibration: Calibration, out: Path, file_format: str, *, progress: Progress) -> None:
    progress.report(f"Writing {out.name}")
    from studio.operations.camera_export import export_camera

    export_camera(calibration, out, file_format)


def print_board(board: Board, out: Path, paper: str, *, progress: Progress) -> Board:
    progress.report(f"Writing {out.name}")
    from studio.operations import boards

    return boards.print_board(board, out, paper=paper)


def make_sample(folder: Path, *, progress: Progress) -> dict[Path, PhotoHeader]:
    """Photos of `SAMPLE_BOARD`. The camera that took them is not handed on."""
    from studio.synthesis.boards import photograph_board

    generator, headers = np.random.default_rng(0), {}
    for index, (direction, middle) in enumerate(SAMPLE_VIEWS):
        progress.report("Making the sample", index / len(SAMPLE_VIEWS))
        turn = looking_along(normalised(np.array(direction)))
        pose = about_centre(turn, np.array(middle), SAMPLE_BOARD.corners.mean(0))
        path = folder / f"board-{index + 1}.png"
        write_picture(path, photograph_board(SAMPLE_BOARD, SAMPLE_CAMERA, pose, generator, blur=1.2, noise=7))
        headers[path] = read_photo_header(path)
    return headers
