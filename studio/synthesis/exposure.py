"""What lies between a grey scene and its photo: things in front, shadows, glare, blur, exposure and noise."""

import cv2
import numpy as np

from studio.geometry.arrays import Floats

GAMMA = 2.2
"""Grey levels to this power are about linear in brightness."""


def cover(scene: Floats, middle: Floats, radius: float, generator: np.random.Generator) -> None:
    """Paint a finger or a cable over linear brightness (height, width), somewhere on a circle."""
    turn, lean = generator.uniform(0, 2 * np.pi), generator.normal(0, 0.7)
    tip = middle + radius * generator.uniform(0.55, 1.1) * np.array([np.cos(turn), np.sin(turn)])
    away = 3 * radius * np.array([np.cos(turn + lean), np.sin(turn + lean)])
    cable = generator.random() < 0.25
    width = radius * (generator.uniform(0.05, 0.18) if cable else generator.uniform(0.25, 0.7))
    ends = (tip - away * cable).astype(int), (tip + away).astype(int)
    cv2.line(scene, ends[0], ends[1], generator.random() ** 2, max(int(width), 1))


def exposed(scene: Floats, blur: float, generator: np.random.Generator) -> Floats:
    """Grey levels from 0 to 1 of linear brightness (height, width), blurred by about `blur` pixels."""
    size = scene.shape[::-1]

    def blotches() -> Floats:
        cells = max(size[0] // int(generator.integers(14, 60)), 2)
        return cv2.resize(generator.standard_normal((cells, cells), np.float32), size)

    if generator.random() < 0.35:
        shadow = (blotches() * generator.uniform(0.5, 8)).clip(0, 1)
        scene = scene * (1 - generator.uniform(0.2, 0.8) * shadow)
    if generator.random() < 0.15:
        scene = scene + generator.uniform(0, 0.2) * blotches().clip(0)
    scene = cv2.GaussianBlur(scene, (0, 0), blur)
    if generator.random() < 0.15:
        streak, step = np.zeros((9, 9), np.float32), generator.normal(0, 1.2 * blur, 2).round().astype(int)
        cv2.line(streak, 4 - step, 4 + step, 1)
        scene = cv2.filter2D(scene, -1, streak / streak.sum())
    gain = float(np.exp(generator.normal(-0.2, 0.7)))
    grey = cv2.pow((scene * gain).clip(1e-5, 1), generator.uniform(0.38, 0.7))
    if generator.random() < 0.3:
        grey += generator.uniform(0.3, 1.5) * (grey - cv2.GaussianBlur(grey, (0, 0), 1.5 * blur))
    noise = cv2.GaussianBlur(generator.standard_normal(scene.shape, np.float32), (0, 0), 0.6 * blur)
    return (grey + (0.004 + 0.07 * blur * generator.random() ** 3) * noise).clip(0, 1)
