import importlib
import queue
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import pytest

from studio.runtime import worker as worker_module
from studio.runtime.errors import StudioError
from studio.runtime.worker import Job, JobFault, Worker

HERE = Path(__file__).parent


class Owner:
    """Stands where the window's event loop does."""

    def __init__(self, **options):
        self.posted, self.results, self.previews = queue.SimpleQueue(), [], []
        self.worker = Worker(self.posted.put, lambda: None, **options)

    def submit(self, function):
        return self.worker.submit(Job(function, self.results.append, self.results.append, self.previews.append))

    def wait(self, condition, seconds=30):
        deadline = time.monotonic() + seconds
        while not condition() and time.monotonic() < deadline:
            with suppress(queue.Empty):
                self.posted.get(timeout=0.02)()
        return condition()

    def run(self, function):
        self.submit(function)
        assert self.wait(lambda: not self.worker.jobs)
        return self.results.pop()


@pytest.fixture
def jobs(monkeypatch):
    monkeypatch.syspath_prepend(HERE)
    return importlib.import_module("worker_jobs")


@pytest.fixture
def owner(request):
    owner = Owner(**getattr(request, "param", {}))
    yield owner
    owner.worker.close()


def is_gone(process_id):
    try:
        return psutil.Process(process_id).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_previews_are_thinned_but_the_last_arrives(owner, jobs):
    job = owner.submit(partial(jobs.count_to, 20_000))
    assert owner.wait(lambda: owner.results == [20_000])
    assert len(owner.previews) < 1000 and owner.previews[-1] == 20_000
    assert (job.stage, job.fraction) == ("Counting", 1)


def test_errors_come_back_and_the_process_lives_on(owner, jobs):
    first = owner.run(jobs.process_id)
    refusal, fault = owner.run(jobs.refuse), owner.run(jobs.divide)
    assert isinstance(refusal, StudioError) and str(refusal) == "The mask is empty."
    assert isinstance(fault, JobFault) and "in divide" in str(fault) and "ZeroDivisionError" in str(fault)
    assert owner.run(jobs.process_id) == first


def test_cancelled_jobs_give_nothing_and_the_process_lives_on(owner, jobs):
    running, waiting = owner.submit(jobs.tick), owner.submit(jobs.crash)
    assert owner.wait(lambda: owner.previews)
    owner.worker.cancel(waiting)
    owner.worker.cancel(running)
    assert owner.run(jobs.process_id) == owner.previews[0]
    assert owner.results == []


def test_a_job_that_ignores_its_cancel_loses_its_process(jobs, monkeypatch):
    monkeypatch.setattr(worker_module, "PATIENCE", 0.1)
    owner = Owner()
    job = owner.submit(jobs.hang)
    assert owner.wait(lambda: owner.previews)
    owner.worker.cancel(job)
    assert owner.run(jobs.process_id) != owner.previews[0]
    owner.worker.close()


def test_a_killed_job_leaves_no_scratch(jobs, tmp_path):
    owner = Owner()
    owner.submit(partial(jobs.hang_while_writing, tmp_path / "out"))
    assert owner.wait(lambda: owner.previews) and any(tmp_path.iterdir())
    owner.worker.close()
    assert not any(tmp_path.iterdir())


def test_a_crash_fails_one_job_only(owner, jobs):
    owner.submit(jobs.crash)
    process_id = owner.run(jobs.process_id)
    assert "exit code 3" in str(owner.results[0])
    psutil.Process(process_id).kill()
    assert owner.wait(lambda: is_gone(process_id))
    time.sleep(0.1)
    assert isinstance(owner.run(jobs.process_id), int)


@pytest.mark.parametrize("owner", [{"background": True}], indirect=True)
def test_a_background_worker_yields_holds_still_and_ends(owner, jobs):
    job = owner.submit(jobs.tick)
    assert owner.wait(lambda: owner.previews)
    assert psutil.Process(owner.previews[0]).nice() > psutil.Process().nice()
    owner.worker.hold(True)
    owner.wait(lambda: False, 0.3)
    count = len(owner.previews)
    assert not owner.wait(lambda: len(owner.previews) > count, 0.3)
    owner.worker.hold(False)
    assert owner.wait(lambda: len(owner.previews) > count)
    owner.worker.hold(True)
    owner.worker.cancel(job)
    assert owner.wait(lambda: is_gone(owner.previews[0]), 5)


def test_the_worker_dies_with_its_parent(owner):
    script = (
        "import time, worker_jobs; from studio.runtime.worker import Job, Worker;"
        "say = lambda value: print(value, flush=True);"
        "Worker(lambda call: call(), lambda: None).submit(Job(worker_jobs.hang, say, say, say)); time.sleep(60)"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=HERE, stdout=subprocess.PIPE) as parent:
        process_id = int(parent.stdout.readline())
        parent.kill()
    assert owner.wait(lambda: is_gone(process_id), 10)
