from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.special import logsumexp
from sklearn import metrics

from egolake.lifestyle.activity.model import ANSWERS, ActivityPredictor
from egolake.lifestyle.activity.network import PADDING, ActivityNetwork, crf_log_likelihood
from egolake.training.crf import log_conditionals, viterbi
from egolake.training.metrics import multiclass_metrics


def every_path(emissions, transitions):
    steps, classes = emissions.shape
    return {
        path: sum(emissions[step, label] for step, label in enumerate(path))
        + sum(transitions[pair] for pair in pairwise(path))
        for path in product(range(classes), repeat=steps)
    }


@pytest.mark.parametrize(("steps", "classes"), list(product(range(1, 6), range(1, 5))))
def test_likelihood_and_decoding_equal_brute_force(steps, classes):
    random = np.random.default_rng([steps, classes])
    emissions = random.normal(0, 3, (steps + 2, classes))
    transitions = random.normal(0, 3, (classes, classes))
    scores = every_path(emissions[:steps], transitions)

    padded = torch.tensor([[*path, PADDING, PADDING] for path in scores])
    found = crf_log_likelihood(
        torch.tensor(emissions).expand(len(scores), -1, -1), torch.tensor(transitions), padded
    )

    expected = np.array(list(scores.values()))
    np.testing.assert_allclose(found, expected - logsumexp(expected), atol=1e-9)
    assert tuple(viterbi(emissions[:steps], transitions)) == max(scores, key=scores.get)


def test_a_class_never_seen_lasts_as_classes_usually_do():
    labels = np.repeat([0, 1, 0, 1], 250)
    pairs = [(labels[:-1], labels[1:])]
    chances, unsmoothed = (np.exp(log_conditionals(pairs, 3, prior)) for prior in (100, 1e-9))
    assert unsmoothed[:2] * [[500], [499]] == pytest.approx(
        np.array([[498, 2, 0], [1, 498, 0]]), abs=1e-6
    )
    assert chances.sum(axis=1) == pytest.approx(1)
    assert chances.min() > 0
    assert chances[2, 2] == pytest.approx(0.996, abs=0.001)


@pytest.mark.parametrize("length", [1, 7, 15, 40])
@pytest.mark.parametrize(
    ("reads", "widths", "answers"),
    [
        (("scene",), (9, 0), None),
        (("scene", "objects"), (9, 6), None),
        ((ANSWERS,), (4, 0), np.tri(4)),
    ],
)
def test_numpy_gives_the_mean_of_torchs_windows(length, reads, widths, answers):
    torch.manual_seed(length)
    network = ActivityNetwork(4, *widths, 8, 0.5, np.zeros((4, 4)), answers).eval()
    features = torch.randn(max(length, 15), sum(widths))
    present = torch.arange(len(features)) < length
    total, count = torch.zeros(len(features), 4), torch.zeros(len(features), 1)
    with torch.no_grad():
        for start in range(len(features) - 14):
            rows = slice(start, start + 15)
            total[rows] += network.scores(features[None, rows], present[None, rows])[0]
            count[rows] += 1
    expected = total / count + (0 if answers is None else features @ network.answers)

    predictor = ActivityPredictor(tuple("abcd"), reads, 15, network.weights())

    found = predictor.emissions(features[:length].numpy())
    np.testing.assert_allclose(found, expected[:length], atol=1e-5)


def test_the_layers_have_the_papers_sizes():
    network = ActivityNetwork(4, 9, 6, 8, 0, None)
    layers = (network.scene, network.objects, network.combine)
    assert [layer.out_features for layer in layers] == [500, 400, 500]


def test_metrics_equal_scikit_learns():
    random = np.random.default_rng(0)
    truth, prediction = random.choice(list("abcd"), 200), random.choice(list("bcde"), 200)
    macro = metrics.precision_recall_fscore_support(
        truth, prediction, average="macro", zero_division=0
    )
    assert multiclass_metrics(
        pd.DataFrame({"truth": truth, "prediction": prediction})
    ) == pytest.approx(
        {
            **dict(zip(["precision", "recall", "f1"], macro, strict=False)),
            "accuracy": metrics.accuracy_score(truth, prediction),
            "kappa": metrics.cohen_kappa_score(truth, prediction),
        }
    )
