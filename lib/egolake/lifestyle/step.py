"""Each photo's activity, from coders or the model, and the day's lifestyle score."""

import pandas as pd

from egolake.core.step import Frames, Step, Work
from egolake.lifestyle.activity import model  # noqa: F401  Registers the saved model's class.
from egolake.lifestyle.activity.groups import class_name, without_group
from egolake.lifestyle.day import READS, DayClassifier
from egolake.lifestyle.score import score_day


def run(work: Work) -> Frames:
    labels = work.tables["labels"].assign(value=lambda rows: rows["value"].map(class_name))
    named = DayClassifier(work.tables, work.settings.max_gap_minutes).classify(labels, work.model)
    named = named.rename(columns={"name": "activity", "model_name": "model_activity"})
    named["model_version"] = named["source"].map({"model": work.model_version}).astype(float)
    if named.empty:
        return {"activities": pd.DataFrame(), "lifestyle_days": pd.DataFrame()}
    # A photo lasts until the next, also when that one is black. Of equal times, the last counts.
    photos = work.tables["photos"]
    unnamed = photos.loc[~photos["photo_id"].isin(named["photo_id"]), ["taken_at"]]
    order = pd.concat([unnamed, named[["taken_at", "activity"]]], keys=[False, True])
    scores, day = score_day(order.sort_values("taken_at", kind="stable"), work.settings)
    activities = named.join(scores.loc[True].drop(columns=["taken_at", "activity"]))
    for column in ("activity", "model_activity"):
        activities[column] = activities[column].map(without_group, "ignore")
    day["labelled_share"] = (activities["source"] == "label").mean()
    return {"activities": activities, "lifestyle_days": pd.DataFrame([day])}


STEP = Step(
    name="lifestyle",
    version=3,
    grain="day",
    reads={**READS, "objects": ("photo_id", "features")},
    writes=("activities", "lifestyle_days"),
    run=run,
    section="lifestyle",
    model="activity",
    label_kinds=("activity",),
)
