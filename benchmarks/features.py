"""Times every feature through the window, the CLI, Python and HTTP, at a usual size and at ten times that.

    python benchmarks/features.py FOLDER [--only FEATURE...] [--interfaces ...] [--sizes ...] [--json FILE]

The inputs are made in FOLDER once. A command is a cold process. Each other interface gets a process for each feature,
which first rehearses on another input. Memory is the peak of the resident sizes of that process and all that it starts,
added up. A wrong result counts as failed, and makes the exit status 1.
"""

import argparse
import json
import os
import sys
from pathlib import Path

from suite.catalogue import FEATURES
from suite.running import INTERFACES, measure
from suite.tables import heading, row

SIZES = {"usual": "", "large": " ×10"}
SCREEN = "-screen 0 1366x768x24"


def cell(result: dict | None) -> str:
    if not result:
        return ""
    if "error" in result:
        return "failed"
    return result.get("note") or f"{result['seconds']:.2f} s, {result['gb']:.2f} GB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", default=FEATURES, choices=FEATURES, metavar="FEATURE", help="%(choices)s")
    parser.add_argument("--interfaces", nargs="+", default=list(INTERFACES), choices=INTERFACES)
    parser.add_argument("--sizes", nargs="+", default=list(SIZES), choices=SIZES)
    parser.add_argument("--json", type=Path, metavar="FILE", help="write all figures, with CPU seconds")
    options = parser.parse_args()
    headless = sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    if headless and "window" in options.interfaces:
        os.execvp("xvfb-run", ["xvfb-run", "-a", "-s", SCREEN, sys.executable, *sys.argv])
    columns = [(interface, size) for interface in options.interfaces for size in options.sizes]
    print(heading("Feature", "What grows", *(INTERFACES[each] + SIZES[size] for each, size in columns)), flush=True)
    record, failures = {}, []
    for name in options.only:
        feature = FEATURES[name]
        found = {each: measure(options.folder.resolve(), name, each, options.sizes) for each in options.interfaces}
        grows = feature.grows and f"{' and '.join(f'{size:,}' for size in feature.sizes.values())} {feature.grows}"
        results = [found[interface].get(size) for interface, size in columns]
        print(row(name, grows, *map(cell, results)), flush=True)
        for column, result in zip(columns, results, strict=True):
            if result and "error" in result:
                failures.append(f"{name}, {', '.join(column)}: {result['error']}")
        record[name] = {"grows": feature.grows, "sizes": feature.sizes, **found}
        if options.json:
            options.json.write_text(json.dumps(record, indent=1))
    sys.exit("\n".join(failures) or 0)


if __name__ == "__main__":
    main()
