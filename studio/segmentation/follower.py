"""One object's masks in frame after frame, by SAM 2.1's memory of the earlier ones."""

from pathlib import Path

import torch
from transformers import Sam2VideoInferenceSession, Sam2VideoModel

from studio.geometry.arrays import Mask, Pixels
from studio.geometry.box import Box
from studio.learning.devices import best_device, fast_half_precision
from studio.runtime.progress import SILENT, Progress
from studio.segmentation.crop import Crop
from studio.segmentation.model import load_model, model_input, pasted
from studio.segmentation.weights import weights_folder

SIDE = 256
"""Too coarse for a box alone, but with the memory it holds on to the object and leaves out a hand."""
CORNER_LABELS = 2, 3


def load_follower(weights: Path | None = None, progress: Progress = SILENT) -> Sam2VideoModel:
    folder, device = weights_folder(weights, progress), best_device()
    progress.report("Loading the segmentation model")
    precision = torch.bfloat16 if fast_half_precision(device) else torch.float32
    return load_model(Sam2VideoModel, folder, SIDE).to(device, precision)


class Follower:
    def __init__(self, model: Sam2VideoModel) -> None:
        self._model = model
        places = dict.fromkeys(("inference_device", "inference_state_device", "video_storage_device"), model.device)
        self._session = Sam2VideoInferenceSession(None, SIDE, SIDE, dtype=model.dtype, **places)

    @torch.inference_mode()
    def __call__(self, pixels: Pixels, box: Box) -> Mask | None:
        """The object that was in the first box, if it is near this one."""
        crop, session = Crop.around(box.corners, pixels.shape[1], pixels.shape[0]), self._session
        if not session.obj_ids:
            corners = torch.tensor(crop.to_square(box.corners[[0, 2]], SIDE), dtype=torch.float32)
            prompt = {"point_coords": corners[None, None], "point_labels": torch.tensor([[CORNER_LABELS]])}
            session.add_point_inputs(session.obj_id_to_idx(0), 0, prompt)
            session.obj_with_new_inputs = [0]
        output = self._model(session, frame=model_input(pixels[crop.slices], SIDE))
        mask = pasted(output.pred_masks[0, 0].float().cpu().numpy(), crop, pixels)
        return mask if mask[crop.slices].any() else None
