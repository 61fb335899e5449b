"""From the cells of a flattened marker to its id."""

import numpy as np
from scipy.special import expit, log_expit, logsumexp

from studio.geometry.arrays import Floats, Indices, Mask, normalised
from studio.geometry.pyramid import Pyramid
from studio.markers.dictionaries import Dictionary

SUREST = 7.0
"""No cell's logit counts for more, since a fold or a finger can mislead about several at once."""
STRANGERS = 0.1
"""The prior odds that a pattern of the right size is not in the dictionary."""
STEEPNESS = 25.0
"""Below a doubtful `agreement`, a reading's log odds fall by so much for each unit."""
CHANCES, DOUBTFUL = (1e-5, 3e-3), (0.82, 0.92)
"""That agreement, for dictionaries in which a random pattern is a code this often."""


def decode(logits: Floats, dictionary: Dictionary) -> tuple[Indices, Indices, Floats]:
    """For the logits (n, bits, bits) of being white: the likeliest ids, quarter turns and their probabilities.

    A pattern that fits no better than one picked at random would is improbable, however near it is to a code.
    """
    evidence = logits.reshape(len(logits), dictionary.bits[0].size).clip(-SUREST, SUREST)
    codes = dictionary.turned.reshape(-1, evidence.shape[1])
    likelihoods = evidence @ codes.T + (log_expit(-evidence) + np.log(2)).sum(1, keepdims=True) - np.log(len(codes))
    best = likelihoods.argmax(1)
    turns, ids = np.divmod(best, len(dictionary))
    # A symmetric pattern has its id in more than one turn.
    own = logsumexp(likelihoods.reshape(len(logits), 4, len(dictionary))[np.arange(len(ids)), :, ids], axis=1)
    return ids, turns, np.exp(own - np.logaddexp(logsumexp(likelihoods, axis=1), np.log(STRANGERS)))


def checked(odds: Floats, pyramid: Pyramid, middles: Floats, dictionary: Dictionary, ids: Indices) -> Floats:
    """The confidences of readings with these log odds, once the photo has been compared with their patterns."""
    spacings = np.linalg.norm(np.diff(middles, axis=1), axis=-1).mean((1, 2)) / 6
    greys = np.stack(list(map(pyramid.at, middles, spacings)))
    agreements = agreement(greys, np.stack([dictionary.pattern(each) for each in ids]))
    doubtful = np.interp(np.log(dictionary.chance), np.log(CHANCES), DOUBTFUL)
    return expit(odds + np.minimum(STEEPNESS * (agreements - doubtful), 1))


def agreement(greys: Floats, patterns: Mask) -> Floats:
    """From −1 to 1: how well grey levels (n, cells + 2, cells + 2) in the cells and their ring show the patterns.

    It compares steps between neighbours, which shadows hardly change, and it does not ask the network, which finds
    some pattern in anything. The lesser of two correlations counts: within the square, and with its outer edge.
    """
    white = np.pad(patterns, ((0, 0), (1, 1), (1, 1)), constant_values=True).astype(float)
    correlations = []
    for part in (slice(1, -1), slice(None)):
        seen, printed = (
            np.hstack([np.diff(own[:, 1:-1, part]) for own in (each, each.swapaxes(1, 2))]).reshape(len(each), -1)
            for each in (greys, white)
        )
        correlations.append((normalised(seen) * normalised(printed)).sum(1))
    return np.min(correlations, axis=0)
