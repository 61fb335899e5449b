"""Masks from a box and clicks, by SAM 2.1."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import torch
from transformers import Sam2Model

from studio.geometry.arrays import Floats, Mask, Pixels
from studio.geometry.box import Box
from studio.learning.devices import best_device, fast_half_precision
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress
from studio.segmentation.crop import Crop
from studio.segmentation.model import load_model, model_input, pasted
from studio.segmentation.prompt import Prompt
from studio.segmentation.weights import weights_folder

SIDE = 512
"""Half the size that the model was trained at: a fifth of the time, and on a crop nearly the same masks."""
KEPT_EMBEDDINGS = 4
LOOSEST_REUSE = 1.5
"""How much wider than needed an embedded crop may be and still serve further clicks."""
SPECK, PINHOLE = 0.02, 0.001
"""Islands and holes below these shares of the mask's area are noise."""
NOTHING_FOUND = "Nothing was found there. Draw the box closely around the object, or click on it."


@dataclass(frozen=True, eq=False)
class _Embedding:
    crop: Crop
    sample: Pixels
    features: list[torch.Tensor]

    def shows(self, pixels: Pixels) -> bool:
        """Goes by content, since a photo sent to a worker process is a new array each time."""
        return np.array_equal(self.sample, _sample(pixels, self.crop))


class Segmenter:
    """Holds the model and the latest crops' embeddings, so that a further click runs only the decoder."""

    def __init__(self, weights: Path | None = None, progress: Progress = SILENT) -> None:
        """`weights` is a folder with the model; without it, the one in `STUDIO_SAM_WEIGHTS`, or else the hub's."""
        folder = weights_folder(weights, progress)
        progress.report("Loading the segmentation model")
        self._device = best_device()
        self._model = load_model(Sam2Model, folder, SIDE).to(self._device)
        self._encoder_type = torch.bfloat16 if fast_half_precision(self._device) else torch.float32
        # The two convolutions belong to the decoder but run once per picture, on the encoder's output.
        for module in (self._model.vision_encoder, self._model.mask_decoder.conv_s0, self._model.mask_decoder.conv_s1):
            module.to(self._encoder_type)
        self._embeddings: list[_Embedding] = []

    def segment(self, pixels: Pixels, prompt: Prompt, crop: Crop | None = None) -> Mask:
        """The object's mask, of the photo's size. A given `crop` must hold the prompt."""
        prompt = _within(prompt, pixels.shape[1], pixels.shape[0])
        crop = crop or self._crop(pixels, prompt)
        mask = pasted(self._decode(pixels, crop, prompt), crop, pixels)
        if not mask[crop.slices].any():
            raise StudioError(NOTHING_FOUND)
        return mask

    @torch.inference_mode()
    def guesses(self, pixels: Pixels, prompts: Floats) -> tuple[Floats, Floats]:
        """For each of n prompts on its own, three masks and the model's ratings of them, from 0 to 1.

        The prompts are clicks (n, 1, 2), or boxes' top left and bottom right corners (n, 2, 2). The masks are logits
        (3 n, SIDE / 4, SIDE / 4) that span the photo.
        """
        whole = Crop(0, 0, pixels.shape[1], pixels.shape[0])
        placed = torch.tensor(whole.to_square(prompts, SIDE), dtype=torch.float32, device=self._device)[None]
        given = {"input_points": placed} if prompts.shape[1] == 1 else {"input_boxes": placed.flatten(2)}
        output = self._model(image_embeddings=self._features(pixels, whole), **given, multimask_output=True)
        return output.pred_masks.flatten(0, 2).cpu().numpy(), output.iou_scores.flatten().cpu().numpy()

    def _crop(self, pixels: Pixels, prompt: Prompt) -> Crop:
        height, width = pixels.shape[:2]
        if prompt.box is None:
            return self._crop_from_clicks(pixels, prompt)
        held = prompt.box.corners
        crop = Crop.around(held, width, height)
        for click in _clicks(prompt):
            if not crop.holds(click):
                held = np.vstack([held, click])
                crop = Crop.around(held, width, height)
        return crop

    def _crop_from_clicks(self, pixels: Pixels, prompt: Prompt) -> Crop:
        """A crop around what the clicks select in the whole photo."""
        height, width = pixels.shape[:2]
        whole = Crop(0, 0, width, height)
        found = self._decode(pixels, whole, prompt) > 0
        held = _clicks(prompt)
        if found.any():
            held = np.vstack([held, whole.from_square(Box.around(found).corners, SIDE)])
        wanted = Crop.around(held, width, height)
        usable = (
            each.crop
            for each in self._embeddings
            if each.crop.holds(held) and each.crop.width <= LOOSEST_REUSE * wanted.width and each.shows(pixels)
        )
        return min(usable, key=lambda crop: crop.width, default=wanted)

    @torch.inference_mode()
    def _decode(self, pixels: Pixels, crop: Crop, prompt: Prompt) -> Floats:
        """Logits (SIDE, SIDE) that span the crop, above zero on the object."""

        def placed(points: Floats) -> torch.Tensor:
            return torch.tensor(crop.to_square(points, SIDE), dtype=torch.float32, device=self._device)

        inputs: dict[str, object] = {"image_embeddings": self._features(pixels, crop)}
        if prompt.box is not None:
            inputs["input_boxes"] = placed(prompt.box.corners[[0, 2]]).reshape(1, 1, 4)
        if prompt.include or prompt.exclude:
            labels = [1] * len(prompt.include) + [0] * len(prompt.exclude)
            inputs["input_points"] = placed(_clicks(prompt))[None, None]
            inputs["input_labels"] = torch.tensor([[labels]], device=self._device)
        # One click may mean a part or the whole; the model then gives three masks and rates them.
        output = self._model(**inputs, multimask_output=prompt.box is None and len(_clicks(prompt)) == 1)
        return _cleaned(output.pred_masks[0, 0, output.iou_scores.argmax()].cpu().numpy(), crop, prompt)

    def _features(self, pixels: Pixels, crop: Crop) -> list[torch.Tensor]:
        embedding = next((each for each in self._embeddings if each.crop == crop and each.shows(pixels)), None)
        if embedding is None:
            embedding = _Embedding(crop, _sample(pixels, crop).copy(), self._encode(pixels[crop.slices]))
        others = [each for each in self._embeddings if each is not embedding]
        self._embeddings = [embedding, *others][:KEPT_EMBEDDINGS]
        return embedding.features

    def _encode(self, pixels: Pixels) -> list[torch.Tensor]:
        values = model_input(pixels, SIDE)
        features = self._model.get_image_embeddings(values.to(self._encoder_type).to(self._device))
        return [level.float() for level in features]


