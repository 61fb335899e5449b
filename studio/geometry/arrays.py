"""Names for the kinds of array that cross package borders. Docstrings give shapes, units and frames."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.integer[Any]]
Pixels: TypeAlias = NDArray[np.uint8]
"""An sRGB picture, (height, width, 3), or 4 with alpha."""
Mask: TypeAlias = NDArray[np.bool_]
"""(height, width), true on the object."""


def normalised(vectors: Floats) -> Floats:
    """Unit vectors along the last axis. A zero vector stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)
