from pathlib import Path

import ezdxf
import numpy as np
import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from studio.formats.plan import Drawing, read_drawing
from studio.runtime.errors import StudioError


def shade(drawing: Drawing, x: float, y: float) -> int:
    (left, bottom), (right, top) = drawing.bounds
    rows, columns, _ = drawing.pixels.shape
    return drawing.pixels[int((top - y) / (top - bottom) * rows), int((x - left) / (right - left) * columns), 0]


def test_a_wide_transparent_picture_keeps_its_own_pixels_as_the_unit(tmp_path: Path) -> None:
    pixels = np.zeros((100, 5000, 4), np.uint8)
    pixels[:20, 4000:, 3] = 255
    Image.fromarray(pixels).save(tmp_path / "plan.png")
    drawing = read_drawing(tmp_path / "plan.png")
    assert (drawing.bounds, drawing.scale) == (((0, 0), (5000, 100)), None)
    assert (shade(drawing, 4100, 90), shade(drawing, 4100, 10), shade(drawing, 3900, 90)) == (0, 255, 255)


def test_a_page_of_a_pdf_is_chosen(tmp_path: Path) -> None:
    page = Canvas(str(path := tmp_path / "plan.pdf"), (800, 200))
    page.showPage()
    page.rect(100, 150, 20, 20, fill=1)
    page.save()
    drawing = read_drawing(path, 1)
    assert (drawing.pages, drawing.bounds) == (2, ((0, 0), (800, 200)))
    assert (shade(drawing, 110, 160), shade(drawing, 110, 40), shade(read_drawing(path), 110, 160)) == (0, 255, 255)
    with pytest.raises(StudioError, match="2 pages, so there is no page 3"):
        read_drawing(path, 2)


def test_a_dxf_gives_its_unit_and_the_lines_of_each_visible_layer(tmp_path: Path) -> None:
    document, east = ezdxf.new(units=ezdxf.units.MM), 665_000_000
    model = document.modelspace()
    corners = [(east, 0), (east + 20_000, 0), (east + 20_000, 8000), (east, 8000)]
    model.add_lwpolyline(corners, close=True, dxfattribs={"layer": "Walls"})
    document.blocks.new("column").add_circle((0, 0), 100)
    model.add_blockref("column", (east + 5000, 6000), {"layer": "Columns", "xscale": 3, "yscale": 3})
    model.add_text("Hall", height=500, dxfattribs={"layer": "Names", "insert": (east + 9000, 2000)})
    document.layers.add("Hidden").off()
    model.add_line((0, 0), (1, 1), {"layer": "Hidden"})
    document.saveas(path := tmp_path / "plan.dxf")
    drawing = read_drawing(path)
    assert (drawing.scale, list(drawing.lines)) == (0.001, ["Columns", "Walls"])
    np.testing.assert_array_equal(drawing.lines["Walls"], [[*corners, corners[0]]])
    (circle,) = drawing.lines["Columns"]
    assert len(circle) > 16
    np.testing.assert_allclose(np.linalg.norm(circle - (east + 5000, 6000), axis=1), 300, atol=1)
    assert shade(drawing, east + 5300, 6000) < 100 < shade(drawing, east + 5300, 1000)
    path.write_bytes(path.read_bytes()[:-5000])
    with pytest.raises(StudioError, match="cut off"):
        read_drawing(path)


def test_blocks_that_multiply_past_the_limit_are_refused(tmp_path: Path) -> None:
    document = ezdxf.new()
    document.blocks.new("0").add_line((0, 0), (1, 1))
    for level in range(1, 9):
        block = document.blocks.new(str(level))
        for place in range(10):
            block.add_blockref(str(level - 1), (place, 0))
    document.modelspace().add_blockref("8", (0, 0))
    document.saveas(tmp_path / "plan.dxf")
    with pytest.raises(StudioError, match="more than 500,000"):
        read_drawing(tmp_path / "plan.dxf")


@pytest.mark.parametrize("name", ["plan.pdf", "plan.dxf", "plan.png", "plan.dwg"])
def test_what_is_no_plan_is_refused_by_name(tmp_path: Path, name: str) -> None:
    (tmp_path / name).write_text("a shopping list")
    with pytest.raises(StudioError, match=name):
        read_drawing(tmp_path / name)
