"""The error that `studio reach` expects beside that of located photos, on rendered views of the sample museum.

python benchmarks/reach.py [--views 4]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import studio
from studio.calibration.prior import EXIF_DOUBT
from studio.coverage.space import Cell
from studio.geometry.arrays import normalised
from studio.operations.landmarks import add_landmark
from studio.operations.locating import Locator
from studio.positioning.reach import PHONE
from studio.synthesis.sample import snapshot
from studio.synthesis.venues import museum

DISTANCES = 0.6, 1.0, 1.5, 2.2, 3.0, 3.9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--views", type=int, default=4, help="At each distance.")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    generator = np.random.default_rng(arguments.seed)
    with tempfile.TemporaryDirectory() as folder:
        sample, project = studio.make_sample_venue(folder), Path(folder, "museum.studio")
        studio.store_site(project, studio.Site(sample.name, sample.venue, sample.goals))
        add_landmark(project, sample.landmarks[0][0], sample.venue_from_engine)
        locator, models = Locator(project), [studio.phone_coverage(project, exif=exif) for exif in (True, False)]
    engine = models[0].beacons[0]
    scene = studio.Mesh(museum().parts + engine.mesh.moved(engine.venue_from_object).parts)
    print("distance  radius px  EXIF   located  expected cm  stated cm  RMS error cm")
    for distance in DISTANCES:
        turns = generator.uniform(0, 2 * np.pi, 200)
        rise = min(1.5 - engine.centre[2], 0.6 * distance)
        across = np.sqrt(distance**2 - rise**2)
        places = engine.centre + np.column_stack([across * np.cos(turns), across * np.sin(turns), 0 * turns + rise])
        places = places[(models[0].space.cell_at(places) == Cell.FREE) & models[0].at_points(places).located]
        places = places[: arguments.views]
        found: list[list[tuple[float, float]]] = [[], []]
        for place in places:
            pose = studio.aimed_at(place, engine.centre + generator.normal(0, 0.08 * distance, 3))
            camera = studio.Camera.centred(2 * PHONE.fx * generator.uniform(0.85, 1.15), 1280, 960)
            pixels = snapshot(scene, camera, pose.inverse(), generator, normalised(np.array([0.3, -0.7, 0.65])))
            for errors, focal in zip(found, (camera.fx * generator.normal(1, EXIF_DOUBT), None), strict=True):
                if at := locator.locate(pixels, focal_px=focal).position:
                    errors.append((at.sigma, float(np.linalg.norm(at.venue_from_camera.translation - place))))
        for model, errors, exif in zip(models, found, ("yes", "no"), strict=True):
            expected = 100 * np.median(model.at_points(places).error)
            stated, error = 100 * np.sqrt(np.mean(np.square(errors or [(np.nan, np.nan)]), axis=0))
            size, share = engine.mesh.radius * PHONE.fx / distance, f"{len(errors)} of {len(places)}"
            print(f"{distance:8.1f} {size:10.0f}  {exif:4} {share:>9} {expected:12.1f} {stated:10.1f} {error:13.1f}")


if __name__ == "__main__":
    main()
