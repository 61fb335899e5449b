"""Where networks run, and in what precision."""

import torch


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def fast_half_precision(device: torch.device | None = None) -> bool:
    """Whether `device`, by default the best one, has bfloat16 in hardware. Emulated, it is slower than float32."""
    device = device or best_device()
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    return device.type == "cpu" and bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def half_precision(device: torch.device) -> torch.autocast:
    """A block that computes in bfloat16 where that is fast."""
    return torch.autocast(device.type, torch.bfloat16, enabled=fast_half_precision(device))
