"""Pretrained models, from a folder or the Hugging Face hub. Only safetensors are read, since they hold no code."""

import errno
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub.utils.tqdm import tqdm

from studio.runtime.errors import Cancelled, StudioError
from studio.runtime.files import REMEDIES
from studio.runtime.progress import SILENT, Progress
from studio.runtime.scratch import discard

CONFIG, WEIGHTS = "config.json", "model.safetensors"
TRUNK_REPO = "timm/resnet18.a1_in1k"
ANSWER_SECONDS = 10
MOST_TRANSFERS = 3
"""Of a file's size. Through a proxy that cannot resume, the hub's client would start again for ever."""
STILL_WORKS = "The brush, the polygon and mask files still work."


class ModelUnavailable(StudioError):
    """A pretrained model is not on this computer, and the hub is out of reach or refuses it."""


def model_folder(
    repo: str, folder: Path | None = None, progress: Progress = SILENT, *, meanwhile: str = STILL_WORKS
) -> Path:
    """A folder with the model's configuration and weights: `folder`, else the cached copy, else a download."""
    if folder is not None:
        for name in (CONFIG, WEIGHTS):
            if not (folder / name).is_file():
                raise StudioError(f"{folder} has no {name}. It needs {CONFIG} and {WEIGHTS} from {repo}.")
        return folder
    if cached := cached_folder(repo):
        return cached
    try:
        with _quiet("huggingface_hub"):
            return _download(repo, progress)
    except Cancelled:
        raise
    # The hub's client lets through the errors of its HTTP library, which changes between versions.
    except Exception as error:
        raise ModelUnavailable(
            f"Cannot download the model {repo}: {_cause(error)}. Try again later, or give a folder that holds its "
            f"{CONFIG} and {WEIGHTS}. {meanwhile}"
        ) from error


def cached_folder(repo: str) -> Path | None:
    """Where an earlier download of the model is, if it is whole."""
    cached = hub.try_to_load_from_cache(repo, WEIGHTS)
    return Path(cached).parent if isinstance(cached, str) and Path(cached).with_name(CONFIG).is_file() else None


@contextmanager
def loading(folder: Path) -> Iterator[None]:
    """Keeps transformers silent while it loads from `folder`, and names the folder if that fails."""
    from transformers.utils import logging as transformers_logging

    try:
        with _quiet("transformers"):
            transformers_logging.disable_progress_bar()
            yield
    except Exception as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise StudioError(f"Cannot load the model in {folder}: {cause}. {STILL_WORKS}") from error


def _download(repo: str, progress: Progress) -> Path:
    stage, received = f"Downloading {repo}", 0.0

    class Bar(tqdm):
        n: float

        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), disable=True)

        def update(self, n: float | None = 1) -> None:
            nonlocal received
            self.n += n or 0
            received += max(n or 0, 0)
            if self.total and received > MOST_TRANSFERS * max(self.total, size or 0):
                raise ConnectionError
            progress.report(stage, min(self.n / self.total, 1) if self.total else None)

    progress.report(stage)
    # A download retries for half a minute when offline; this one request fails at once.
    size = hub.get_hf_file_metadata(hub.hf_hub_url(repo, WEIGHTS), timeout=ANSWER_SECONDS).size
    # Xet transfers report from threads of their own, where an exception cannot cancel them.
    xet_was_disabled, hub.constants.HF_HUB_DISABLE_XET = hub.constants.HF_HUB_DISABLE_XET, True
    try:
        weights = hub.hf_hub_download(repo, WEIGHTS, tqdm_class=Bar)
        hub.hf_hub_download(repo, CONFIG, tqdm_class=Bar)
    except (Cancelled, hub.errors.HfHubHTTPError):
        raise
    except Exception as error:
        if _disk_fault(error):
            raise
        raise ConnectionError(None, "the download broke off") from error
    finally:
        hub.constants.HF_HUB_DISABLE_XET = xet_was_disabled
    # What a killed download left is never resumed.
    for part in Path(weights).parents[2].glob("blobs/*.incomplete"):
        discard(part)
    return Path(weights).parent


def _disk_fault(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (*REMEDIES, errno.EFBIG)


def _cause(error: Exception) -> str:
    if isinstance(error, hub.errors.HfHubHTTPError):
        return f"the model hub refused it (HTTP {error.response.status_code})"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower() + f" in {hub.constants.HF_HUB_CACHE}, which HF_HOME moves" * _disk_fault(error)
    return "this computer is offline, or the model hub is out of reach"


@contextmanager
def _quiet(library: str) -> Iterator[None]:
    logger = logging.getLogger(library)
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)
