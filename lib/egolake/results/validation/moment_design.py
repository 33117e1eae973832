"""Which moments a sample takes: the first N of a stratified random order.

A cell is one participant's moments with one answer of the model. Every participant has the same
weight. An answer gets a share of the sample in proportion to the square root of its share of the
time, so that rare answers are seen, and common ones still get most.
"""

from typing import NamedTuple

import numpy as np


class Picks(NamedTuple):
    """A sample in its order of coding, as arrays of equal length."""

    participant: np.ndarray
    answer: np.ndarray
    rank: np.ndarray
    """Which moment of the cell it is, from 0, once the cell's moments are shuffled."""
    inclusion_probability: np.ndarray


def pick(counts: np.ndarray, offsets: np.ndarray, size: int) -> Picks:
    """`counts` and `offsets` are [participant, answer]: the moments, and a number from 0 to 1.

    This is systematic sampling. Each cell's moments are placed on one line at even steps, after
    the cell's random offset. The sample is the first `size` on that line, so a larger sample
    extends a smaller one.
    """
    shares = counts / counts.sum(axis=1, keepdims=True)
    rates = (shares / np.sqrt(shares.sum(axis=0).clip(1e-12))).ravel()
    counts, offsets = counts.ravel(), offsets.ravel()
    # A point with more than `size` moments before it, so that only those need to be listed.
    horizon, wanted = size / rates.sum(), min(size + 1, counts.sum())
    while (ns := np.minimum(np.ceil(horizon * rates - offsets), counts).astype(int)).sum() < wanted:
        horizon *= 1.5
    cells = np.repeat(np.arange(len(ns)), ns)
    ranks = np.arange(len(cells)) - np.repeat(ns.cumsum() - ns, ns)
    points = (ranks + offsets[cells]) / rates[cells]
    order = np.argsort(points, kind="stable")
    end = points[order[size]] if len(order) > size else np.inf
    cells, ranks = cells[order[:size]], ranks[order[:size]]
    chances = np.minimum(end * rates[cells] / counts[cells], 1)
    return Picks(*np.divmod(cells, shares.shape[1]), ranks, chances)
