"""Cluttered scenes, pasted together from pictures of single things. That is far quicker than rendering each."""

from dataclasses import dataclass

import cv2
import numpy as np

from studio.geometry.arrays import Floats, Pixels

SHADOW_REACH = 4
"""In pixels."""


@dataclass(frozen=True)
class Pasted:
    placing: Floats
    """(2, 3): takes a point of the picture, in half sides from its middle, to a pixel of the scene."""
    area: int
    """In pixels, with what is hidden or outside."""


class Collage:
    """A square scene. `owners` holds for each pixel the number given to the thing on top, or 0."""

    def __init__(self, side: int, background: Pixels, generator: np.random.Generator) -> None:
        self.generator, self.owners = generator, np.zeros((side, side), np.uint8)
        middle = generator.uniform(0.25, 0.75, 2) * background.shape[1::-1]
        placing = cv2.getRotationMatrix2D(middle, generator.uniform(0, 360), generator.uniform(0.6, 1.6))
        placing[:, 2] += side / 2 - middle
        turned = cv2.warpAffine(background, placing, (side, side), borderMode=cv2.BORDER_REFLECT)
        self.pixels = cv2.transform(
            turned, self._tint(0.08)[:, generator.permutation(3) if generator.random() < 0.5 else slice(3)]
        )

    def paste(self, picture: Pixels, centre: Floats, radius: float, number: int = 0) -> Pasted:
        """A square picture whose colours are multiplied by its alpha, turned and tinted at random."""
        generator, side = self.generator, 2 * int(radius) + 2
        turn = generator.uniform(0, 2 * np.pi)
        stretch = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]]) @ (
            np.eye(2) + generator.normal(0, 0.02, (2, 2))
        )
        corner = np.floor(centre).astype(int) - side // 2
        if side < 0.8 * len(picture):
            picture = cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)
        linear = stretch * 2 * radius / len(picture)
        patch = cv2.warpAffine(
            picture, np.column_stack([linear, centre - corner - linear.sum(1) * (len(picture) - 1) / 2]), (side, side)
        )
        alpha = cv2.extractChannel(patch, 3)
        solid = alpha > 127
        if generator.random() < 0.6:
            shadow = cv2.convertScaleAbs(cv2.blur(alpha, (5, 5)), alpha=generator.uniform(0.15, 0.7))
            self._cover(shadow, corner + generator.integers(-SHADOW_REACH, SHADOW_REACH + 1, 2))
        there, here = self._cover(alpha, corner)
        if alpha[here].size:
            colours = cv2.transform(patch, self._tint(0.07))
            self.pixels[there] = cv2.add(self.pixels[there], colours[here])
            self.owners[there][solid[here]] = number
        return Pasted(np.column_stack([stretch * radius, centre]), int(np.count_nonzero(solid)))

    def photographed(self) -> Pixels:
        """With a camera's response, blur or sharpening, and noise."""
        generator = self.generator
        curve = (np.arange(256)[:, None] / 255) ** np.exp(generator.normal(0, 0.18)) * generator.normal(
            generator.uniform(0.75, 1.15), 0.05, 3
        )
        pixels = cv2.LUT(self.pixels, (255 * curve).clip(0, 255).astype(np.uint8)[:, None])
        softness = generator.uniform(-0.5, 1)
        pixels = cv2.addWeighted(
            pixels, 1 - softness, cv2.GaussianBlur(pixels, (5, 5), generator.uniform(0.6, 1.1)), softness, 0
        )
        noise = np.frombuffer(generator.bytes(pixels.size), np.uint8).reshape(pixels.shape)
        strength = 0.06 * generator.random() ** 2
        return cv2.addWeighted(pixels, 1, noise, strength, -127.5 * strength)

    def _tint(self, cast: float) -> Floats:
        """(3, 4): brightness, saturation, a colour cast, and haze by the fourth channel."""
        generator = self.generator
        saturation = generator.uniform(0.65, 1.25)
        mix = (saturation * np.eye(3) + (1 - saturation) / 3) * generator.normal(1, cast, (3, 1))
        return np.column_stack([mix * np.exp(generator.normal(0, 0.22)), np.full(3, generator.normal(0, 0.04))])

    def _cover(self, alpha: Pixels, corner: Floats) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
        """Darkens the scene under `alpha`, and returns where they overlap: in the scene, and in `alpha`."""
        x, y, side = int(corner[0]), int(corner[1]), len(self.owners)
        left, top = min(max(x, 0), side), min(max(y, 0), side)
        right, bottom = max(min(x + len(alpha), side), left), max(min(y + len(alpha), side), top)
        there, here = np.s_[top:bottom, left:right], np.s_[top - y : bottom - y, left - x : right - x]
        if right > left and bottom > top:
            self.pixels[there] = cv2.multiply(
                self.pixels[there], cv2.cvtColor(~alpha[here], cv2.COLOR_GRAY2RGB), scale=1 / 255
            )
        return there, here
