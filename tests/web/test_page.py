"""The page in a real browser, at a phone's size."""

import io
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor, as_completed

import numpy as np
import pytest
from PIL import ExifTags, Image
from PIL.TiffImagePlugin import IFDRational
from playwright.sync_api import expect, sync_playwright

from studio.formats.photo import read_reduced_photo

FLAGS = (
    *("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"),
    *("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream", "--no-proxy-server"),
    # Under a name, loopback is no secure context. No other name is looked up.
    "--host-resolver-rules=MAP venue.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}
ACCENT, WHITE, SHOP_ARROW = (91, 157, 255), (255, 255, 255), (76, 245, 146)
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(museum, tmp_path_factory):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("There is no chromium on PATH.")
    video = shutil.copy(museum.visitor, tmp_path_factory.mktemp("camera") / "visitor.mjpeg")
    with sync_playwright() as playwright:
        flags = [*FLAGS, f"--use-file-for-fake-video-capture={video}"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def page(browser, start):
    faults = []
    with browser.new_context(**PHONE) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on(
            "console",
            lambda line: "Failed to load resource" in line.text or line.type != "error" or faults.append(line.text),
        )
        yield page
    assert not faults


def choose(page, content, state):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Take a photo").click()
    with page.expect_response("**/api/locate"):
        chooser.value.set_files({"name": "photo.jpg", "mimeType": "image/jpeg", "buffer": content})
    expect(page.locator("#status")).to_have_attribute("data-state", state)


def painted(page, name, colour):
    """(n, 2): the x and y of a canvas's pixels that have about this colour, and its size."""
    with Image.open(io.BytesIO(page.locator(name).screenshot())) as shot:
        return np.argwhere(np.abs(np.asarray(shot.convert("RGB"), int) - colour).max(-1) < 12)[:, ::-1], shot.size


def test_a_photo_shows_the_place_the_box_and_the_signs(page, start, museum, photo, blank):
    served, requests = start("secret"), []
    page.on("request", lambda request: requests.append((request.url, request.headers.get("referer", ""))))
    page.goto(f"{served.url}#token=secret")
    choose(page, photo, "located")
    (answer,) = served.answers
    venue = served.client.get("/api/venue", headers={"Authorization": "Bearer secret"}).json()
    pose, (landmark,) = np.array(answer["venue_from_camera"]), venue["landmarks"]
    assert np.linalg.norm(pose[:3, 3] - museum.venue_from_camera.translation) < 0.1
    assert page.inner_text("#voxel") == ", ".join(map(str, answer["voxel"]))
    assert page.inner_text("#headline") == answer["zone"]
    assert page.inner_text("h1") == page.title() == museum.markup
    assert page.locator("img[src=x], b").count() == 0
    to_shop = np.linalg.norm(np.subtract(landmark["signs"][1]["towards"], pose[:3, 3])[:2])
    assert {f"Shop, {to_shop:.1f} m", museum.markup} <= set(page.locator("#signs li").all_text_contents())
    assert all(url.startswith((served.url, "blob:", "data:")) and "secret" not in url + by for url, by in requests)
    assert page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]") == [390, 780]

    box, stage = painted(page, "#picture", ACCENT)
    corners = (landmark["corners"] - pose[:3, 3]) @ pose[:3, :3] @ np.transpose(answer["K"])
    scale = min(np.divide(stage, answer["size"]))
    corners = (corners[:, :2] / corners[:, 2:] - np.divide(answer["size"], 2)) * scale + np.divide(stage, 2)
    assert np.array([box.min(0), box.max(0)]) == pytest.approx(np.array([corners.min(0), corners.max(0)]), abs=7)
    # The shop lies to the right and behind the visitor.
    arrow = painted(page, "#picture", SHOP_ARROW)[0]
    assert (arrow.max(0) - corners[7] > [40, 0]).all() and arrow[:, 0].min() > corners[7, 0] - 12
    ring, (width, height) = painted(page, "#map", WHITE)
    bounds = np.array(venue["floor"]["bounds"])
    scale = min((width - 20, height - 36) / np.ptp(bounds, axis=0))
    assert ring.mean(0) == pytest.approx(
        (pose[:2, 3] - bounds.mean(0)) * [scale, -scale] + [width / 2, height / 2 - 8], abs=2
    )

    choose(page, blank(), "unknown")
    assert page.inner_text("#headline") == "No position"
    assert page.locator("#facts").is_hidden() and not len(painted(page, "#map", WHITE)[0])
    choose(page, b"no picture", "failed")
    assert served.uploads[-1].photo == b"no picture"
    assert "not a picture" in page.inner_text("#detail")


@pytest.mark.parametrize("endian", "<>")
def test_a_large_photo_is_reduced_upright_with_its_focal_length_and_no_gps(page, start, endian):
    exif, tags = Image.Exif(), ExifTags.Base
    exif.endian, exif[tags.Orientation] = endian, 6
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitudeRef] = "N"
    sensor = {
        tags.FocalLength: IFDRational(43, 10),
        tags.FocalPlaneXResolution: IFDRational(6000),
        tags.FocalPlaneResolutionUnit: 3,
    }
    exif.get_ifd(ExifTags.IFD.Exif).update(sensor if endian == "<" else {tags.FocalLengthIn35mmFilm: 26})
    picture = Image.new("L", (3200, 2400))
    picture.paste(255, (0, 0, 800, 800))
    picture.save(file := io.BytesIO(), "JPEG", exif=exif)
    served = start()
    page.goto(served.url)
    choose(page, file.getvalue(), "unknown")
    whole, sent = (read_reduced_photo(each, 1600) for each in (file.getvalue(), served.uploads[0].photo))
    assert sent.full_size == (1200, 1600)
    assert sent.focal_px == pytest.approx(whole.focal_px)
    assert np.abs(sent.pixels.astype(int) - whole.pixels).mean() < 1
    with Image.open(io.BytesIO(served.uploads[0].photo)) as image:
        assert ExifTags.IFD.GPSInfo not in image.getexif()


