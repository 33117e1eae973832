"""Each photo's activity, from coders or the model, and the day's lifestyle score."""

import pandas as pd

from egolake.core.step import Frames, Step, Work
from egolake.lifestyle.activity import model  # noqa: F401  A saved model is made of its classes.
from egolake.lifestyle.activity.groups import class_name
from egolake.lifestyle.score import score_day
from egolake.lifestyle.stretches import FEATURE_COLUMNS, day_features, stretches, usable_in_order
from egolake.study.labels.spans import label_at


def run(work: Work) -> Frames:
    photos = usable_in_order(work.tables["photos"])
    labelled = label_at(photos["taken_at"], work.tables["labels"]).map(class_name, "ignore")
    photos = photos.assign(activity=labelled, source="label", model_version=float("nan"))
    if work.model is not None and len(photos):
        features = day_features(photos, work.tables)
        found = stretches(photos["taken_at"], features, work.settings.max_gap_minutes)
        predicted = work.model.predict([series for _, series in found])["prediction"].to_numpy()
        photos.loc[labelled.isna(), ["source", "model_version"]] = "model", work.model_version
        photos["activity"] = labelled.where(labelled.notna(), predicted)
        photos["model_activity"] = predicted
    named = photos[photos["activity"].notna()].reset_index(drop=True)
    if named.empty:
        return {"activities": pd.DataFrame(), "lifestyle_days": pd.DataFrame()}
    activities, day = score_day(named, work.settings)
    day["labelled_share"] = (activities["source"] == "label").mean()
    return {"activities": activities, "lifestyle_days": pd.DataFrame([day])}


STEP = Step(
    name="lifestyle",
    version=2,
    grain="day",
    reads={
        "photos": ("photo_id", "taken_at", "utc_offset_minutes", "is_usable"),
        **FEATURE_COLUMNS,
        "objects": ("photo_id", "features"),
        "labels": ("value", "started_at", "ended_at", "entered_at"),
    },
    writes=("activities", "lifestyle_days"),
    run=run,
    section="lifestyle",
    model="activity",
    label_kinds=("activity",),
)
