"""Each photo's activity, from coders or the model, and the day's lifestyle score."""

import pandas as pd

from egolake.core.step import Frames, Step, Work
from egolake.lifestyle.activity import model  # noqa: F401  A saved model is made of its classes.
from egolake.lifestyle.activity.groups import class_name, without_group
from egolake.lifestyle.naming import READS, Day
from egolake.lifestyle.score import score_day


def run(work: Work) -> Frames:
    labels = work.tables["labels"].assign(value=lambda rows: rows["value"].map(class_name))
    named = Day(work.tables, work.settings.max_gap_minutes).named(labels, work.model)
    named = named.rename(columns={"name": "activity", "model_name": "model_activity"})
    named["model_version"] = named["source"].map({"model": work.model_version}).astype(float)
    if named.empty:
        return {"activities": pd.DataFrame(), "lifestyle_days": pd.DataFrame()}
    activities, day = score_day(named, work.settings)
    for column in ("activity", "model_activity"):
        activities[column] = activities[column].map(without_group, "ignore")
    day["labelled_share"] = (activities["source"] == "label").mean()
    return {"activities": activities, "lifestyle_days": pd.DataFrame([day])}


STEP = Step(
    name="lifestyle",
    version=2,
    grain="day",
    reads={**READS, "objects": ("photo_id", "features")},
    writes=("activities", "lifestyle_days"),
    run=run,
    section="lifestyle",
    model="activity",
    label_kinds=("activity",),
)