def _within(prompt: Prompt, width: int, height: int) -> Prompt:
    """The prompt with its box cut to the photo and stretched over the include clicks, which it would overrule."""
    if prompt.box is None and not prompt.include:
        raise StudioError("Draw a box around the object, or click on it.")
    for x, y in _clicks(prompt):
        if not Crop(0, 0, width, height).holds(np.array([x, y])):
            raise StudioError(f"The point ({x:g}, {y:g}) is outside the {width}×{height} photo.")
    if prompt.box is None:
        return prompt
    corners = np.clip(prompt.box.corners, -0.5, [width - 0.5, height - 0.5])
    if not np.ptp(corners, axis=0).min() > 0:
        box = ",".join(f"{value:g}" for value in prompt.box)
        raise StudioError(f"The box {box} covers no part of the {width}×{height} photo.")
    held = np.vstack([corners, *prompt.include])
    return replace(prompt, box=Box(*held.min(0), *np.ptp(held, axis=0)))


def _clicks(prompt: Prompt) -> Floats:
    """(n, 2), the include clicks first."""
    return np.array([*prompt.include, *prompt.exclude], float).reshape(-1, 2)


def _sample(pixels: Pixels, crop: Crop) -> Pixels:
    step = 1 + max(crop.width, crop.height) // SIDE
    return pixels[crop.slices][::step, ::step]


def _cleaned(logits: Floats, crop: Crop, prompt: Prompt) -> Floats:
    """The logits at (SIDE, SIDE), without the specks and pinholes that hold no click."""
    smooth = cv2.resize(logits, (SIDE, SIDE), interpolation=cv2.INTER_LINEAR)
    area = np.count_nonzero(smooth > 0)
    for sign, share, clicks in ((1, SPECK, prompt.include), (-1, PINHOLE, prompt.exclude)):
        _, labels, statistics, _ = cv2.connectedComponentsWithStats((sign * smooth > 0).astype(np.uint8))
        small = statistics[:, cv2.CC_STAT_AREA] < share * area
        columns, rows = crop.to_square(np.reshape(clicks, (-1, 2)), SIDE).round().clip(0, SIDE - 1).astype(int).T
        small[[0, *labels[rows, columns]]] = False
        smooth[small[labels]] *= -1
    return smooth
