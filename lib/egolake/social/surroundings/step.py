"""Describes each photo's place, who else is there, and whether the camera is being worn."""

from functools import cache, lru_cache

import numpy as np
import pandas as pd
from PIL import Image

from egolake.core.locations import locate
from egolake.core.runs import in_blocks, seconds_of, unit_rows
from egolake.core.step import Frames, Step, Work
from egolake.social.surroundings.classifiers import STARTER, WHERE, who_classifier
from egolake.social.surroundings.stillness import SIZE, is_worn, movement
from egolake.vision.classifier import LinearClassifier
from egolake.vision.context.phrases import phrase_classifier
from egolake.vision.context.settings import DEFAULT_MODEL, ContextSettings
from egolake.vision.context.step import photo_contexts
from egolake.vision.stored import PICTURE_COLUMNS, picture_of

PLACE_WIDTH = 128


def prepare(settings: ContextSettings, _predictor: None) -> list[LinearClassifier]:
    if not settings.enabled:
        return []
    classifiers = [phrase_classifier(settings, WHERE)]
    # The starter was trained on one model's embeddings, and means nothing for another's.
    if settings.model == DEFAULT_MODEL:
        with np.load(STARTER) as arrays:
            classifiers.append(who_classifier(**arrays))
    return classifiers


def run(work: Work) -> Frames:
    photos = work.tables["photos"].merge(work.tables["scenes"], on="photo_id")
    if photos.empty:
        return {"surroundings": pd.DataFrame()}
    photos = photos.sort_values(["taken_at", "photo_id"], ignore_index=True)
    scenes = photos["features"].to_numpy()
    rows = _wear(photos, scenes, work).assign(place=list(in_blocks(_places, scenes)))
    embeddings = photo_contexts(photos, work.tables["scenes"], work.tables["contexts"])
    if embeddings is not None:
        for classifier in work.tools:
            rows[list(classifier.names)] = classifier.probabilities(embeddings).round(4)
    return {"surroundings": rows.drop(columns=["nobody", "informal"], errors="ignore")}


def _places(scenes: np.ndarray) -> np.ndarray:
    return unit_rows(unit_rows(scenes) @ _projection(scenes.shape[1])).round(4)


def _wear(photos: pd.DataFrame, scenes: np.ndarray, work: Work) -> pd.DataFrame:
    """Each photo's `is_worn`. Measured movements are stored, so a rerun opens no photo."""
    rows = photos[["photo_id"]].assign(compared_with=None, movement=np.nan)
    known = work.tables["surroundings"].set_index(["photo_id", "compared_with"])["movement"]

    @lru_cache(2)
    def picture(at: int) -> Image.Image:
        return picture_of(locate(work.photos_root), photos.iloc[at], 2 * SIZE[0])

    def moved(earlier: int, at: int) -> float:
        pair = tuple(photos["photo_id"][[at, earlier]])
        found = known[pair] if pair in known else round(movement(picture(earlier), picture(at)), 4)
        rows.loc[at, ["compared_with", "movement"]] = pair[1], found
        return found

    worn = is_worn(seconds_of(photos["taken_at"]), scenes, moved)
    return rows.assign(is_worn=worn)


@cache
def _projection(width: int) -> np.ndarray:
    """A random projection, which roughly keeps cosines. NumPy's legacy generator never changes."""
    # In float32, the fourth decimal of a product would depend on the number of BLAS threads.
    return np.random.RandomState(0).normal(size=(width, PLACE_WIDTH))


STEP = Step(
    name="surroundings",
    version=2,
    grain="day",
    reads={
        "photos": ("photo_id", "taken_at", *PICTURE_COLUMNS),
        "scenes": ("photo_id", "features"),
        "contexts": ("photo_id", "embedding"),
        "surroundings": ("photo_id", "compared_with", "movement"),
    },
    writes=("surroundings",),
    run=run,
    section="context",
    prepare=prepare,
)
