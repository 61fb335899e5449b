"""Times `studio serve` from request to answer on loopback, and then has many phones ask at once.

    python benchmarks/phones.py FOLDER [--requests 30] [--phones 20] [--seconds 60]

FOLDER holds `demo.studio` and `visitor.jpg`, as `studio demo --out FOLDER` writes them. The 12 MP photo is that one
enlarged, with a sensor's noise so that its file is as large as a phone's. Each phone has one request in flight, passes
`memory` back, and waits between requests as the page does, or with --rude not at all.
"""

import argparse
import io
import json
import random
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx2
import numpy as np
import psutil
from PIL import Image
from suite.tables import heading

TWELVE_MEGAPIXELS = 4032 * 3024
MEMORY_ROWS = 12


@contextmanager
def served(project):
    """The server's process, and where it locates photos."""
    command = [sys.executable, "-m", "studio", "serve", str(project), "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            yield psutil.Process(server.pid), json.loads(server.stdout.readline())["url"] + "api/locate"
        finally:
            server.terminate()


def photos(path):
    """By size and EXIF, as JPEG files' content."""
    with Image.open(path) as small:
        scale = (TWELVE_MEGAPIXELS / small.width / small.height) ** 0.5
        large = np.asarray(small.resize([round(scale * side) for side in small.size], Image.Resampling.BICUBIC))
        noise = np.random.default_rng(0).normal(0, 4, (*large.shape[:2], 1)).astype(np.int16)
        large, found = Image.fromarray((large + noise).clip(0, 255).astype(np.uint8)), {}
        for picture in (small, large):
            for name, exif in (("EXIF", small.info["exif"]), ("no EXIF", b"")):
                picture.save(file := io.BytesIO(), "JPEG", quality=92, exif=exif)
                found[f"{picture.width}×{picture.height}, {name}"] = file.getvalue()
    return found


def ask(client, url, photo, memory=None):
    """The status or the name of the failure, the answer, and the milliseconds."""
    start = time.perf_counter()
    try:
        response = client.post(url, files={"photo": photo}, data={"memory": memory} if memory else None)
        status, answer = response.status_code, response.json()
    except (httpx2.HTTPError, json.JSONDecodeError) as error:
        status, answer = type(error).__name__, {}
    return f"{status} {answer.get('outcome', '')}".strip(), answer, 1000 * (time.perf_counter() - start)


def connected():
    return httpx2.Client(timeout=60, trust_env=False)


def one_phone(url, named_photos, requests):
    print(heading("Photo", "File, MB", "Median, ms", "95th percentile", "Slowest", "Answers"))
    with connected() as client:
        for name, photo in named_photos.items():
            statuses, _, times = zip(*(ask(client, url, photo) for _ in range(requests)), strict=True)
            figures = " | ".join(f"{each:.0f}" for each in np.percentile(times, [50, 95, 100]))
            counts = ", ".join(f"{count} × {status}" for status, count in Counter(statuses).items())
            print(f"| {name} | {len(photo) / 1e6:.2f} | {figures} | {counts} |")


def crowd(server, url, photo, phones, seconds, rude):
    def phone(number):
        generator, memory, refusals, log = random.Random(number), None, 0, []
        with connected() as client:
            while time.monotonic() < start + seconds:
                status, answer, milliseconds = ask(client, url, photo, memory)
                log.append((status, milliseconds))
                memory, refusals = answer.get("memory") or memory, 0 if status.startswith("200") else refusals + 1
                if not rude:
                    backing_off = min(0.4 * 2 ** (refusals - 1), 3) * generator.uniform(1, 1.5)
                    time.sleep(backing_off if refusals else answer["waited"])
        return log

    start, resident = time.monotonic(), []
    with ThreadPoolExecutor(phones) as pool:
        running = pool.map(phone, range(phones))
        while (elapsed := time.monotonic() - start) < seconds:
            resident.append((elapsed, server.memory_info().rss / 1e6))
            time.sleep(0.1)
        logs = list(running)
    entries = [entry for log in logs for entry in log]
    print(f"\n{phones} phones for {seconds:g} s\n\n" + heading("Answer", "Requests", "Median, ms", "Slowest"))
    for status, count in Counter(status for status, _ in entries).most_common():
        times = [milliseconds for each, milliseconds in entries if each == status]
        print(f"| {status} | {count} | {np.median(times):.0f} | {max(times):.0f} |")
    answered = [sum(status.startswith("200") for status, _ in log) for log in logs]
    print(f"\nAnswers per phone: {min(answered)} to {max(answered)}, median {np.median(answered):g}")
    print("\n" + heading("Until, s", "Server's memory, median MB", "Most"))
    for span in np.array_split(np.array(resident), min(MEMORY_ROWS, len(resident))):
        print(f"| {span[-1, 0]:.0f} | {np.median(span[:, 1]):.0f} | {span[:, 1].max():.0f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--requests", type=int, default=30, help="for each kind of photo")
    parser.add_argument("--phones", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--large", action="store_true", help="the phones send 12 MP photos, and not small frames")
    parser.add_argument("--rude", action="store_true", help="the phones never wait, even after a 429")
    options = parser.parse_args()
    named = photos(options.folder / "visitor.jpg")
    _, frame, large, _ = named.values()
    with served(options.folder / "demo.studio") as (server, url):
        one_phone(url, named, options.requests)
        crowd(server, url, large if options.large else frame, options.phones, options.seconds, options.rude)


if __name__ == "__main__":
    main()
