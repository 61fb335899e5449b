"""SAM 2.1 at a smaller size than it was trained at, and the way in and out of it."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch

from studio.geometry.arrays import Floats, Mask, Pixels
from studio.learning.pretrained import loading
from studio.segmentation.crop import Crop

MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def load_model(kind: Any, folder: Path, side: int) -> Any:
    """`kind` is the class for pictures or that for videos."""
    with loading(folder):
        config = kind.config_class.from_pretrained(folder, local_files_only=True)
        config.image_size = config.prompt_encoder_config.image_size = side
        config.vision_config.backbone_feature_sizes = [[side // stride] * 2 for stride in (4, 8, 16)]
        config.memory_attention_rope_feat_sizes = [side // 16] * 2
        model, report = kind.from_pretrained(
            folder,
            config=config,
            dtype=torch.float32,
            local_files_only=True,
            use_safetensors=True,
            output_loading_info=True,
        )
        if report["missing_keys"]:
            raise ValueError("these are not the weights of SAM 2")
        return model.eval()


def model_input(pixels: Pixels, side: int) -> torch.Tensor:
    """(1, 3, side, side)"""
    interpolation = cv2.INTER_AREA if max(pixels.shape[:2]) > side else cv2.INTER_CUBIC
    square = cv2.resize(pixels[..., :3], (side, side), interpolation=interpolation)
    return torch.from_numpy((square / 255 - MEAN) / DEVIATION).float().permute(2, 0, 1)[None]


def pasted(logits: Floats, crop: Crop, photo: Pixels) -> Mask:
    """The photo's mask, for logits that span the crop."""
    # Bytes keep a large crop quick, and still place the edge to a small fraction of a pixel.
    levels = np.clip(logits * 8 + 128, 0, 255).astype(np.uint8)
    mask = np.zeros(photo.shape[:2], bool)
    mask[crop.slices] = cv2.resize(levels, (crop.width, crop.height), interpolation=cv2.INTER_LINEAR_EXACT) >= 128
    return mask
