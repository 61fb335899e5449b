"""Where the segmenter's weights come from: a given folder, the one in `STUDIO_SAM_WEIGHTS`, or the model hub."""

import os
from pathlib import Path

from studio.learning.pretrained import cached_folder, model_folder
from studio.runtime.progress import SILENT, Progress

REPOSITORY = "facebook/sam2.1-hiera-tiny"
WEIGHTS_VARIABLE = "STUDIO_SAM_WEIGHTS"


def weights_folder(given: Path | None, progress: Progress = SILENT) -> Path:
    """Downloads the weights if no folder is named and they are not cached."""
    return model_folder(REPOSITORY, _named(given), progress)


def weights_at_hand(given: Path | None) -> bool:
    """Whether `weights_folder` would need no download."""
    return bool(_named(given) or cached_folder(REPOSITORY))


def _named(given: Path | None) -> Path | None:
    return given or (Path(os.environ[WEIGHTS_VARIABLE]) if os.environ.get(WEIGHTS_VARIABLE) else None)
