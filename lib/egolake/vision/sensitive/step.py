"""Flags a day's sensitive photos from the stored embeddings. It opens no photo."""

from operator import attrgetter

import numpy as np
import pandas as pd

from egolake.core.step import Frames, Step, Work
from egolake.vision.context.answers import Answers
from egolake.vision.context.settings import ContextSettings
from egolake.vision.sensitive.phrases import ORDINARY, SENSITIVE

THRESHOLDS = {"bathroom": 0.3, "undressing": 0.6, "mirror": 0.6}
"""The probability from which a photo is flagged. A miss costs more than a needless click, but the
phrases for the last two also fit many ordinary photos of people."""
REACH = pd.Timedelta(minutes=5)
"""A flag does not spread further than this from the embedded photo."""


def prepare(settings: ContextSettings, _predictor: None) -> Answers:
    return Answers.of(settings, {**SENSITIVE, "ordinary": ORDINARY})


def reasons_of(answers: Answers, embeddings: np.ndarray) -> np.ndarray:
    """For each embedding, the reason to flag its photo, or None."""
    shares = pd.DataFrame(answers.probabilities(embeddings), columns=answers.names)
    excess = shares[list(THRESHOLDS)] / pd.Series(THRESHOLDS)
    return np.where(excess.max(axis=1) >= 1, excess.idxmax(axis=1).to_numpy(), np.array(None))


def spread(photos: pd.DataFrame, embedded: pd.DataFrame) -> pd.Series:
    """Each photo's reason: that of the last embedded photo, or else of the next.

    A visit can begin or end anywhere between two embedded photos, so both sides are flagged.
    Both frames are sorted by `taken_at`.
    """
    before, after = (
        pd.merge_asof(
            photos[["taken_at"]], embedded, on="taken_at", direction=side, tolerance=REACH
        )["reason"].set_axis(photos.index)
        for side in ("backward", "forward")
    )
    return before.where(before.notna(), after)


def run(work: Work) -> Frames:
    photos = work.tables["photos"].sort_values(["taken_at", "photo_id"])
    embedded = photos.merge(work.tables["contexts"], on="photo_id")
    if embedded.empty:
        return {"sensitive_photos": pd.DataFrame()}
    embedded["reason"] = reasons_of(work.tools, np.stack(embedded["embedding"].tolist()))
    rows = photos[["photo_id"]].assign(
        reason=spread(photos, embedded[["taken_at", "reason"]]),
        is_embedded=photos["photo_id"].isin(embedded["photo_id"]),
    )
    return {"sensitive_photos": rows.dropna()}


STEP = Step(
    name="sensitive",
    version=1,
    grain="day",
    reads={"photos": ("photo_id", "taken_at"), "contexts": ("photo_id", "embedding")},
    writes=("sensitive_photos",),
    run=run,
    section="context",
    prepare=prepare,
    enabled=attrgetter("enabled"),
)
