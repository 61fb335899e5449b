"""Takes a feature through an interface, and judges the results."""

import importlib
import json
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from suite import inputs, through_cli
from suite.case import NOT_TIMED, Case
from suite.catalogue import FEATURES
from suite.driving import fresh_home
from suite.measuring import Memory, watched

INTERFACES = {"window": "Window", "cli": "CLI", "python": "Python", "http": "HTTP"}


def measure(root: Path, name: str, interface: str, sizes: list[str]) -> dict[str, dict]:
    """By size: `seconds`, `cpu` and `gb`, or an `error`, or a `note`. Empty if the interface lacks the feature."""
    feature, how = FEATURES[name], importlib.import_module(f"suite.through_{interface}").CASES.get(name)
    wanted = {title: size for title, size in feature.sizes.items() if title in sizes and how}
    if how is NOT_TIMED or not wanted:
        return {title: {"note": how} for title in wanted}
    rehearsal = [feature.rehearsal] if feature.rehearsal and interface != "cli" else []
    with ExitStack() as stack:
        cases = [stack.enter_context(_case(root, feature.maker, size)) for size in (*rehearsal, *wanted.values())]
        spans = [_cold(name, case) for case in cases] if interface == "cli" else _warm(name, interface, cases)
        runs = list(zip(cases, spans, strict=True))[len(rehearsal) :]
        return {title: _judged(feature.check, *run) for title, run in zip(wanted, runs, strict=True)}


@contextmanager
def _case(root: Path, maker, size: int) -> Iterator[Case]:
    with fresh_home() as out:
        folder, facts = inputs.made(root, maker, size)
        # Beside the original, since a project refers to its files by relative paths.
        project = folder / f"{out.name}.studio"
        if (folder / inputs.PROJECT).exists():
            shutil.copy(folder / inputs.PROJECT, project)
        try:
            yield Case(**facts, size=size, folder=folder, out=out.resolve(), project=project)
        finally:
            for path in folder.glob(f"*{project.name}*"):
                path.unlink()


def _run(command: list[str], given: str = "") -> tuple[str, Memory, str]:
    """What it printed, its memory, and why it failed if it did."""
    with fresh_home(), tempfile.TemporaryFile("w+") as errors:
        output, memory, status = watched(command, given, cwd=Path(__file__).parents[1], stderr=errors)
        errors.seek(0)
        if "Traceback" in (said := errors.read()) or status:
            print(said, file=sys.stderr)
    return output, memory, f"exit status {status}" if status else ""


def _cold(name: str, case: Case) -> dict:
    command, before, start = through_cli.command(name, case), os.times(), time.perf_counter()
    output, memory, failure = _run(command)
    seconds, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])
    try:
        answer = None if failure else through_cli.answer(name, output)
    except (LookupError, TypeError, ValueError) as error:
        failure = f"unreadable output: {error!r}"
    return {"error": failure} if failure else {"seconds": seconds, "cpu": cpu, "gb": memory.peak(), "answer": answer}


def _warm(name: str, interface: str, cases: list[Case]) -> list[dict]:
    command = [sys.executable, "-m", "suite.warm"]
    output, memory, failure = _run(command, json.dumps([interface, name, list(map(vars, cases))], default=str))
    spans = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    for span in spans:
        if "began" in span:
            span["gb"] = max(span["gb"], memory.peak(span["began"], span["began"] + span["seconds"]))
    return spans + [{"error": failure or "no result"}] * (len(cases) - len(spans))


def _judged(check, case: Case, span: dict) -> dict:
    if "error" in span:
        return span
    figures = {key: span[key] for key in ("seconds", "cpu", "gb")}
    try:
        answer = span["answer"]
        return figures if check(case, answer) else figures | {"error": f"wrong result: {answer!s:.200}"}
    except Exception as error:
        return figures | {"error": f"unreadable result: {error!r}"}
