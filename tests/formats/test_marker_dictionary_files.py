import cv2
import numpy as np
import pytest

from studio import StudioError, load_dictionary

HEAD = "%YAML:1.0\nnmarkers: 2\nmarkersize: 4\n"
FIRST = 'marker_0: "1011010100110010"\n'


@pytest.mark.parametrize("suffix", [".yml", ".xml", ".json"])
def test_a_dictionary_that_opencv_wrote_has_the_patterns_that_it_draws(tmp_path, suffix):
    family, path = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_5X5_50), tmp_path / f"own{suffix}"
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    family.writeDictionary(storage)
    storage.release()
    read = load_dictionary(str(path))
    assert (read.name, len(read)) == ("own", 50)
    assert all(np.array_equal(read.pattern(each), family.generateImageMarker(each, 7) > 0) for each in range(50))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fx: 500", "no dictionary of markers"),
        (HEAD + FIRST, "nmarkers is 2, but it lists 1"),
        (HEAD + FIRST + 'marker_2: "0000111110011010"', "no marker_1"),
        (HEAD + FIRST + 'marker_1: "000011111001101"', "marker_1 must be 16 zeros and ones"),
        (HEAD + FIRST + 'marker_1: "0000111110011012"', "marker_1 must be 16 zeros and ones"),
        (HEAD + FIRST + 'marker_1: "0100110010101101"', "0 and 1 have the same pattern"),
        ("nmarkers: 0\nmarkersize: 4", "nmarkers must be a whole number"),
        ('nmarkers: 1\nmarkersize: 3\nmarker_0: "101100011"', "4 to 7 can be read"),
    ],
)
def test_a_faulty_dictionary_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "own.yml").write_text(text)
    with pytest.raises(StudioError, match=rf"own\.yml.*{message}"):
        load_dictionary(tmp_path / "own.yml")
