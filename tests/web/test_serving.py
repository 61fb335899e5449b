import json
import signal
import socket
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import cv2
import httpx2
import numpy as np
import pytest

import studio
from studio.operations.venues import set_venue
from studio.web.address import Address, likeliest


def scanned(dark):
    picture = np.kron(np.where(dark, 0, 255), np.ones((8, 8))).astype(np.uint8)
    # OpenCV's own search for the corners misses some codes, and the token is random.
    low, high = 32, picture.shape[1] - 33
    return cv2.QRCodeDetector().decode(picture, np.float32([[[low, low], [high, low], [high, high], [low, high]]]))[0]


def test_the_command_serves_https_until_ctrl_c(museum, photo, certificates):
    options = ["--port", "0", "--json", "--certificate", certificates / "a.pem", "--key", certificates / "a.key"]
    command, before = (
        [sys.executable, "-Xutf8", "-m", "studio", "serve", museum.project, *options],
        museum.project.read_bytes(),
    )
    with ExitStack() as held:
        held.enter_context(studio.open_project(museum.project))
        server = held.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        held.callback(server.kill)
        url = json.loads(server.stdout.readline())["url"]
        assert url.startswith("https://127.0.0.1:") and "token" not in url
        trusted = ssl.create_default_context(cafile=certificates / "a.pem")
        client = held.enter_context(httpx2.Client(verify=trusted, timeout=60, trust_env=False))
        assert client.post(f"{url}api/locate", files={"photo": photo}).json()["outcome"] == "located"
        server.send_signal(signal.SIGINT)
        rest, said = (each.decode() for each in server.communicate(timeout=30))
    assert (server.returncode, rest) == (0, "")
    assert "Traceback" not in said
    cells = np.array([[" ▄▀█".index(each) for each in line] for line in said.splitlines() if "█" in line])
    assert scanned(np.stack([cells < 2, cells % 2 == 0], 1).reshape(-1, cells.shape[1])) == url
    assert museum.project.read_bytes() == before


@pytest.mark.parametrize(("host", "given"), [("127.0.0.2", None), ("127.0.0.1", "https://tour.test/museum")])
def test_an_address_for_phones_has_a_token_and_cancelling_ends_a_stalled_upload(museum, caplog, host, given):
    if host != "127.0.0.1" and sys.platform == "darwin":
        pytest.skip("Loopback has one address on macOS.")
    with socket.create_server((host, 0)) as free:
        port = free.getsockname()[1]

    def visit(address):
        url, token = address.url.split("#token=")
        assert (url, address.secure, address.local) == ((given or f"http://{host}:{port}") + "/", bool(given), False)
        assert len(token) > 20 and scanned(address.qr) == address.url
        with httpx2.Client(base_url=f"http://{host}:{port}", trust_env=False) as client:
            stalled = held.enter_context(socket.create_connection((host, port), 30))
            head = f"POST /api/locate HTTP/1.1\r\nHost: tour.test\r\nAuthorization: Bearer {token}\r\n"
            stalled.sendall(
                f"{head}Content-Type: multipart/form-data; boundary=b\r\nContent-Length: 9\r\n\r\n".encode()
            )
            assert client.get("/api/venue").status_code == 401
            assert client.get("/api/venue", headers={"Authorization": f"Bearer {token}"}).status_code == 200
        return stalled

    class Window(studio.Progress):
        visit = None

        def report(self, stage, fraction=None):
            if self.visit and self.visit.done():
                raise studio.Cancelled

        def preview(self, value):
            if isinstance(value, Address):
                self.visit = pool.submit(visit, value)

    with ExitStack() as held, ThreadPoolExecutor(1) as pool:
        with pytest.raises(studio.Cancelled):
            studio.serve(museum.project, host=host, port=port, url=given, progress=(window := Window()))
        assert window.visit.result().recv(1) == b""
    socket.create_server((host, port)).close()
    assert not caplog.records


def test_what_keeps_it_from_starting_is_named(museum, certificates, locator, tmp_path):
    a, key, other = (certificates / name for name in ("a.pem", "a.key", "b.key"))
    locked = tmp_path / "locked.key"
    subprocess.run(["openssl", "pkey", "-in", key, "-out", locked, "-aes128", "-passout", "pass:word"], check=True)
    studio.create_project(tmp_path / "empty.studio").close()
    with studio.create_project(tmp_path / "bare.studio") as bare:
        set_venue(bare, "Museum", locator.venue, locator.goals)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for options, words in (
            ({"port": taken.getsockname()[1]}, "it is in use"),
            ({"port": 70_000}, "0 to 65535"),
            ({"url": "tour.test"}, "must be like"),
            ({"key": key}, "a.key needs its certificate"),
            ({"certificate": tmp_path / "none.pem", "key": key}, "none.pem: no such file"),
            ({"certificate": a}, "a.pem: it holds no private key"),
            ({"certificate": key, "key": a}, "a.key: it holds no certificate"),
            ({"certificate": a, "key": other}, "b.key: the key belongs to another"),
            ({"certificate": a, "key": locked}, "locked.key has a passphrase"),
            ({"project": tmp_path / "empty.studio"}, "empty.studio has no venue"),
            ({"project": tmp_path / "bare.studio"}, "bare.studio has no landmarks"),
        ):
            with pytest.raises(studio.StudioError, match=words):
                studio.serve(**{"project": museum.project, "port": 0} | options)


def test_the_code_names_the_likeliest_network():
    assert likeliest(["127.0.0.1", "172.17.0.1", "10.0.0.5", "192.168.1.20"]) == "192.168.1.20"
    assert likeliest(["169.254.1.1", "172.17.0.1"]) == "172.17.0.1"
    with pytest.raises(studio.StudioError, match="no network"):
        likeliest(["127.0.0.1"])
