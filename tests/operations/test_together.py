import numpy as np
from scipy.spatial.transform import Rotation

import studio
from studio.geometry.box import Box
from studio.geometry.mesh import Mesh
from studio.geometry.pose import Pose, about_centre, looking_along
from studio.synthesis.sample import snapshot

CAMERA = studio.Camera.centred(800, 640, 480)
PLACES = np.array([[-0.16, -0.1, 0], [0.15, -0.12, 0], [-0.17, 0.17, 0], [0.16, 0.16, 0]])


def test_doubtful_objects_are_searched_again_on_their_table(engine, segmenter_weights, errors, monkeypatch):
    # This clean photo leaves no pose in doubt.
    monkeypatch.setattr("studio.operations.together.CLEAR", 1.1)
    camera_from_table = about_centre(
        looking_along(np.array([0, 1, -0.9]), (0, 0, -1)), np.array([0, 0, 0.8]), np.zeros(3)
    )
    placed = Pose(Rotation.from_rotvec(np.outer([0.4, 2.2, 3.6, 0], [0, 0, 1])).as_matrix(), PLACES)
    scene = Mesh(tuple(part for each in placed for part in engine.moved(each).parts))
    photo, truth = snapshot(scene, CAMERA, camera_from_table, np.random.default_rng(0)), camera_from_table @ placed
    boxes = [Box(*pixels.min(0), *np.ptp(pixels, axis=0)) for pixels in CAMERA.project(truth.apply(engine.hull))]
    boxes[3] = boxes[3]._replace(width=0.4 * boxes[3].width)
    photo[:230, round(boxes[3].x + boxes[3].width) :] = 150
    stages = []

    class Stages(studio.Progress):
        def report(self, stage, fraction=None):
            stages.append(stage)

    objects = [studio.Boxed(engine, box) for box in (*boxes, (900, 900, 10, 10))]
    *found, outside = studio.estimate_together(photo, objects, camera=CAMERA, progress=Stages())
    assert "outside the photo" in str(outside)
    assert any("on the table" in stage for stage in stages)
    for each, true in zip(found, truth, strict=True):
        assert np.less(errors(each.camera_from_object, true), (4, 12)).all()
