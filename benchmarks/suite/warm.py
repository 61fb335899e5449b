"""The process that takes a feature's cases through one interface. It gets them as JSON, and prints a line each."""

import importlib
import json
import sys
import traceback

from suite.case import Case


def main() -> None:
    interface, name, cases = json.load(sys.stdin)
    with importlib.import_module(f"suite.through_{interface}").runner(name) as run:
        for fields in cases:
            span = {}
            try:
                span["answer"] = run(Case.of(fields), span)
            except Exception as error:
                traceback.print_exc()
                span = {"error": repr(error)}
            # Arrays are answers. Other objects are what calls happen to return where the check reads a file.
            print(json.dumps(span, default=lambda value: getattr(value, "tolist", lambda: None)()), flush=True)


if __name__ == "__main__":
    main()
