from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from egolake.cohesion import step
from egolake.cohesion.svr import fit_branches
from egolake.core.step import Work
from egolake.nightly.champions import Champions
from egolake.nightly.settings import Settings
from egolake.training.registry.models import Registry, load_starter
from egolake.vision.context.image import ImageEncoder
from egolake.vision.context.settings import ContextSettings

STARTER = load_starter("cohesion")
NEUTRAL, HAPPY = np.eye(8)[:2]


def day(photos, labels=()):
    """From each photo's `together`, whether it is worn, and its faces' expressions."""
    ids, times = list(photos), pd.date_range("2025-05-15 09:00", periods=len(photos), freq="min")
    together, is_worn, faces = zip(*photos.values(), strict=True)
    rows = pd.DataFrame({"photo_id": ids})
    found = [(name, each) for name, own in zip(ids, faces, strict=True) for each in own]
    embedding = np.ones(768)
    tables = {
        "photos": rows.assign(
            taken_at=times, is_usable=True, n_faces=list(map(len, faces)), width=640
        ).assign(path="missing.jpg", orientation=1, video_seconds=np.nan),
        "faces": pd.DataFrame(found, columns=["photo_id", "expression_probabilities"]).assign(
            x=0, y=0, width=50, height=50
        ),
        "scenes": rows.assign(features=[np.ones(4)] * len(ids)),
        "contexts": rows[:1].assign(embedding=[embedding]),
        "surroundings": rows.assign(is_worn=is_worn, together=together, meeting=0.0, someone=0.0),
        "labels": pd.DataFrame(
            [(value, *[times[ids.index(name)]] * 3) for name, value in labels],
            columns=["value", "started_at", "ended_at", "entered_at"],
        ),
    }
    return Work("p", tables=tables, model=STARTER, model_version=1, photos_root="missing")


def test_it_scores_groups_with_or_without_faces_and_opens_no_photo():
    photos = {
        "no face": (0.9, True, []),
        "smiling": (0.1, True, [HAPPY, HAPPY]),
        "serious": (0.9, True, [NEUTRAL]),
        "alone": (0.1, True, []),
        "a passer-by": (0.1, True, [HAPPY]),
        "not worn": (0.9, False, []),
    }
    rows = step.run(day(photos))["cohesion"].set_index("photo_id")
    assert rows.index.tolist() == ["no face", "smiling", "serious"]
    assert rows["score"]["no face"] == rows["context_score"]["no face"]
    assert rows["score"]["smiling"] > rows["score"]["serious"] + 0.5


def test_a_label_wins_and_the_models_score_is_kept_beside_it():
    photos = {"group": (0.9, True, [HAPPY]), "alone": (0.1, True, [])}
    plain = step.run(day(photos))["cohesion"]
    rows = step.run(day(photos, [("group", "0"), ("alone", "3")]))["cohesion"]
    assert rows[["score", "source"]].to_numpy().tolist() == [[0, "label"], [3, "label"]]
    assert rows["model_score"].fillna(-1).tolist() == [plain["score"].item(), -1]


def test_a_day_with_no_group_or_no_embedding_has_no_rows():
    assert step.run(day({"alone": (0.1, True, [])}))["cohesion"].empty
    work = day({"smiling": (0.9, True, [HAPPY, HAPPY])})
    tables = work.tables | {"contexts": work.tables["contexts"][:0]}
    assert step.run(replace(work, tables=tables))["cohesion"].empty


@pytest.mark.parametrize(
    ("context", "is_used"), [({}, True), ({"enabled": False}, False), ({"model": "a/b"}, False)]
)
def test_it_is_left_out_without_its_own_image_text_model(tmp_path, context, is_used):
    (registry := Registry(str(tmp_path))).ensure_starters()
    champions = Champions(registry, Settings(context=context))
    assert ("cohesion" in champions.versions()) == is_used


def test_it_ranks_couples_and_families_above_shoppers_and_meetings(shared_data):
    network = ImageEncoder(ContextSettings())

    def scores(*names):
        folder = shared_data / "group_photos" / "images"
        photos = [Image.open(next(folder.glob(f"*_{name}.jpg"))).convert("RGB") for name in names]
        series = [{"context": network.embed([photo])[0][None]} for photo in photos]
        return STARTER.predict(series)["prediction"]

    assert scores("20_663", "20_447", "19_835").min() > scores("23_22", "11_206", "23_91").max()


def test_training_keeps_what_the_prior_knows_where_the_labels_say_nothing():
    prior = replace(STARTER.regressions["context"], weights=np.array([0.0, 1.0]))
    truth = np.tile([0.0, 3.0], 15)
    rows = np.column_stack([truth, np.zeros(30)])
    found, _ = fit_branches(
        {"context": rows}, truth, list("abc" * 10), [10], 0, 0, {"context": prior}
    )
    assert found["context"].weights == pytest.approx([1, 1], abs=0.1)
