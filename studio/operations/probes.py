"""Trials that may crash or hang, each run in a process of its own."""

import json
import pkgutil
import signal
import subprocess
import sys

from studio.runtime.errors import StudioError

PATIENCE = 120
"""Seconds."""


def probe(name: str) -> str:
    """What the function `module:function` returns, or the version of `module`. A failure is a `StudioError`."""
    command = [sys.executable, "-P", "-m", __name__, name]
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        raise StudioError(f"It gave no answer in {PATIENCE} s.") from None
    if code := done.returncode:
        how = signal.strsignal(-code) if code < 0 else f"exit code {code}"
        said = " ".join(done.stderr.split())[:240].rstrip(".")
        raise StudioError(f"It crashed ({how})" + f": {said}" * bool(said) + ".")
    works, text = json.loads(done.stdout.splitlines()[-1])
    if not works:
        raise StudioError(text)
    return text


def opengl() -> str:
    import numpy as np

    from studio.geometry.camera import Camera
    from studio.geometry.cuboid import cuboid
    from studio.geometry.pose import Pose
    from studio.rendering.context import opengl as current
    from studio.rendering.depth import depth_map
    from studio.rendering.model import Model

    with current() as context:
        name = f"{context.info['GL_RENDERER']}, OpenGL {context.info['GL_VERSION']}"
    depths = depth_map(Model(cuboid((1, 1, 1))), Camera.centred(32, 32, 32), Pose(np.eye(3), np.array([0, 0, 2.0])))
    if not (abs(depths[16, 16] - 2) < 1e-3 and np.isfinite(depths).sum() == 16 * 16):
        raise StudioError(f"{name} draws a test cube wrongly.")
    return name


def devices() -> str:
    import torch

    from studio.learning.devices import best_device, fast_half_precision, half_precision

    device = best_device()
    ones = torch.ones(1, 2, 3, 3, device=device)
    with half_precision(device):
        if torch.nn.functional.conv2d(ones, ones).item() != ones.numel():
            raise StudioError(f"The device {device} gives a wrong sum.")
    cards = [torch.cuda.get_device_name(index) for index in range(torch.cuda.device_count())]
    found = ", ".join(["CPU", *cards, *["Apple GPU"] * torch.backends.mps.is_available()])
    precision = "half precision (bfloat16)" if fast_half_precision(device) else "float32 (no fast half precision)"
    return f"{found}; networks run on {device.type} in {precision}"


def _answer(name: str) -> tuple[bool, str]:
    try:
        found = pkgutil.resolve_name(name)
        return True, found() if callable(found) else str(getattr(found, "__version__", "installed"))
    except StudioError as error:
        return False, str(error)
    except Exception as error:
        return False, f"{type(error).__name__}: {' '.join(str(error).split()).rstrip('.')}."


if __name__ == "__main__":
    print("\n" + json.dumps(_answer(sys.argv[1])))