def test_the_live_camera_waits_its_turn_and_passes_the_memory_back(page, start, museum, blank):
    served, flying = start(queue=1), [0]
    page.goto(served.url)
    expect(page.locator("#live")).to_be_enabled()
    page.on("request", lambda request: request.method == "POST" and flying.append(flying[-1] + 1))
    page.on("response", lambda response: response.request.method == "POST" and flying.append(flying[-1] - 1))
    served.attending.clear()
    time.sleep(0.1)
    with ThreadPoolExecutor(2) as pool:
        # Once one of two is refused, the other has the only place.
        next(as_completed([pool.submit(served.locate, blank()) for _ in range(2)], 30))
        with page.expect_response(lambda response: response.status == 429):
            page.get_by_role("button", name="Live camera").click()
        served.attending.set()
    while len(served.answers) < 3:
        page.wait_for_event("response")
    expect(page.locator("#voxel")).to_have_text(re.compile(r"\d+, \d+, \d+"))
    stream = page.evaluate_handle("document.querySelector('video').srcObject")
    page.get_by_role("button", name="Stop camera").click()
    assert not stream.evaluate("stream => stream.active")
    assert max(flying) == 1
    first = served.answers[1]
    assert np.linalg.norm(np.array(first["venue_from_camera"])[:3, 3] - museum.venue_from_camera.translation) < 0.2
    assert first["memory"] and [each.memory for each in served.uploads[1:3]] == [None, first["memory"]]


def test_it_says_when_the_token_or_https_is_missing(page, start):
    url = f"http://venue.test:{start('secret').port}/"
    page.goto(url)
    expect(page.locator("#detail")).to_contain_text("Scan the venue")
    page.goto(f"{url}#token=secret")
    expect(page.locator("#note")).to_contain_text("needs HTTPS")
    page.get_by_role("button", name="Live camera").click()
    expect(page.locator("#detail")).to_contain_text("needs HTTPS")
