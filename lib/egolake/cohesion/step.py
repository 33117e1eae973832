"""The cohesion of each photo that shows a group, by a coder or else by the model."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from egolake.cohesion.keypoints import DECODED_SIDE, KeypointFinder, load_finder
from egolake.cohesion.model import BRANCHES, CohesionPredictor
from egolake.cohesion.photo import GroupPhoto, stored_features
from egolake.cohesion.settings import CohesionSettings
from egolake.core.boxes import BOX
from egolake.core.errors import EgolakeError
from egolake.core.locations import locate
from egolake.core.step import Frames, Step, Work
from egolake.study.labels.spans import label_at
from egolake.training.predictor import Series
from egolake.vision.context.step import photo_contexts
from egolake.vision.stored import PICTURE_COLUMNS, picture_of

FEWEST_FACES = 2
"""A photo with fewer is never opened, since the paper's branches are made for photos of groups."""
PEOPLE_IN_VIEW = ["together", "meeting", "someone"]
LEAST_PEOPLE_PROBABILITY = 0.5
"""The summed probability of those classes from which a photo shows the wearer's group."""
FEATURE_READS = {
    "photos": ("photo_id", "taken_at", "is_usable", "n_faces", "width", *PICTURE_COLUMNS),
    "faces": ("photo_id", "expression_probabilities", *BOX),
    "scenes": ("photo_id", "features"),
    "contexts": ("photo_id", "embedding"),
}


def prepare(
    settings: CohesionSettings, model: CohesionPredictor | None
) -> dict[str, KeypointFinder]:
    if model is None or "skeleton" not in model.backbones:
        return {}
    try:
        return {model.finder: load_finder(settings.keypoints_folder, model.finder)}
    except EgolakeError as error:
        raise EgolakeError(f"The cohesion model reads skeletons. {error}") from error


def run(work: Work) -> Frames:
    photos = day_photos(work.tables, work.tables["labels"]).iloc[work.part :: work.parts]
    rows = photos[["photo_id", "taken_at"]].assign(
        score=photos["label"], source=np.where(photos["label"].isna(), "model", "label")
    )
    if work.model is not None:
        rows = rows.join(_model_scores(_groups(photos, work.tables["surroundings"]), work))
        rows["score"] = rows["score"].fillna(rows["model_score"])
    return {"cohesion": rows.dropna(subset="score")}


def _groups(photos: pd.DataFrame, surroundings: pd.DataFrame) -> pd.DataFrame:
    worn = surroundings[surroundings["is_worn"].astype(bool)]
    people = worn[PEOPLE_IN_VIEW].astype(float).sum(axis=1)
    with_people = worn["photo_id"][people >= LEAST_PEOPLE_PROBABILITY]
    return photos[photos["photo_id"].isin(with_people) | (photos["n_faces"] >= FEWEST_FACES)]


def _model_scores(groups: pd.DataFrame, work: Work) -> pd.DataFrame:
    series = read_photos(work.photos_root, groups, work.tables["faces"], lambda n: work.tools[n])
    found = work.model.predict(list(series)).set_axis(groups.index).dropna(subset="grid")
    branches = found.reindex(columns=BRANCHES).add_suffix("_score")
    return branches.assign(model_score=found["prediction"], model_version=work.model_version)


def day_photos(tables: Frames, labels: pd.DataFrame) -> pd.DataFrame:
    """The usable photos in order, with a coder's `label` or NaN, and an `embedding` or None."""
    photos = tables["photos"][tables["photos"]["is_usable"].astype(bool)]
    photos = photos.sort_values(["taken_at", "photo_id"])
    embeddings = photo_contexts(photos, tables["scenes"], tables["contexts"])
    return photos.assign(
        label=label_at(photos["taken_at"], labels).astype(float),
        embedding=None if embeddings is None else list(embeddings),
    )


def read_photos(
    photos_root: str,
    photos: pd.DataFrame,
    faces: pd.DataFrame,
    finder_named: Callable[[str], KeypointFinder],
) -> Iterator[Series]:
    root, positions = locate(photos_root), faces.groupby("photo_id").indices
    expressions, boxes = faces["expression_probabilities"].to_numpy(), faces[BOX].to_numpy(float)
    for at, photo in enumerate(photos.itertuples()):
        own = positions.get(photo.photo_id, [])
        stored = stored_features(photo.embedding, expressions[own].tolist())
        if len(own) < FEWEST_FACES:
            yield stored
        else:
            opened = partial(picture_of, root, photos.iloc[at][list(PICTURE_COLUMNS)], DECODED_SIDE)
            yield GroupPhoto(stored, opened, boxes[own] / photo.width, finder_named)


STEP = Step(
    name="cohesion",
    version=3,
    grain="day",
    reads={
        **FEATURE_READS,
        "surroundings": ("photo_id", "is_worn", *PEOPLE_IN_VIEW),
        "labels": ("value", "started_at", "ended_at", "entered_at"),
    },
    writes=("cohesion",),
    run=run,
    section="cohesion",
    prepare=prepare,
    model="cohesion",
    is_starter_optional=True,
    label_kinds=("cohesion",),
    photos_per_part=2000,
)
