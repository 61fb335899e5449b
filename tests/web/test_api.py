import asyncio
import base64
import gc
import http.client
import io
import json
import socket
import struct
import sys
import time
import zlib
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing

import numpy as np
import pytest
from PIL import Image

from studio.web.answers import FLOOR, WALL
from studio.web.desk import Desk
from studio.web.limits import Refusal
from studio.web.uploads import Upload

FORM = {"Content-Type": "multipart/form-data; boundary=b"}
OPENING = b'--b\r\nContent-Disposition: form-data; name="photo"; filename="a.jpg"\r\n\r\n'


def refusal(response):
    answer = response.json()
    assert answer["message"]
    assert answer["voxel"] is answer["venue_from_camera"] is answer["position_sigma"] is None
    return response.status_code, answer["outcome"]


def begun(served, length, sent=b""):
    """An upload of which only the headers and `sent` have gone out."""
    connection = http.client.HTTPConnection("127.0.0.1", served.port, timeout=30)
    connection.request("POST", "/api/locate", sent, FORM | {"Content-Length": str(length)})
    return closing(connection)


def png_header(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\0IDAT"


def test_a_photo_is_located_and_a_blank_one_is_not(start, museum, photo, blank):
    served, truth = start(), museum.venue_from_camera.translation
    answer = served.locate(photo).json()
    place = np.array(answer["venue_from_camera"])[:3, 3]
    assert np.linalg.norm(place - truth) < 0.1
    assert answer["voxel"] == (place // 0.25).tolist()
    assert 0 < answer["position_sigma"] < 0.2
    assert refusal(served.locate(blank())) == (200, "no_landmark")


def test_the_map_has_y_up_and_the_box_stands_on_the_plinth(start, locator):
    venue = start().client.get("/api/venue").json()
    (left, _), (_, top) = venue["floor"]["bounds"]
    with Image.open(io.BytesIO(base64.b64decode(venue["floor"]["picture"].partition(",")[2]))) as picture:
        pixels = np.asarray(picture)
    for colour, cell in ((WALL, 2), (FLOOR, 1)):
        rows, columns = np.nonzero((pixels == colour).all(-1))
        points = np.column_stack([left + (columns + 0.5) / 4, top - (rows + 0.5) / 4, np.full(len(rows), 1.6)])
        assert len(points) > 100
        assert (locator.space.cell_at(points) == cell).all()
    (landmark,), (mesh,) = locator.landmarks, locator.meshes
    corners = landmark.venue_from_object.inverse().apply(np.array(venue["landmarks"][0]["corners"]))
    assert corners[[0, 7]] == pytest.approx(mesh.bounds)
    assert corners[1] == pytest.approx([*mesh.bounds[0, :2], mesh.bounds[1, 2]])


def test_bad_pictures_and_forms_get_a_message(start, photo, blank):
    served = start()
    for content in (b"", b"not a picture", photo[: len(photo) // 2], png_header(100, 100)):
        assert refusal(served.locate(content)) == (415, "bad_photo")
    for size in ((1, 1), (4000, 2)):
        assert refusal(served.locate(blank(*size, "PNG"))) == (200, "no_landmark")
    for options in (
        {},
        {"json": {"photo": "a.jpg"}},
        {"files": {"picture": photo}},
        {"files": {"photo": (None, "a.jpg")}},
        {"files": [("photo", blank()), ("photo", blank())]},
        {"files": {"photo": blank()}, "data": {"memory": "nonsense"}},
        {"content": b"no boundary here", "headers": FORM},
        {"content": OPENING + b"cut off", "headers": FORM},
        {"content": b"", "headers": {"Content-Type": "multipart/form-data"}},
    ):
        assert refusal(served.client.post("/api/locate", **options)) == (400, "bad_request"), options


def test_sizes_are_refused_before_the_bytes_or_pixels_come(start, blank):
    served = start(upload_bytes=100_000)
    with begun(served, 10**12) as connection:
        assert connection.getresponse().status == 413
    unannounced = iter([OPENING, *[bytes(10_000)] * 11])
    assert refusal(served.client.post("/api/locate", content=unannounced, headers=FORM)) == (413, "too_large")
    assert not served.uploads
    for side in (8000, 60_000):
        assert refusal(served.locate(png_header(side, side))) == (413, "too_large")
    # A sender who has asked for the connection to be closed still gets the answer.
    assert refusal(served.locate(bytes(30_000_000), headers={"Connection": "close"})) == (413, "too_large")
    assert served.locate(blank()).status_code == 200


def test_slow_senders_are_turned_away(start):
    served = start(silence=0.4, upload_seconds=1)
    with begun(served, 1000, OPENING) as stalled, socket.create_connection(("127.0.0.1", served.port), 30) as mute:
        mute.sendall(b"POST /api/locate HTTP/1.1\r\n")
        with begun(served, 1000, OPENING) as dripping:
            for _ in range(15):
                dripping.send(b"x")
                time.sleep(0.1)
            assert [each.getresponse().status for each in (stalled, dripping)] == [408, 408]
        assert mute.recv(1) == b""


def test_connections_are_limited(start):
    served = start(connections=2, silence=60)
    with ExitStack() as held:
        *_, third = (held.enter_context(socket.create_connection(("127.0.0.1", served.port), 30)) for _ in range(3))
        assert third.recv(1) == b""


def test_a_full_queue_refuses_at_once_and_recovers(start, blank):
    served = start(queue=2)
    served.attending.clear()
    time.sleep(0.1)
    with ThreadPoolExecutor(5) as pool:
        responses = as_completed([pool.submit(served.locate, blank()) for _ in range(5)], 60)
        for response in (next(responses).result() for _ in range(3)):
            assert refusal(response) == (429, "busy")
            assert response.headers["Retry-After"] == "1"
        assert served.client.get("/").status_code == 200
        served.attending.set()
        assert [each.result().status_code for each in responses] == [200, 200]
    assert served.locate(blank()).status_code == 200


def test_uploads_share_one_budget_which_a_lost_sender_gives_back(start):
    served = start(upload_bytes=100_000, held_bytes=120_000)

    def becomes(status):
        return any(served.locate(bytes(50_000)).status_code == status or time.sleep(0.05) for _ in range(100))

    with begun(served, 100_000, OPENING + bytes(90_000)):
        time.sleep(0.2)
        assert becomes(429)
    assert becomes(415)


def test_a_photo_reaches_no_file_and_is_not_kept(start, blank):
    served, written = start(), []
    served.locate(blank(kind="BMP"))
    watching = [True]
    sys.addaudithook(lambda event, given: watching and event == "open" and given[2] & 3 and written.append(given[0]))
    gc.collect()
    gc.disable()
    try:
        assert served.locate(blank(2000, 1500, "BMP")).status_code == 200
        assert served.locate(bytes(3_000_000)).status_code == 415
        served.uploads.clear()
        served.client.get("/")
        assert not [each for each in gc.get_objects() if type(each) is Upload]
    finally:
        gc.enable()
        watching.clear()
    assert not [name for name in written if ".pyc" not in str(name)]


def test_loopback_refuses_other_hosts_and_sites(start, blank):
    served = start()
    for headers in (
        {"Host": "other.test"},
        {"Host": f"localhost.other.test:{served.port}"},
        {"Origin": "http://other.test"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"X-Forwarded-For": "127.0.0.2"},
    ):
        assert refusal(served.client.get("/api/venue", headers=headers)) == (403, "foreign")
        assert refusal(served.locate(blank(), headers=headers)) == (403, "foreign")
    assert not served.uploads
    for host in (f"localhost:{served.port}", f"[::1]:{served.port}"):
        assert served.client.get("/api/venue", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


def test_all_but_the_bare_page_needs_the_token(start, blank):
    served = start("secret")
    for given in (b"", b"Bearer", b"Bearer secre", b"Bearer secrets", b"secret", "Bearer sécret".encode()):
        headers = {"Authorization": given}
        assert refusal(served.client.get("/api/venue", headers=headers)) == (401, "no_token")
        assert refusal(served.locate(blank(), headers=headers)) == (401, "no_token")
    assert not served.uploads
    page = served.client.get("/")
    assert page.status_code == 200
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert page.headers["Referrer-Policy"] == "no-referrer"
    served.client.headers["Authorization"] = "Bearer secret"
    assert served.locate(blank()).status_code == 200
    for path in ("/docs", "/redoc", "/openapi.json", "/%2e%2e/theme.qss"):
        assert served.client.get(path).status_code == 404


def test_a_fault_is_kept_from_the_visitor_and_ends_nothing(caplog, tmp_path):
    desk = Desk(lambda upload: json.loads((tmp_path / upload.photo.decode()).read_text()), 1)
    (tmp_path / "there").write_text('{"outcome": "located"}')

    async def ask(name):
        return (await asyncio.gather(desk.ask(Upload(name, None)), asyncio.to_thread(desk.attend, 30)))[0]

    with pytest.raises(Refusal) as refused:
        asyncio.run(ask(b"missing"))
    assert refused.value.status == 500
    assert tmp_path.name in caplog.text and tmp_path.name not in str(refused.value)
    assert asyncio.run(ask(b"there"))["outcome"] == "located"


def test_no_answer_names_a_path(start, museum):
    served = start()
    texts = [served.client.get("/api/venue").text, served.locate(b"\xff\xd8\xff damaged").text]
    assert all(json.loads(text) and museum.project.parent.name not in text for text in texts)
