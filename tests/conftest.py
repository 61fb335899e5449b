import numpy as np
import pytest


@pytest.fixture(scope="session", autouse=True)
def own_data_folder(tmp_path_factory):
    """Keeps the user's networks out of the tests, and the tests out of the user's folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STUDIO_HOME", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session")
def engine():
    from studio.synthesis.sample import toy_engine

    return toy_engine()


@pytest.fixture(scope="session")
def scene(engine):
    from studio.synthesis.sample import photograph

    return photograph(engine, np.random.default_rng(0))


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    from studio.operations.sample import make_sample

    return make_sample(tmp_path_factory.mktemp("sample"))


@pytest.fixture(scope="session")
def scan_sample(tmp_path_factory):
    """Short films of the carton. The scan goes a quarter of the way round."""
    from studio.operations.scan_sample import make_scan_sample

    return make_scan_sample(tmp_path_factory.mktemp("carton"), frames=(8, 14), turn=np.pi / 2)


@pytest.fixture(scope="session")
def carton_scan(scan_sample):
    """A scan of `scan_sample` at its real size, with the rendered masks in place of the segmenter's."""
    import studio
    from studio.synthesis.carton import silhouette

    frames = [frame.pixels for frame in studio.open_frames(scan_sample.scan)]

    def outliner(pixels, box):
        return silhouette(scan_sample.scan_poses[[np.array_equal(each, pixels) for each in frames].index(True)])

    given = {"camera": scan_sample.camera, "box": scan_sample.box, "size": scan_sample.length}
    return studio.scan_object(scan_sample.scan, outliner=outliner, **given)


@pytest.fixture(scope="session")
def errors():
    """Degrees and millimetres between two poses."""
    from studio.geometry.pose import rotation_angle

    def errors(found, truth):
        degrees = np.degrees(rotation_angle(found.rotation, truth.rotation))
        return float(degrees), float(1000 * np.linalg.norm(found.translation - truth.translation))

    return errors


@pytest.fixture(scope="session")
def segmenter_weights():
    from studio.learning.pretrained import ModelUnavailable
    from studio.segmentation.weights import weights_folder

    try:
        return weights_folder(None)
    except ModelUnavailable as error:
        pytest.skip(str(error))
