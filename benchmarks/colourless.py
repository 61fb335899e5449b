"""Copies a BOP dataset with its meshes' colours and textures removed, as a CAD user would have them.

python benchmarks/colourless.py DATASET OUT
"""

import argparse
import shutil
from pathlib import Path

import trimesh


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    shutil.copytree(options.dataset, options.out, copy_function=shutil.copyfile)
    for path in (options.out / "models").glob("*.ply"):
        mesh = trimesh.load_mesh(path, process=False)
        trimesh.Trimesh(mesh.vertices, mesh.faces, process=False).export(path)


if __name__ == "__main__":
    main()
