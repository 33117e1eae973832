"""The first page: the days that a coder chooses from."""

from dataclasses import replace
from datetime import date
from functools import partial

import numpy as np
import pandas as pd

from egolake.lake.store import Lake
from egolake.nightly.running.step_inputs import Reader
from egolake.nightly.running.table_files import TableFiles
from egolake.review.day import coded_values
from egolake.review.frames import records, with_positions
from egolake.review.items import category_certainty
from egolake.review.moments import sampled_subjects
from egolake.review.state import Review
from egolake.review.wearer import CodingSession
from egolake.study.labels.rows import REVIEW
from egolake.study.labels.sampled import is_moment_label
from egolake.study.labels.spans import label_at

DAY = ["participant_id", "day"]


def list_days(review: Review) -> dict:
    """Sampled days first, as they were drawn. Then those with no labels, least certain first."""
    lake, read = review.lake, review.by_day
    stored = read("participant_days", "n_photos", "is_valid", "n_interactions")
    # A drawn day that is no longer valid has left the sample.
    drawn = read("sampled_days", "entered_at")["entered_at"].rank(method="first")
    drawn = drawn[drawn.index.isin(stored.index[stored["is_valid"].astype(bool)])]
    days = stored[["n_photos"]].reindex(
        stored.index.union(_days_with_exclusions(lake)), fill_value=0
    )
    certainty = category_certainty(read("interactions", "formal_probability")["formal_probability"])
    models = stored[["n_interactions"]].assign(certainty=pd.Series(certainty).groupby(DAY).min())
    models = models[~(review.session.is_blind | models.index.isin(list(review.blind_days())))]
    days = days.join(models).assign(drawn=drawn).join(_progress(review))
    # A sampled day is handled once it is fully coded, and another once it has any label.
    days = days.assign(
        sampled=days["drawn"].notna(),
        is_handled=np.where(days["drawn"].notna(), days["coded"] == 1, days["labels"] > 0),
    ).reset_index()
    days = days[~days["participant_id"].isin(lake.withdrawn())]
    order = ["sampled", "is_handled", "drawn", "certainty", *DAY]
    days = days.sort_values(order, ascending=[name != "sampled" for name in order])
    rows = records(days.drop(columns=["is_handled", "drawn"]).astype({"day": str}))
    return {"days": rows, "has_moments": bool(sampled_subjects(lake))}


def _progress(review: Review) -> pd.DataFrame:
    """For each day with labels, their number and the share of its usable photos that is coded.

    Answers to sampled moments change no result, so they do not make a day labelled.
    """
    files, blind_days, rows = TableFiles(review.lake), review.blind_days(), []
    sample_version = review.lake.version("sampled_days"), review.lake.version("sampled_moments")
    for name, labels in files.of("labels").items():
        # A coder comes back here after every day, when only one wearer's labels have changed.
        key = labels, files.of("photos").get(name), sample_version
        make = partial(_wearer_progress, name, files.reader(name), review.session, blind_days)
        rows += review.cached(("progress", name), key, make)
    return pd.DataFrame(rows, columns=[*DAY, "labels", "coded"]).set_index(DAY)


def _wearer_progress(
    participant_id: str, read: Reader, session: CodingSession, blind_days: set[tuple[str, date]]
) -> list[tuple]:
    labels, rows = read("labels"), []
    labels["answers_moment"] = is_moment_label(labels, read("sampled_moments", ["taken_at"]))
    photos = read("photos", ["day", "taken_at", "is_usable"]).sort_values("taken_at")
    labelled_days = photos["day"][label_at(photos["taken_at"], labels).notna()]
    for day, own_photos in photos[photos["day"].isin(labelled_days)].groupby("day"):
        viewer = replace(session, is_blind=True) if (participant_id, day) in blind_days else session
        own = with_positions(viewer.visible("labels", labels), own_photos)
        if n_labels := int((~own["answers_moment"]).sum()):
            times = own_photos["taken_at"][own_photos["is_usable"]]
            share = pd.notna(coded_values(times, own, "interacting")).mean() if len(times) else 0.0
            rows.append((participant_id, day, n_labels, share))
    return rows


def _days_with_exclusions(lake: Lake) -> pd.MultiIndex:
    """A day that was excluded whole has no results, but its entry can still be undone."""
    exclusions = lake.read("exclusions", columns=["participant_id", "source"])
    days = []
    for participant_id in exclusions["participant_id"][exclusions["source"] == REVIEW].unique():
        files = lake.read("files", participant_id, ["status", "day"]).dropna()
        days += [(participant_id, day) for day in set(files["day"][files["status"] == "excluded"])]
    return pd.MultiIndex.from_tuples(days, names=DAY)
