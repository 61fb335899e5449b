import io
import subprocess
import threading
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

import httpx2
import pytest
from PIL import Image

import studio
from studio.operations.landmarks import add_landmark
from studio.operations.locating import Locator
from studio.operations.sample import make_visitor_photo
from studio.operations.venues import set_venue
from studio.positioning.landmarks import Sign
from studio.web.answers import answer, venue_json
from studio.web.app import make_app
from studio.web.desk import Desk
from studio.web.limits import Limits
from studio.web.listening import answering, open_port

MARKUP = '<img src=x onerror="document.title=1">'


@dataclass(frozen=True)
class Museum:
    project: Path
    visitor: Path
    venue_from_camera: studio.Pose
    markup: str = MARKUP


@dataclass(frozen=True)
class Served:
    port: int
    client: httpx2.Client
    attending: threading.Event
    """While it is clear, photos wait in the queue."""
    uploads: list
    answers: list

    @property
    def url(self):
        return str(self.client.base_url)

    def locate(self, photo, **options):
        return self.client.post("/api/locate", files={"photo": photo}, **options)


@pytest.fixture(scope="session")
def museum(tmp_path_factory):
    """The sample's, with markup for the names that the page shows."""
    folder = tmp_path_factory.mktemp("museum")
    sample = studio.make_sample_venue(folder)
    ((mesh, landmark),) = sample.landmarks
    zones = tuple(replace(zone, name=f"<b>{zone.name}</b>") for zone in sample.goals.zones)
    with studio.create_project(folder / "museum.studio") as project:
        set_venue(project, MARKUP, sample.venue, replace(sample.goals, zones=zones))
        add_landmark(project, mesh, landmark.venue_from_object, MARKUP, (*landmark.signs, Sign(MARKUP, 0)))
    visitor = folder / "visitor.jpg"
    return Museum(folder / "museum.studio", visitor, make_visitor_photo(visitor))


@pytest.fixture(scope="session")
def locator(museum):
    return Locator(museum.project)


@pytest.fixture(scope="session")
def photo(museum):
    return museum.visitor.read_bytes()


@pytest.fixture(scope="session")
def blank():
    def blank(width=320, height=240, kind="JPEG"):
        Image.new("L", (width, height), 120).save(file := io.BytesIO(), kind)
        return file.getvalue()

    return blank


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    """A folder with two certificates for this computer, a.pem and b.pem, and their keys."""
    folder = tmp_path_factory.mktemp("certificates")
    for name in "ab":
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=studio"
        command += f" -addext subjectAltName=IP:127.0.0.1 -keyout {name}.key -out {name}.pem"
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture
def start(locator):
    """Starts uvicorn on a free port of loopback. All servers share one locator, which is slow to load."""

    def start(token=None, **changes):
        limits, uploads, answers = Limits(**changes), [], []
        attending, done = threading.Event(), threading.Event()

        def noted(upload):
            uploads.append(upload)
            answers.append(answer(locator, limits, upload))
            return answers[-1]

        def attend():
            while not done.is_set():
                if attending.wait(0.02):
                    desk.attend(0.02)

        desk = Desk(noted, limits.queue)
        port = running.enter_context(open_port("127.0.0.1", 0))
        number = port.getsockname()[1]
        running.enter_context(
            answering(make_app(venue_json(locator, limits), desk, token, limits), port, None, None, limits)
        )
        running.enter_context(closing(desk))
        (thread := threading.Thread(target=attend)).start()
        running.callback(thread.join)
        running.callback(done.set)
        client = running.enter_context(
            httpx2.Client(base_url=f"http://127.0.0.1:{number}", timeout=60, trust_env=False)
        )
        attending.set()
        return Served(number, client, attending, uploads, answers)

    with ExitStack() as running:
        yield start
