"""The cohesion of each photo that a coder scored, and the model's of the other groups."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from egolake.cohesion.body import SIDE, KeypointFinder, load_keypoint_finder
from egolake.cohesion.model import BRANCHES, CohesionPredictor, group_photo
from egolake.cohesion.settings import CohesionSettings
from egolake.core.errors import EgolakeError
from egolake.core.locations import locate
from egolake.core.step import Frames, Step, Work
from egolake.study.labels.spans import label_at
from egolake.training.predictor import Series
from egolake.vision.stored import PICTURE_COLUMNS, picture_of


def prepare(settings: CohesionSettings, model: CohesionPredictor | None) -> KeypointFinder | None:
    if model is None or "skeleton" not in model.backbones:
        return None
    try:
        return load_keypoint_finder(settings)
    except EgolakeError as error:
        raise EgolakeError(f"The cohesion model reads skeletons. {error}") from error


def run(work: Work) -> Frames:
    photos = with_scores(work.tables["photos"], work.tables["labels"])
    photos = photos.iloc[work.part :: work.parts]
    labelled = photos.dropna(subset="score")
    rows = labelled[["photo_id", "taken_at", "score"]].assign(source="label").to_dict("records")
    if work.model is not None:
        rest = groups_among(photos.drop(labelled.index))
        series = read_groups(work.photos_root, rest, work.tables["faces"], work.tools)
        for photo, features in zip(rest.itertuples(), series, strict=True):
            scores = work.model.predict([features]).iloc[0]
            rows.append(
                {
                    "photo_id": photo.photo_id,
                    "taken_at": photo.taken_at,
                    "score": scores["prediction"],
                    "source": "model",
                    "model_version": work.model_version,
                    **{f"{branch}_score": scores.get(branch) for branch in BRANCHES},
                }
            )
    return {"cohesion": pd.DataFrame(rows)}


def with_scores(photos: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """The usable photos in order, with a coder's `score` or NaN."""
    photos = photos[photos["is_usable"]].sort_values(["taken_at", "photo_id"])
    return photos.assign(score=label_at(photos["taken_at"], labels).astype(float))


def groups_among(photos: pd.DataFrame) -> pd.DataFrame:
    """Those that a model can read, and learn from."""
    return photos[photos["n_faces"] >= 2]


def read_groups(
    photos_root: str, photos: pd.DataFrame, faces: pd.DataFrame, finder: KeypointFinder | None
) -> Iterator[Series]:
    root, expressions = locate(photos_root), faces.groupby("photo_id")["expression_probabilities"]
    for _, photo in photos.iterrows():
        yield group_photo(
            partial(picture_of, root, photo, SIDE),
            expressions.get_group(photo["photo_id"]).tolist(),
            finder.find if finder else None,
        )


STEP = Step(
    name="cohesion",
    version=2,
    grain="day",
    reads={
        "photos": ("photo_id", "taken_at", "is_usable", "n_faces", *PICTURE_COLUMNS),
        "faces": ("photo_id", "expression_probabilities"),
        "labels": ("value", "started_at", "ended_at", "entered_at"),
    },
    writes=("cohesion",),
    run=run,
    section="cohesion",
    prepare=prepare,
    model="cohesion",
    label_kinds=("cohesion",),
    photos_per_part=2000,
)
