"""Makes short footage of the sample's carton, and its map, in a process that may use OpenGL and pycolmap."""

import sys
from pathlib import Path

import numpy as np

from studio.formats.video import read_frames
from studio.operations.maps import save_map
from studio.operations.scan_sample import make_scan_sample
from studio.operations.scanning import scan_object
from studio.scanning.frame import squared
from studio.synthesis.carton import silhouette

folder = Path(sys.argv[1])
sample = make_scan_sample(folder, frames=(7, 6), turn=0.9)
frames = list(read_frames(sample.scan))


def outline(pixels, box):
    return silhouette(sample.scan_poses[[np.array_equal(pixels, each) for each in frames].index(True)])


scan = scan_object(sample.scan, camera=sample.camera, box=sample.box, outliner=outline)
save_map(folder / "carton.map", squared(scan.map))
