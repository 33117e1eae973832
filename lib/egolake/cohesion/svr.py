"""Fits each branch's SVR, and finds the fusion's weights on photos that the SVRs did not see."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
from sklearn.model_selection import GroupKFold
from sklearn.svm import LinearSVR

from egolake.cohesion.fusion import grid_search
from egolake.cohesion.model import HIGHEST, Regression

FOLDS, BLOCKS = 3, 15
EPSILON = 0.1


def level_of(scores: np.ndarray) -> np.ndarray:
    return np.floor(scores + 0.5).astype(int)


def balanced_rows(levels: np.ndarray, drop: float, seed: int) -> np.ndarray:
    """Positions of the rows that stay when a share of the commonest level is dropped."""
    values, counts = np.unique(levels, return_counts=True)
    commonest = np.flatnonzero(levels == values[counts.argmax()])
    dropped = np.random.default_rng(seed).choice(commonest, int(drop * len(commonest)), False)
    return np.delete(np.arange(len(levels)), dropped)


def fit_branches(
    features: Mapping[str, np.ndarray],
    truth: np.ndarray,
    participants: Sequence[str],
    costs: Sequence[float],
    drop: float,
    seed: int,
    priors: Mapping[str, Regression],
) -> tuple[dict[str, Regression], np.ndarray]:
    """A branch's row of features is NaN where it has none. Validation photos are never dropped.

    A branch with a prior learns only what to add to its weights.
    """
    kept = np.isin(np.arange(len(truth)), balanced_rows(level_of(truth), drop, seed))
    # With too few participants, folds are runs of photos, since neighbours are near duplicates.
    blocks = np.arange(len(truth)) * BLOCKS // len(truth)
    groups = participants if len(set(participants)) >= FOLDS else blocks
    folds = list(GroupKFold(FOLDS).split(truth, groups=groups))
    regressions, validated = {}, []
    for name, rows in features.items():
        usable = kept & ~np.isnan(rows[:, 0])
        prior = priors[name].weights if name in priors else np.zeros(rows.shape[1])
        out_of_fold = np.full((len(costs), len(truth)), np.nan)
        for (at, cost), (train, test) in product(enumerate(costs), folds):
            if len(train := train[usable[train]]):
                fitted = _fit(rows[train], truth[train], cost, prior)
                out_of_fold[at, test] = fitted.predict(rows[test])
        if not np.isnan(out_of_fold).all():
            best = np.nanmean((out_of_fold - truth) ** 2, axis=1).argmin()
            regressions[name] = _fit(rows[usable], truth[usable], costs[best], prior)
            validated.append(out_of_fold[best])
    scores = np.column_stack(validated)
    scored = ~np.isnan(scores).all(axis=1)
    return regressions, grid_search(scores[scored], truth[scored])


def _fit(rows: np.ndarray, truth: np.ndarray, cost: float, prior: np.ndarray) -> Regression:
    """On labels scaled to 0 to 1, as in the paper, and rows of about unit length."""
    # One scale for all features, or one that barely varies here would dominate on new photos.
    centre, scale = rows.mean(axis=0), np.sqrt(rows.var(axis=0).sum()) + 1e-6
    residuals = truth - rows @ prior
    svr = LinearSVR(
        C=cost,
        epsilon=EPSILON / HIGHEST,
        loss="squared_epsilon_insensitive",
        dual=False,
        fit_intercept=False,
    ).fit((rows - centre) / scale, (residuals - residuals.mean()) / HIGHEST)
    weights = prior + svr.coef_ * HIGHEST / scale
    return Regression(weights, float(truth.mean() - centre @ weights))
