"""A vocabulary of visual words, and the inverted index from each word to the keyframes that show it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from studio.geometry.arrays import Floats, Indices
from studio.scanning.features import LENGTH, as_bytes, from_bytes

MOST_SYLLABLES, PER_WORD = 256, 6
"""A word is a syllable for each half of a descriptor; there are enough for about this many descriptors a word."""
TRAINED_ON, ROUNDS = 12_000, 4
NEAREST = 3
"""Syllables that are tried for each half of a frame's descriptor."""
LONGEST_LIST = 60
"""A commoner word is read only this far."""
CLOSE = 0.36
"""The distance between descriptors at which a vote has fallen to a third."""


class Index:
    def __init__(self, keyframes: Sequence[NDArray[np.uint8]]) -> None:
        """For the stored descriptors of each keyframe."""
        stored, generator = np.concatenate(keyframes), np.random.default_rng(0)
        self._count = count = int(np.clip(np.sqrt(len(stored) / PER_WORD), 1, MOST_SYLLABLES))
        sample = from_bytes(stored[generator.permutation(len(stored))[:TRAINED_ON]])
        self._syllables = [_means(half, count) for half in np.hsplit(sample, 2)]
        blocks = map(from_bytes, np.array_split(stored, len(stored) // 4096 + 1))
        words = np.concatenate(
            [[count, 1] @ np.array([each.argmax(1) for each in self._nearness(block)]) for block in blocks]
        )
        order = np.lexsort([generator.random(len(words)), words])
        self._starts = np.searchsorted(words[order], np.arange(count**2 + 1))
        self._stored = stored[order]
        self._owners = np.repeat(np.arange(len(keyframes)), list(map(len, keyframes)))[order]

    def votes(self, descriptors: Floats) -> tuple[Indices, Indices, Floats]:
        """Descriptors of a frame, keyframes that have one like it, and weights from 0 to 1; the heaviest come last."""
        first, second = (np.argsort(-each, axis=1)[:, :NEAREST] for each in self._nearness(descriptors))
        words = (first[:, :, None] * self._count + second[:, None]).reshape(len(descriptors), first.shape[1] ** 2)
        starts = self._starts[words]
        lengths = np.minimum(self._starts[words + 1] - starts, LONGEST_LIST)
        asked, lengths = np.repeat(np.arange(len(words)), lengths.sum(1)), lengths.ravel()
        entries = np.repeat(starts.ravel() - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
        own = as_bytes(descriptors)
        squares = np.concatenate(
            [_squares(own[asked[part]], self._stored[entries[part]]) for part in _parts(len(asked))]
        )
        weights = np.exp(-((squares / (CLOSE * LENGTH) ** 2) ** 2))
        # A descriptor that resembles very many says little about any.
        weights /= np.sqrt(1 + np.bincount(asked, weights, len(words))[asked] / 10)
        order = np.flatnonzero(weights > 0.02)
        order = order[np.argsort(weights[order])]
        return asked[order], self._owners[entries[order]], weights[order]

    def _nearness(self, descriptors: Floats) -> list[Floats]:
        return [_nearness(half, own) for half, own in zip(np.hsplit(descriptors, 2), self._syllables, strict=True)]


def _parts(count: int) -> list[slice]:
    """Small enough for the processor's cache."""
    return [slice(start, start + 2048) for start in range(0, count + 1, 2048)]


def _squares(first: NDArray[np.uint8], second: NDArray[np.uint8]) -> Floats:
    differences = first.astype(np.float32) - second
    return np.einsum("ij,ij->i", differences, differences)


def _nearness(points: Floats, means: Floats) -> Floats:
    return points @ means.T - 0.5 * (means**2).sum(1)


def _means(points: Floats, count: int) -> Floats:
    """A few rounds of k-means, from the first points."""
    means = points[:count]
    for _ in range(ROUNDS):
        members = np.eye(count, dtype=np.float32)[_nearness(points, means).argmax(1)].T
        means = (members @ points + means) / (members.sum(1, keepdims=True) + 1)
    return means
