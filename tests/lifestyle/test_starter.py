"""Models of phrases, on embeddings made from the starter's own vectors."""

import numpy as np
import pytest
from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.lifestyle.activity.groups import ActivityGroups
from egolake.lifestyle.activity.model import ActivityPredictor
from egolake.lifestyle.activity.network import ActivityNetwork
from egolake.lifestyle.activity.phrases import PHRASES
from egolake.lifestyle.activity.start import starter
from egolake.lifestyle.ticks import TICK_SECONDS
from egolake.nightly.catalogue import find_task
from egolake.training.examples import Dataset, Example
from egolake.training.task import Fitting
from egolake.vision.context.settings import ContextSettings

STARTER = starter(ContextSettings())


def stretch(*script, every=30):
    """From (activity, minutes) pairs: features that look like them, and each photo's activity."""
    names, minutes = zip(*script, strict=True)
    ends = np.cumsum(minutes) * 60
    seconds = np.arange(0, ends[-1], every)
    truth = np.array(names)[ends.searchsorted(seconds, "right")]
    phrases = STARTER.meanings.argmax(axis=0)[[STARTER.classes.index(name) for name in truth]]
    looks = STARTER.vectors[phrases] / np.linalg.norm(STARTER.vectors[0])
    return {"context": looks, "seconds": seconds[:, None]}, truth


def named(model, *script, every=30):
    return model.predict([stretch(*script, every=every)[0]])["prediction"].tolist()


def test_the_starter_has_its_phrases_and_every_activity_counts_in_the_score():
    counts = dict(zip(STARTER.classes, STARTER.meanings.sum(axis=0), strict=True))
    assert counts == {name: len(some) for name, some in PHRASES.items()}
    assert all(map(ActivityGroups({}).group, STARTER.classes))


@pytest.mark.parametrize("every", [2, 10, 30])
def test_a_glance_is_smoothed_away_and_five_minutes_are_not_at_any_rate(every):
    script = [("screen", 10), ("walking", 0.2), ("screen", 9.8), ("eating", 5), ("screen", 5)]
    found = named(STARTER, *script, every=every)
    assert "walking" not in found
    assert found.count("eating") * every == pytest.approx(300, abs=30)


def test_the_window_is_a_length_of_time():
    weights = ActivityNetwork(5, 1, 0, 8, 0, None).weights()
    model = ActivityPredictor(tuple("abcde"), ("scene",), 15, weights, TICK_SECONDS)
    lengths = []
    object.__setattr__(
        model, "emissions", lambda x: lengths.append(len(x)) or np.zeros((len(x), 5))
    )
    for every in (3, 30, 120):
        seconds = np.arange(0, 601, every)[:, None]
        assert len(model.predict([{"scene": seconds, "seconds": seconds}])) == len(seconds)
    assert lengths == [21] * 3


def test_a_little_coding_renames_activities_and_forgets_none(tmp_path):
    features, truth = stretch(("screen", 40), ("eating", 15), ("walking", 15))
    labels = np.array([{"screen": "working", "eating": "mittagessen"}.get(a, a) for a in truth])
    task, folder = find_task("activity"), UPath(tmp_path)
    quick = task.configuration_type(epochs=1, batch_size=8, learning_rate=0.001)
    coded = Dataset.write([Example("a", features, labels)], folder)

    model = task.fit(coded, quick, Fitting(folder))

    found = named(model, ("cycling", 5), ("screen", 5), ("eating", 5), ("walking", 5), every=60)
    assert found == np.repeat(["cycling", "working", "mittagessen", "walking"], 5).tolist()
    assert task.extractors(model, task.settings) == ContextSettings().extractors()


def test_photos_that_were_never_embedded_are_explained():
    with pytest.raises(EgolakeError, match="reads context features"):
        STARTER.predict([{"scene": np.ones((3, 9))}])
