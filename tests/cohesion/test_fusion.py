import numpy as np
import pytest

from egolake.cohesion.fusion import fuse, grid_search
from egolake.cohesion.svr import balanced_rows, fit_branches


@pytest.mark.parametrize("weights", [(0.5, 0.3, 0.2), (0, 0.85, 0.15), (0, 0, 1), (0.25, 0.75)])
def test_grid_search_recovers_known_weights(weights):
    random = np.random.default_rng(0)
    predictions = random.uniform(0, 3, (500, len(weights)))
    truth = predictions @ weights + random.normal(0, 0.02, 500)
    assert grid_search(predictions, truth) == pytest.approx(weights)


@pytest.mark.parametrize("seed", range(10))
def test_grid_search_is_never_worse_than_a_branch_or_the_average(seed):
    random = np.random.default_rng(seed)
    truth = random.integers(0, 4, 30)
    predictions = truth[:, None] + random.normal(random.normal(size=3), random.random(3), (30, 3))
    fused = fuse(predictions, grid_search(predictions, truth))
    errors = [np.mean((each - truth) ** 2) for each in (*predictions.T, predictions.mean(axis=1))]
    assert np.mean((fused - truth) ** 2) <= min(errors) + 1e-12


def test_a_missing_branch_passes_its_weight_on():
    predictions = np.array([[1, 2, 3], [1, np.nan, 3], [1, np.nan, np.nan]])
    assert fuse(predictions, np.array([0, 0.5, 0.5])).tolist() == [2.5, 3, 1]


def test_only_the_commonest_level_is_down_sampled():
    levels = np.repeat([0, 1, 2, 3], [1141, 1561, 4601, 1997])
    assert np.bincount(levels[balanced_rows(levels, 0.3, 0)]).tolist() == [1141, 1561, 3221, 1997]


def test_a_branch_that_can_only_memorise_gets_no_weight():
    random = np.random.default_rng(0)
    truth = random.integers(0, 4, 150).astype(float)
    telling = truth[:, None] + random.normal(0, 0.3, (150, 8))
    telling[:5] = np.nan
    features = {"scene": random.normal(size=(150, 400)), "face": telling}

    regressions, weights = fit_branches(features, truth, ["a"] * 150, (0.1, 100), 0.3, 0, {})

    assert weights[1] > 0.9
    assert regressions["face"].predict(np.full(8, 2.0)) == pytest.approx(2, abs=0.15)
    assert regressions["face"].predict(np.full(8, 9.0)) == 3
