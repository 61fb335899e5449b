import cv2
import numpy as np
import pypdfium2
import pytest

from studio import StudioError, print_markers

PIXELS_PER_METRE = 3000


@pytest.mark.parametrize(
    ("name", "ids", "side", "paper", "pages"),
    [("5X5_100", [*range(9), 99, 3], 0.05, "A4", 2), ("APRILTAG_36h11", [586, 7], 0.02, "a5", 1)],
)
def test_opencv_reads_a_sheet_upright_at_true_size_with_white_margins(tmp_path, name, ids, side, paper, pages):
    family = cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, f"DICT_{name}"))
    found, text, cell = [], "", side * PIXELS_PER_METRE / (family.markerSize + 2)
    with pypdfium2.PdfDocument(print_markers(name, ids, side, tmp_path / "sheet.pdf", paper=paper)) as document:
        assert len(document) == pages
        for page in document:
            text += page.get_textpage().get_text_bounded()
            grey = page.render(scale=PIXELS_PER_METRE * 0.0254 / 72).to_numpy()[..., 0].copy()
            corners, read, _ = cv2.aruco.ArucoDetector(family).detectMarkers(grey)
            found += read.ravel().tolist()
            for square in np.reshape(corners, (-1, 4, 2)):
                expected = side * PIXELS_PER_METRE * np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
                assert np.abs(square - square[0] - expected).max() < 3
                (left, top), (right, bottom), reach = *square[[0, 2]].astype(int), int(cell) - 2
                # Any ink in the margin would widen what is measured here.
                ink = 1 - grey[top - reach : bottom + reach, left - reach : right + reach] / 255
                assert [ink.max(0).sum(), ink.max(1).sum()] == pytest.approx([side * PIXELS_PER_METRE] * 2, abs=0.3)
    assert sorted(found) == sorted(ids)
    assert all(f"id {each}" in text for each in ids)
    assert text.count(f"{name.upper()}, {side * 1000:g} mm") == len(ids)


@pytest.mark.parametrize(
    ("ids", "side", "name", "message"),
    [
        ([0], 0.2, "a.pdf", r"up to 144 mm\. It fits on A3"),
        ([0], 50, "a.pdf", "write 50mm"),
        ([0], 0.002, "a.pdf", "at least 5 mm"),
        (range(10**9), 0.05, "a.pdf", "no marker 100"),
        ([], 0.05, "a.pdf", "Give the ids"),
        ([0], 0.05, "a.png", r"end in \.pdf"),
    ],
)
def test_a_sheet_that_cannot_be_printed_is_refused(tmp_path, ids, side, name, message):
    with pytest.raises(StudioError, match=message):
        print_markers("5X5_100", ids, side, tmp_path / name)
    assert not list(tmp_path.iterdir())
