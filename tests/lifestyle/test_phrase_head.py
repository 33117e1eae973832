import numpy as np
import pytest

from egolake.core.runs import unit_rows
from egolake.lifestyle.phrase_head import fit_head
from egolake.lifestyle.phrase_model import PhraseModel
from egolake.vision.classifier import LinearClassifier

AXES = np.eye(32)
START = PhraseModel.of(LinearClassifier(("a", "b", "c"), AXES[:4], np.array([0, 0, 1, 2])), 1)


def photos(count, *directions, seed=0):
    """Like SigLIP's, they share one direction and have small cosines to the phrases."""
    noise = np.random.default_rng(seed).normal(0, 0.01, (count, len(AXES)))
    return unit_rows(AXES[-1] + noise + sum(length * AXES[axis] for axis, length in directions))


def answers(model, embeddings):
    return "".join(model.classes[best] for best in model.probabilities(embeddings).argmax(axis=1))


@pytest.mark.parametrize("start", [START, START.with_default("c", 0.02)])
def test_it_corrects_the_phrases_and_keeps_a_class_that_has_no_photos(start):
    a, b, misread = [(0, 0.1)], [(2, 0.1)], [(3, 0.06), (9, 0.4)]
    labelled = np.vstack([photos(30, *look) for look in (a, b, misread)])
    model = fit_head(start, labelled, ["a"] * 30 + ["b"] * 60)
    unseen = np.vstack([photos(3, *look, seed=1) for look in (a, b, misread, [(3, 0.1)])])
    assert answers(start, unseen) == "aaabbbcccccc"
    assert answers(model, unseen) == "aaabbbbbbccc"


def test_a_weight_counts_as_copies():
    rows, labels = np.vstack([photos(2, (0, 0.05)), photos(2, (2, 0.05))]), np.array([*"abbb"])
    weighted = fit_head(START, rows, labels, np.array([1.0, 3, 1, 1]))
    copied = fit_head(START, rows[[0, 1, 1, 1, 2, 3]], labels[[0, 1, 1, 1, 2, 3]])
    assert weighted.probabilities(rows) == pytest.approx(copied.probabilities(rows), abs=0.01)
