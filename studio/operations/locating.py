"""Where in a project's venue a photo was taken."""

import os
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from studio.formats.photo import Photo, read_reduced_photo, reduced_pixels
from studio.geometry.camera import Camera
from studio.operations.coverage import sightlines_of
from studio.operations.detector_files import detector_files
from studio.operations.files import checked_mesh
from studio.operations.find import sought_of
from studio.operations.inputs import CameraLike, PathLike, PhotoLike, choose_camera, load_photo
from studio.operations.landmarks import landmarks_of, markers_among
from studio.operations.loaded import networks_folder
from studio.operations.map_files import checked_map
from studio.operations.venues import venue_of
from studio.positioning.printed import PrintedMarker, check_distinct
from studio.positioning.result import Location
from studio.positioning.scanned import ScannedObject
from studio.project.document import Document
from studio.project.project import read_document
from studio.project.records import MeshRecord
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress
from studio.runtime.threads import serial_algebra

WORKING_SIDE = 960
"""Photos are reduced until their longer side is between this and twice this."""
SMALLEST_SIDE, LONGEST_SHAPE = 32, 8
"""A picture that is smaller, or longer by more than this many times, shows no landmark."""


class Locator:
    """A project's venue, landmarks and detectors, loaded once. It takes one photo at a time.

    With `warm`, it rehearses a search, so that the first photo is answered as quickly as the rest.
    """

    def __init__(
        self,
        project: PathLike | Document,
        *,
        networks: PathLike | None = None,
        warm: bool = True,
        progress: Progress = SILENT,
    ) -> None:
        from studio.positioning.locate import Scene

        name, document = (
            ("The project", project) if isinstance(project, Document) else (project, read_document(Path(project)))
        )
        record, placed = venue_of(document), landmarks_of(document)
        if record is None or not placed:
            lacking = "landmarks" if record else "venue"
            raise StudioError(f"{name} has no {lacking}. Add {'some' if record else 'one'} in the Venue workspace.")
        # Objects with the same content are one to the detector, whatever they are called.
        things = [document.thing_of(each) for each in placed]
        keys = [each if isinstance(each, PrintedMarker) else each.digest for each in things]
        objects = {each.digest: each for each in things if isinstance(each, MeshRecord)}
        markers = [each for each in things if isinstance(each, PrintedMarker)]
        check_distinct(markers_among(placed))
        files = detector_files(list(objects), networks)
        if untrained := [mesh.name for digest, mesh in objects.items() if digest not in files]:
            raise StudioError(
                f"{networks_folder(networks)} has no detector for {', '.join(untrained)}. "
                "Make one with 'studio train --kind detector'."
            )
        progress.report("Loading the landmarks")
        meshes = [checked_mesh(mesh) for mesh in objects.values()]
        sought = sought_of(meshes, networks, [mesh.symmetries for mesh in objects.values()])
        maps = {each.digest: checked_map(each) for each in things if isinstance(each, ScannedObject)}
        sightlines = sightlines_of(record.venue, progress)

        self.name, self.venue, self.goals, self.space = record.name, record.venue, record.goals, sightlines.space
        self.landmarks = tuple(each.landmark for each in placed)
        sought = [replace(each, copies=keys.count(digest)) for digest, each in zip(objects, sought, strict=True)]
        places = tuple(map([*objects, *markers, *maps].index, keys))
        self.scene = Scene(sightlines, record.goals.zones, self.landmarks, (*sought, *markers, *maps.values()), places)
        self.meshes = tuple(map(self.scene.mesh_of, places))
        """Of each landmark. A marker's is its sheet, and a map's its coarse mesh."""
        if warm:
            self.scene.warm_up(progress)

    @serial_algebra()
    def locate(
        self,
        photo: PhotoLike | bytes,
        *,
        camera: CameraLike | None = None,
        focal_px: float | None = None,
        memory: str | None = None,
    ) -> Location:
        """`photo` may be a file's content. Cameras and focal lengths are in the pixels of the whole upright photo.

        A `camera` is taken as exact. Otherwise the focal length is estimated, starting from `focal_px` or EXIF's, which
        count as good to a few per cent, or else from an earlier answer's `memory` and from what phones usually have.
        """
        from studio.positioning.focal import Belief
        from studio.positioning.locate import NOTHING, locate_in

        began, picture = time.perf_counter(), _reduced(photo)
        height, width = picture.pixels.shape[:2]
        full, seconds = picture.full_size or (width, height), {"decode": time.perf_counter() - began}
        if focal_px is not None and not 0 < focal_px < np.inf:
            raise StudioError("The focal length must be a number of pixels above zero.")
        if min(width, height) < max(SMALLEST_SIDE, max(width, height) / LONGEST_SHAPE):
            return Location("no_landmark", NOTHING, seconds=seconds, memory=memory)
        if camera is None:
            known = Camera.centred(1, width, height)
            belief = Belief.before(known, picture.focal_px if focal_px is None else focal_px * width / full[0])
        else:
            known = choose_camera(full[0], full[1], None, camera, picture.orientation)[0].resized(width, height)
            belief = Belief(float(np.log(known.fx)), 0, "given")
        location = locate_in(self.scene, picture.pixels, known, belief, memory)
        position = location.position and replace(location.position, camera=location.position.camera.resized(*full))
        return replace(location, position=position, seconds=seconds | location.seconds)


def locate(
    project: PathLike | Document,
    photo: PhotoLike | bytes,
    *,
    camera: CameraLike | None = None,
    focal_px: float | None = None,
    networks: PathLike | None = None,
    progress: Progress = SILENT,
) -> Location:
    """For one photo. For more, keep a `Locator`."""
    locator = Locator(project, networks=networks, warm=False, progress=progress)
    return locator.locate(photo, camera=camera, focal_px=focal_px)


def location_json(location: Location) -> dict[str, Any]:
    """With no position, the keys that describe it are null."""
    at = location.position
    return {
        "outcome": location.outcome,
        "message": location.message,
        "voxel": at and list(at.voxel),
        "venue_from_camera": at and at.venue_from_camera.matrix.tolist(),
        "position_sigma": at and at.sigma,
        "position_covariance": at and [list(row) for row in at.covariance],
        "zone": at and at.zone,
        "K": at and at.camera.matrix.tolist(),
        "size": at and [at.camera.width, at.camera.height],
        "focal_source": at and at.focal_source,
        "focal_doubt": at and at.focal_doubt,
        "landmarks": [
            {
                "index": each.index,
                "camera_from_object": each.camera_from_object.matrix.tolist(),
                "confidence": each.confidence,
            }
            for each in (at.landmarks if at else ())
        ],
        "memory": location.memory,
        "seconds": location.seconds,
    }


def _reduced(photo: PhotoLike | bytes) -> Photo:
    if isinstance(photo, bytes | str | os.PathLike):
        return read_reduced_photo(photo if isinstance(photo, bytes) else Path(photo), WORKING_SIDE)
    whole = load_photo(photo)
    pixels, (height, width) = reduced_pixels(whole.pixels, WORKING_SIDE), whole.pixels.shape[:2]
    focal_px = whole.focal_px and whole.focal_px * pixels.shape[1] / width
    return Photo(pixels, focal_px, full_size=whole.full_size or (width, height))
