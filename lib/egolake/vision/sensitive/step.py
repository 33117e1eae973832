"""Flags a day's sensitive photos from stored embeddings and scene features. It opens no photo."""

import numpy as np
import pandas as pd

from egolake.core.step import Frames, Step, Work
from egolake.vision.classifier import LinearClassifier
from egolake.vision.context.phrases import phrase_classifier
from egolake.vision.context.settings import ContextSettings
from egolake.vision.sensitive.fixtures import fixture_classifier
from egolake.vision.sensitive.phrases import ORDINARY, SENSITIVE
from egolake.vision.settings import VisionSettings

THRESHOLDS = {"bathroom": 0.3, "undressing": 0.6, "mirror": 0.6}
"""The probability from which a photo is flagged. A miss costs more than a needless click, but the
phrases for the last two also fit many ordinary photos of people."""
FLAG_MARGIN = pd.Timedelta(minutes=5)
"""A flag does not spread further than this from the embedded photo."""
FIXTURE_THRESHOLD, FIXTURE_MARGIN = 0.5, pd.Timedelta(minutes=1)
"""A photo of a bathroom fixture is flagged, and so are the photos this near to it."""


def prepare(
    context: ContextSettings, _predictor: None, vision: VisionSettings
) -> tuple[LinearClassifier, LinearClassifier | None]:
    phrases = {**SENSITIVE, "ordinary": ORDINARY}
    return phrase_classifier(context, phrases), fixture_classifier(vision)


def reasons_of(classifier: LinearClassifier, embeddings: np.ndarray) -> np.ndarray:
    """For each embedding, the reason to flag its photo, or None."""
    shares = pd.DataFrame(classifier.probabilities(embeddings), columns=classifier.names)
    excess = shares[list(THRESHOLDS)] / pd.Series(THRESHOLDS)
    return np.where(excess.max(axis=1) >= 1, excess.idxmax(axis=1).to_numpy(), np.array(None))


def nearby_reasons(photos: pd.DataFrame, embedded: pd.DataFrame) -> pd.Series:
    """Each photo's reason: that of the last embedded photo, or else of the next.

    A visit can begin or end anywhere between two embedded photos, so both sides are flagged.
    Both frames are sorted by `taken_at`.
    """
    before, after = (
        pd.merge_asof(
            photos[["taken_at"]], embedded, on="taken_at", direction=side, tolerance=FLAG_MARGIN
        )["reason"].set_axis(photos.index)
        for side in ("backward", "forward")
    )
    return before.where(before.notna(), after)


def near_fixtures(
    photos: pd.DataFrame, scenes: pd.DataFrame, fixtures: LinearClassifier
) -> np.ndarray:
    _, is_fixture = fixtures.probabilities(scenes["features"].to_numpy()).T >= FIXTURE_THRESHOLD
    seen = scenes["photo_id"][is_fixture]
    times = photos["taken_at"][photos["photo_id"].isin(seen)]
    first = times.searchsorted(photos["taken_at"] - FIXTURE_MARGIN)
    return first < times.searchsorted(photos["taken_at"] + FIXTURE_MARGIN, "right")


def run(work: Work) -> Frames:
    classifier, fixtures = work.tools
    photos = work.tables["photos"].sort_values(["taken_at", "photo_id"])
    embedded = photos.merge(work.tables["contexts"], on="photo_id")
    if embedded.empty:
        return {"sensitive_photos": pd.DataFrame()}
    embedded["reason"] = reasons_of(classifier, embedded["embedding"].to_numpy())
    rows = photos[["photo_id"]].assign(
        reason=nearby_reasons(photos, embedded[["taken_at", "reason"]]),
        is_embedded=photos["photo_id"].isin(embedded["photo_id"]),
    )
    if fixtures:
        rows.loc[near_fixtures(photos, work.tables["scenes"], fixtures), "reason"] = "bathroom"
    return {"sensitive_photos": rows.dropna()}


STEP = Step(
    name="sensitive",
    version=2,
    grain="day",
    reads={
        "photos": ("photo_id", "taken_at"),
        "contexts": ("photo_id", "embedding"),
        "scenes": ("photo_id", "features"),
    },
    writes=("sensitive_photos",),
    run=run,
    section="context",
    also=("vision",),
    prepare=prepare,
    enabled=lambda context, _vision: context.enabled,
)
