"""Hunger, thirst and fatigue over a day that is only partly observed. Times are sorted seconds.

The paper calls these states fluents. A relief is an activity that resets one, such as a meal.
"""

import numpy as np
from scipy.special import expit, softmax

from egolake.core.runs import split_at_gaps

GAP_POINTS = 16
"""A hidden relief is taken to end at one of this many evenly spaced times in a gap."""
UNSEEN_RELIEFS = 0.5
"""Added to the count of reliefs (Jeffreys' prior), since a day that shows none may hide one."""


def fluent(
    seconds: np.ndarray, relieving: np.ndarray, onset_hours: float, hidden_gap: float = np.inf
) -> np.ndarray:
    """sigmoid(hours since the last relief - onset), and 0 during a relief.

    The clock starts at the first photo, and again after each gap longer than `hidden_gap`.
    """
    restarts = relieving | (np.diff(seconds, prepend=-np.inf) > hidden_gap)
    restarts[:1] = True
    since = np.maximum.accumulate(np.where(restarts, seconds, -np.inf))
    return np.where(relieving, 0.0, expit((seconds - since) / 3600 - onset_hours))


def expected_fluent(
    seconds: np.ndarray, relieving: np.ndarray, onset_hours: float, hidden_gap: float
) -> np.ndarray:
    """The fluent's mean over what may have happened in the gaps longer than `hidden_gap`.

    Reliefs start and end there at random, as often as they were seen to on the same day.
    """
    values = fluent(seconds, relieving, onset_hours)
    starting, ending = _rates(seconds, relieving, onset_hours * 3600, hidden_gap)
    # When the last relief may have ended, and the chance of each.
    ends, chances = seconds[:1], np.ones(1)
    for rows in split_at_gaps(seconds, hidden_gap):
        if first := rows[0]:
            gap = seconds[first] - seconds[first - 1]
            ago, hidden = _hidden_ends(gap, relieving[first - 1], starting, ending)
            ends = np.append(ends, seconds[first] - ago)
            chances = np.append(chances * (1 - hidden.sum()), hidden)
        uncertain = rows[~np.logical_or.accumulate(relieving[rows])]
        values[uncertain] = expit((seconds[uncertain, None] - ends) / 3600 - onset_hours) @ chances
        if len(uncertain) < len(rows):
            ends, chances = seconds[rows[relieving[rows]][-1:]], np.ones(1)
    return values


def _rates(
    seconds: np.ndarray, relieving: np.ndarray, onset: float, shortest: float
) -> tuple[float, float]:
    """The rates, per second, at which reliefs were seen to start and to end."""
    # The bites of one meal are one relief.
    times = seconds[relieving]
    within = np.zeros(len(seconds), bool)
    for bout in split_at_gaps(times, shortest):
        within |= (seconds >= times[bout[0]]) & (seconds <= times[bout[-1]])
    waits = np.diff(seconds)
    seen, before, after = waits <= shortest, within[:-1], within[1:]
    return (
        ((seen & ~before & after).sum() + UNSEEN_RELIEFS) / (waits[seen & ~before].sum() + onset),
        ((seen & before & ~after).sum() + 1) / (waits[seen & before].sum() + shortest),
    )


def _hidden_ends(
    gap: float, began_relieved: bool, starting: float, ending: float
) -> tuple[np.ndarray, np.ndarray]:
    """When a relief hidden in a gap may have ended, in seconds before the gap's end, and the
    probability of each time. It is a two-state Markov chain, given no relief at the gap's end."""

    def relieved(after: np.ndarray | float) -> np.ndarray:
        usual = starting / (starting + ending)
        return usual + (began_relieved - usual) * np.exp(-(starting + ending) * after)

    untouched = 0 if began_relieved else np.exp(-starting * gap) / (1 - relieved(gap))
    ago = gap * (np.arange(GAP_POINTS) + 0.5) / GAP_POINTS
    chances = softmax(np.log(relieved(gap - ago)) - starting * ago)
    return ago, chances * (1 - untouched)
