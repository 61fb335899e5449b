"""Writing COCO instance masks."""

from pathlib import Path

import numpy as np

from studio.formats.dataset import Dataset
from studio.formats.folders import write_json
from studio.geometry.arrays import Mask


def write_coco(folder: Path, dataset: Dataset) -> None:
    """The visible part of each instance. One that does not show at all is left out."""
    images: list[dict[str, object]] = []
    annotations: list[dict[str, object]] = []
    for number, frame in enumerate(dataset.frames, 1):
        name, camera = frame.stem + dataset.photo_suffix, frame.camera
        frame.write(folder / "images" / name)
        images.append({"id": number, "file_name": name, "width": camera.width, "height": camera.height})
        for instance, (_, visible) in zip(frame.instances, dataset.silhouettes(frame), strict=True):
            if visible.area:
                runs = _run_lengths(visible.in_photo(camera))
                annotations.append(
                    {
                        "id": len(annotations) + 1,
                        "image_id": number,
                        "category_id": instance.shape.object_id,
                        "bbox": visible.rectangle,
                        "area": visible.area,
                        "iscrowd": 0,
                        "segmentation": {"size": [camera.height, camera.width], "counts": runs},
                    }
                )
    categories = [{"id": shape.object_id, "name": shape.name} for shape in dataset.shapes]
    content = {"info": {}, "licenses": [], "images": images, "annotations": annotations, "categories": categories}
    write_json(folder / "annotations.json", content)


def _run_lengths(mask: Mask) -> list[int]:
    """Column by column, starting with a run of background, which may be empty."""
    changes = np.flatnonzero(np.diff(mask.ravel("F"), prepend=False))
    return np.diff(changes, prepend=0, append=mask.size).tolist()
