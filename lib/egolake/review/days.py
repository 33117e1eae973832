"""The first page: the days that a coder chooses from."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date
from functools import lru_cache

import numpy as np
import pandas as pd

from egolake.lake.store import Lake
from egolake.review import pages
from egolake.review.moments import sample_sizes
from egolake.review.questions import category_certainty
from egolake.review.results import coded_values
from egolake.review.wearer import CodingSession, placed, records
from egolake.study.labels.rows import REVIEW

DAY = ["participant_id", "day"]

page = pages.Page("days", link="Days", path="", shows_models=False)


@page.get("/api/days")
def days() -> dict:
    shared = pages.review()
    rows = days_to_review(shared.lake, shared.session, shared.wearers.blind_days())
    return {"days": rows, "moments": sample_sizes(shared.lake)}


def days_to_review(
    lake: Lake, session: CodingSession, blind_days: Collection[tuple[str, date]]
) -> list[dict]:
    """Sampled days first, as they were drawn. Then those with no labels, least certain first."""

    def read(table: str, *columns: str) -> pd.DataFrame:
        return _by_day(lake, table, lake.version(table), columns)

    stored = read("participant_days", "n_photos", "is_valid", "n_interactions")
    # A drawn day that is no longer valid has left the sample.
    drawn = read("sampled_days", "entered_at")["entered_at"].rank(method="first")
    drawn = drawn[drawn.index.isin(stored.index[stored["is_valid"].astype(bool)])]
    days = stored[["n_photos"]].reindex(
        stored.index.union(_days_with_exclusions(lake)), fill_value=0
    )
    certainty = category_certainty(read("interactions", "formal_probability")["formal_probability"])
    models = stored[["n_interactions"]].assign(certainty=pd.Series(certainty).groupby(DAY).min())
    models = models[~(session.is_blind | models.index.isin(list(blind_days)))]
    days = days.join(models).assign(drawn=drawn).join(_progress(lake, session, blind_days))
    days = days.assign(
        sampled=days["drawn"].notna(),
        is_behind=np.where(days["drawn"].notna(), days["coded"] == 1, days["labels"] > 0),
    ).reset_index()
    days = days[~days["participant_id"].isin(lake.withdrawn())]
    order = ["sampled", "is_behind", "drawn", "certainty", *DAY]
    days = days.sort_values(order, ascending=[name != "sampled" for name in order])
    return records(days.drop(columns=["is_behind", "drawn"]).astype({"day": str}))


@lru_cache(maxsize=6)
def _by_day(lake: Lake, table: str, _version: int, columns: tuple[str, ...]) -> pd.DataFrame:
    """A coder comes back to this page after every day, and these tables change once a night."""
    return lake.read(table, columns=[*DAY, *columns]).set_index(DAY)


def _progress(
    lake: Lake, session: CodingSession, blind_days: Collection[tuple[str, date]]
) -> pd.DataFrame:
    """For each day with labels, their number and the share of its usable photos that is coded."""
    rows, blind = [], replace(session, is_blind=True)
    read_photos = lake.readers("photos", ["day", "taken_at", "is_usable"])
    for participant_id, read_labels in lake.readers("labels").items():
        if participant_id not in read_photos:
            continue
        labels = read_labels()
        for day, photos in read_photos[participant_id]().sort_values("taken_at").groupby("day"):
            viewer = blind if (participant_id, day) in blind_days else session
            if len(own := placed(viewer.visible("labels", labels), photos)):
                company = coded_values(photos["taken_at"][photos["is_usable"]], own, "interacting")
                share = pd.notna(company).mean() if len(company) else 0.0
                rows.append((participant_id, day, len(own), share))
    return pd.DataFrame(rows, columns=[*DAY, "labels", "coded"]).set_index(DAY)


def _days_with_exclusions(lake: Lake) -> pd.MultiIndex:
    """A day that was excluded whole has no results, but its entry can still be undone."""
    exclusions = lake.read("exclusions", columns=["participant_id", "source"])
    days = []
    for participant_id in exclusions["participant_id"][exclusions["source"] == REVIEW].unique():
        files = lake.read("files", participant_id, ["status", "day"]).dropna()
        days += [(participant_id, day) for day in set(files["day"][files["status"] == "excluded"])]
    return pd.MultiIndex.from_tuples(days, names=DAY)
