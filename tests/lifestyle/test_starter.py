"""The shipped classifiers, on the embeddings of real photos."""

from functools import cache

import numpy as np
import pytest
from PIL import Image
from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.lifestyle.activity.groups import ActivityGroups
from egolake.lifestyle.activity.model import ActivityPredictor
from egolake.lifestyle.activity.network import ActivityNetwork
from egolake.lifestyle.activity.phrases import PHRASES
from egolake.lifestyle.activity.starter_model import starter
from egolake.lifestyle.movement import movement
from egolake.lifestyle.questions.models import question_model
from egolake.lifestyle.questions.phrases import BUILT_IN
from egolake.lifestyle.ticks import TICK_SECONDS
from egolake.nightly.catalogue import find_task
from egolake.training.examples import Dataset, Example
from egolake.training.task import TrainingJob
from egolake.vision.context.image import ImageEncoder
from egolake.vision.context.settings import ContextSettings

STARTER = starter(ContextSettings())
FRAMES = {"screen": "283", "eating": "163", "walking": "183", "cooking": "071"}


@pytest.fixture(scope="module")
def stretch(shared_data):
    """From (activity, minutes) pairs: a stretch of real frames, and each photo's activity."""
    network = ImageEncoder(ContextSettings())

    @cache
    def embedding(activity):
        frame = Image.open(shared_data / "many_wearers" / "asked" / f"{FRAMES[activity]}.webp")
        return network.embed([frame.convert("RGB")])[0]

    def of(*script, every=30):
        names, minutes = zip(*script, strict=True)
        ends = np.cumsum(minutes) * 60
        seconds = np.arange(0, ends[-1], every)
        truth = np.array(names)[ends.searchsorted(seconds, "right")]
        return {"context": np.stack([*map(embedding, truth)]), "seconds": seconds[:, None]}, truth

    return of


def named(model, features):
    return model.predict([features])["prediction"].tolist()


def test_the_shipped_models_have_their_phrases():
    models = [(STARTER, PHRASES)]
    models += [(question_model(*each, ContextSettings()), each[1]) for each in BUILT_IN.items()]
    for model, phrases in models:
        counts = dict(zip(model.classes, model.meanings.sum(axis=0), strict=True))
        assert counts == {name: len(some) for name, some in phrases.items()}


def test_every_activity_has_its_group():
    groups = {name: ActivityGroups({}).group(name) for name in STARTER.classes}
    assert all(groups.values())
    assert {groups[name] for name in ("gardening", "manual_work", "personal_care")} == {"moving"}
    assert {groups[name] for name in ("crafts", "games", "socialising")} == {"sedentary"}


@pytest.mark.parametrize("every", [2, 10, 30])
def test_a_glance_is_smoothed_away_and_five_minutes_are_not_at_any_rate(stretch, every):
    script = [("screen", 10), ("walking", 0.2), ("screen", 9.8), ("eating", 5), ("screen", 5)]
    found = named(STARTER, stretch(*script, every=every)[0])
    assert "walking" not in found
    assert found.count("eating") * every == pytest.approx(300, abs=30)


@pytest.mark.parametrize("every", [1, 30, 120])
def test_movement_is_the_same_at_any_rate(every):
    seconds = np.arange(0.0, 1200, every)
    # The view is steady for ten minutes, and then wholly new every 15 seconds.
    scenes = np.eye(80)[np.where(seconds < 600, 0, seconds // 15).astype(int)]
    found = movement(seconds, scenes)
    assert found[seconds < 450] == pytest.approx(-0.6)
    assert found[seconds > 750] == pytest.approx(0.4)


def test_a_photo_with_no_neighbour_says_nothing_of_movement():
    assert movement(np.array([0.0, 5, 600]), np.eye(3)).tolist() == [0, 0, 0]


def test_travelling_is_less_likely_when_the_view_is_steady(stretch):
    features = stretch(("walking", 1))[0]
    steady, changing = (
        STARTER.scores(features | {"movement": np.full((2, 1), value)}) for value in (-0.5, 0.3)
    )
    walking = STARTER.classes.index("walking")
    assert (steady[:, walking] < changing[:, walking]).all()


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


def test_a_little_coding_renames_activities_and_forgets_none(stretch, tmp_path):
    features, truth = stretch(("screen", 40), ("eating", 15), ("walking", 15))
    labels = np.array([{"screen": "working", "eating": "mittagessen"}.get(a, a) for a in truth])
    task, folder = find_task("activity"), UPath(tmp_path)
    quick = task.configuration_type(epochs=1, batch_size=8, learning_rate=0.001)
    coded = Dataset.write([Example("a", features, labels)], folder)

    model = task.fit(coded, quick, TrainingJob(folder))

    script = [("cooking", 5), ("screen", 5), ("eating", 5), ("walking", 5)]
    found = named(model, stretch(*script, every=60)[0])
    assert found == np.repeat(["cooking", "working", "mittagessen", "walking"], 5).tolist()
    assert task.extractors(model, task.settings.extractors()) == ContextSettings().extractors()


def test_photos_that_were_never_embedded_are_explained():
    with pytest.raises(EgolakeError, match="reads context features"):
        STARTER.predict([{"scene": np.ones((3, 9))}])
