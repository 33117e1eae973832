"""Fits each branch's SVR, and finds the fusion's weights on photos that the SVRs did not see."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
from sklearn.model_selection import GroupKFold
from sklearn.svm import LinearSVR

from egolake.cohesion.fusion import balanced_rows, grid_search
from egolake.cohesion.model import HIGHEST, Regression

FOLDS, BLOCKS = 3, 15
EPSILON = 0.1


def level_of(scores: np.ndarray) -> np.ndarray:
    return np.floor(scores + 0.5).astype(int)


def fit_branches(
    features: Mapping[str, np.ndarray],
    truth: np.ndarray,
    participants: Sequence[str],
    costs: Sequence[float],
    drop: float,
    seed: int,
    priors: Mapping[str, Regression] | None = None,
) -> tuple[dict[str, Regression], np.ndarray]:
    """A branch's row of features is NaN where it has none. Validation photos are never dropped.

    A branch with a prior learns only what to add to its weights.
    """
    kept = np.isin(np.arange(len(truth)), balanced_rows(level_of(truth), drop, seed))
    # With too few participants, runs of photos: neighbours are often near copies.
    blocks = np.arange(len(truth)) * BLOCKS // len(truth)
    groups = participants if len(set(participants)) >= FOLDS else blocks
    folds = [test for _, test in GroupKFold(FOLDS).split(truth, groups=groups)]
    regressions, validated = {}, []
    for name, rows in features.items():
        usable = kept & ~np.isnan(rows[:, 0])
        prior = priors[name].weights if priors and name in priors else np.zeros(rows.shape[1])
        fits = {cost: partial(_fit, cost=cost, prior=prior) for cost in costs}
        trials = {cost: _out_of_fold(rows, truth, usable, folds, fits[cost]) for cost in costs}
        if np.isnan(trials[costs[0]]).all():
            continue
        errors = {cost: np.nanmean((found - truth) ** 2) for cost, found in trials.items()}
        best = min(errors, key=errors.__getitem__)
        regressions[name] = fits[best](rows[usable], truth[usable])
        validated.append(trials[best])
    scores = np.column_stack(validated)
    scored = ~np.isnan(scores).all(axis=1)
    return regressions, grid_search(scores[scored], truth[scored])


def _out_of_fold(
    rows: np.ndarray,
    truth: np.ndarray,
    usable: np.ndarray,
    folds: list[np.ndarray],
    fit: Callable[[np.ndarray, np.ndarray], Regression],
) -> np.ndarray:
    found = np.full(len(truth), np.nan)
    for test in folds:
        train = np.setdiff1d(np.flatnonzero(usable), test)
        if len(train):
            found[test] = fit(rows[train], truth[train]).predict(rows[test])
    return found


def _fit(rows: np.ndarray, truth: np.ndarray, cost: float, prior: np.ndarray) -> Regression:
    """On labels scaled to 0 to 1, as in the paper, and rows of about unit length."""
    # One scale for all features, or one that barely varies here would dominate on new photos.
    centre, scale = rows.mean(axis=0), np.sqrt(rows.var(axis=0).sum()) + 1e-6
    left = truth - rows @ prior
    svr = LinearSVR(
        C=cost,
        epsilon=EPSILON / HIGHEST,
        loss="squared_epsilon_insensitive",
        dual=False,
        fit_intercept=False,
    ).fit((rows - centre) / scale, (left - left.mean()) / HIGHEST)
    weights = prior + svr.coef_ * HIGHEST / scale
    return Regression(weights, float(truth.mean() - centre @ weights))
