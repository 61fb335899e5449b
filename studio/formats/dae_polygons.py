"""Concave polygons in a DAE, which trimesh would cut into fans that reach outside them."""

from typing import Any

import numpy as np

from studio.formats.polygons import fans, unfolded
from studio.geometry.arrays import Floats


def cut_concave_polygons(root: Any) -> bool:
    """Rewrites each list that has one as triangles, and tells whether there was any."""
    changed = False
    for mesh in root.iter("{*}mesh"):
        for polygons in mesh.iterchildren("{*}polylist", "{*}polygons"):
            try:
                changed |= _cut(mesh, polygons)
            except (AttributeError, IndexError, TypeError, ValueError):
                # trimesh leaves out a damaged list, and the reader notes that.
                continue
    return changed


def _cut(mesh: Any, polygons: Any) -> bool:
    width = 1 + max(int(each.get("offset")) for each in polygons.iterchildren("{*}input"))
    lists, counts = polygons.findall("{*}p"), polygons.find("{*}vcount")
    rows = [np.fromstring(each.text, int, sep=" ").reshape(-1, width) for each in lists]
    lengths = np.array([len(each) for each in rows]) if counts is None else np.fromstring(counts.text, int, sep=" ")
    corners, column = np.concatenate(rows), int(polygons.find("{*}input[@semantic='VERTEX']").get("offset"))
    if lengths.sum() != len(corners) or lengths.max() <= 3:
        return False
    if (places := unfolded(_positions(mesh), corners[:, column], *fans(lengths))) is None:
        return False
    for element in polygons.findall("{*}vcount") + polygons.findall("{*}ph") + lists[1:]:
        polygons.remove(element)
    polygons.tag = polygons.tag.replace("polylist", "triangles").replace("polygons", "triangles")
    polygons.set("count", str(len(places)))
    lists[0].text = " ".join(map(str, corners[places].ravel().tolist()))
    return True


def _positions(mesh: Any) -> Floats:
    url = mesh.find("{*}vertices/{*}input[@semantic='POSITION']").get("source")
    (source,) = (each for each in mesh.iterchildren("{*}source") if f"#{each.get('id')}" == url)
    return np.fromstring(source.find("{*}float_array").text, sep=" ").reshape(-1, 3)
