"""Each photo's activity, from coders or the model, and the day's lifestyle score."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from egolake.core.runs import seconds_of, split_at_gaps
from egolake.core.step import Frames, Step, Work
from egolake.lifestyle import fluents
from egolake.lifestyle.activity.groups import ActivityGroups, class_name
from egolake.lifestyle.activity.model import ActivityPredictor
from egolake.lifestyle.settings import LifestyleSettings
from egolake.study.labels.spans import label_at
from egolake.training.predictor import Series

FLUENTS = ["hunger", "thirst", "fatigue"]


def run(work: Work) -> Frames:
    photos = usable_in_order(work.tables["photos"])
    labelled = label_at(photos["taken_at"], work.tables["labels"]).map(class_name, "ignore")
    photos = photos.assign(activity=labelled, source="label", model_version=np.nan)
    model: ActivityPredictor | None = work.model
    if model is not None and labelled.isna().any():
        series = [each for _, each in stretch_features(photos, work.tables, work.settings)]
        predicted = model.predict(series)["prediction"].to_numpy()
        photos.loc[labelled.isna(), ["source", "model_version"]] = "model", work.model_version
        photos["activity"] = labelled.where(labelled.notna(), predicted)
    named = photos[photos["activity"].notna()].reset_index(drop=True)
    if named.empty:
        return {"activities": pd.DataFrame(), "lifestyle_days": pd.DataFrame()}
    activities, day = score_day(named, work.settings)
    day["labelled_share"] = (activities["source"] == "label").mean()
    return {"activities": activities, "lifestyle_days": pd.DataFrame([day])}


def score_day(
    photos: pd.DataFrame, settings: LifestyleSettings
) -> tuple[pd.DataFrame, dict[str, object]]:
    """From `taken_at` and `activity`, in order: the photos with fluents, and the day's row."""
    groups = ActivityGroups(settings.groups)
    group = photos["activity"].map({name: groups.group(name) for name in set(photos["activity"])})
    # An activity with no group might be a meal, so its time counts as unobserved.
    known = group.notna()
    seconds, max_gap = seconds_of(photos["taken_at"][known]), settings.max_gap_minutes * 60
    scored = pd.DataFrame(index=photos.index[known])
    unrelieved = scored.copy()
    scored["stretch"] = fluents.stretch_numbers(seconds, max_gap)
    scored["minutes"] = fluents.observed_seconds(seconds, max_gap) / 60
    for name in FLUENTS:
        rule = getattr(settings, name)
        relieving = group[known].isin(rule.relieved_by).to_numpy()
        hidden_gap = max(rule.hidden_minutes * 60, max_gap)
        scored[name] = fluents.fluent(seconds, relieving, rule.onset_hours, hidden_gap)
        unrelieved[name] = fluents.fluent(seconds, relieving, rule.onset_hours, np.inf)

    hours = scored["minutes"].sum() / 60
    day: dict[str, object] = {
        "scored_hours": hours,
        "lifestyle_coverage": min(1.0, hours / settings.waking_hours),
        "unmapped_activities": ", ".join(sorted(set(photos["activity"][~known]))) or None,
    }
    if hours:
        shares = scored["minutes"] / scored["minutes"].sum()
        means = shares @ scored[FLUENTS]
        day |= means.to_dict()
        day["lifestyle_score"] = 1 - means.mean()
        day["lifestyle_score_low"] = 1 - (shares @ unrelieved).mean()
    return photos.assign(activity_group=group).join(scored), day


def usable_in_order(photos: pd.DataFrame) -> pd.DataFrame:
    usable = photos[photos["is_usable"].astype(bool)].drop(columns="is_usable")
    return usable.sort_values(["taken_at", "photo_id"], ignore_index=True)


def stretch_features(
    photos: pd.DataFrame, tables: Frames, settings: LifestyleSettings
) -> Iterator[tuple[np.ndarray, Series]]:
    """For each stretch of wear, its photos' positions and what the activity network reads."""
    features = {
        name: tables[table].set_index("photo_id")["features"].loc[photos["photo_id"]].to_numpy()
        for name, table in (("scene", "scenes"), ("objects", "objects"))
        if len(tables[table])
    }
    for rows in split_at_gaps(seconds_of(photos["taken_at"]), settings.max_gap_minutes * 60):
        yield rows, {name: np.stack(cells[rows]) for name, cells in features.items()}


STEP = Step(
    name="lifestyle",
    version=1,
    grain="day",
    reads={
        "photos": ("photo_id", "taken_at", "utc_offset_minutes", "is_usable"),
        "scenes": ("photo_id", "features"),
        "objects": ("photo_id", "features"),
        "labels": ("value", "started_at", "ended_at", "entered_at"),
    },
    writes=("activities", "lifestyle_days"),
    run=run,
    section="lifestyle",
    model="activity",
    label_kind="activity",
)
