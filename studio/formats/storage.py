"""Files of named values as OpenCV's FileStorage writes them: YAML, XML or JSON."""

import json
import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import yaml


def read_storage(path: Path) -> Any:
    """Nested dicts and lists. Except in JSON, all values are text. Use it inside `reading`."""
    suffix = path.suffix.lower()
    if suffix == ".json":
        return json.loads(path.read_bytes())
    if suffix == ".xml":
        return _xml_tree(ElementTree.fromstring(path.read_bytes()))
    # OpenCV's first line is not valid YAML. The base loader ignores its tags and builds no objects.
    return yaml.load(re.sub(r"(?m)^%YAML.*", "", path.read_text(encoding="utf-8-sig")), yaml.BaseLoader)


def _xml_tree(element: ElementTree.Element) -> Any:
    return {child.tag: _xml_tree(child) for child in element} or (element.text or "").strip()
