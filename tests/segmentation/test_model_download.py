"""Downloads from a hub that the tests run themselves, in a new process because the client reads its settings once."""

import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

FILES = {"config.json": b"{}", "model.safetensors": bytes(25_000_000)}
SCRIPT = """
import sys
from studio.learning.pretrained import ModelUnavailable, model_folder
from studio.runtime.errors import Cancelled
from studio.runtime.progress import Progress

class Printer(Progress):
    def report(self, stage, fraction=None):
        if fraction and sys.argv[2] == "cancel":
            raise Cancelled
        print("midway" if fraction and fraction < 1 else "", end=" ")

try:
    print((model_folder(sys.argv[1], None, Printer()) / "model.safetensors").stat().st_size)
except (Cancelled, ModelUnavailable) as error:
    print(repr(error))
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests += 1
        content = FILES.get(self.path.rpartition("/")[2], b"") if self.path.startswith("/open/") else b""
        self.send_response(200 if content else 403)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests = 0
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def fetch(hub, home, repo, action="finish"):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_HOME": str(home), "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "no_proxy": "*"}
    run = subprocess.run(
        [sys.executable, "-c", SCRIPT, repo, action], env=environment, capture_output=True, text=True, timeout=60
    )
    assert run.stderr == ""
    return run.stdout


def test_a_download_reports_can_be_cancelled_and_is_then_cached(hub, tmp_path):
    assert "Cancelled" in fetch(hub, tmp_path, "open/model", "cancel")
    output = fetch(hub, tmp_path, "open/model")
    assert "midway" in output
    assert "25000000" in output
    hub.requests = 0
    assert "25000000" in fetch(hub, tmp_path, "open/model")
    assert hub.requests == 0


def test_a_refusal_says_what_still_works(hub, tmp_path):
    output = fetch(hub, tmp_path, "closed/model")
    assert "refused it (HTTP 403)" in output
    assert "mask files still work" in output


def test_offline_is_said(hub, tmp_path):
    hub.shutdown()
    hub.server_close()
    assert "offline" in fetch(hub, tmp_path, "open/model")
