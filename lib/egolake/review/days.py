"""The days that a coder chooses from."""

import numpy as np
import pandas as pd

from egolake.lake.store import Lake
from egolake.review.questions import category_certainty, track_guesses
from egolake.review.wearer import CodingSession, placed, records
from egolake.study.labels.rows import REVIEW
from egolake.study.labels.spans import label_at

DAY = ["participant_id", "day"]


def days_to_review(lake: Lake, sitting: CodingSession) -> list[dict]:
    """Sampled days first, as they were drawn. Then those with no labels, least certain first."""

    def read(table: str, *columns: str) -> pd.DataFrame:
        return sitting.visible(table, lake.read(table, columns=[*DAY, *columns])).set_index(DAY)

    days = lake.read("participant_days", columns=[*DAY, "n_photos", "is_valid"]).set_index(DAY)
    # A drawn day that is no longer valid has left the sample.
    drawn = read("sampled_days", "entered_at")["entered_at"].rank(method="first")
    drawn = drawn[drawn.index.isin(days.index[days.pop("is_valid")])]
    days = days.reindex(days.index.union(_days_with_exclusions(lake)), fill_value=0)
    scores = read("track_scores", "track_id", "probability", "is_interacting").reset_index()
    of_tracks = track_guesses(scores, [*DAY, "track_id"])["certainty"].groupby(DAY).min()
    of_meetings = read("interactions", "formal_probability").iloc[:, 0].pipe(category_certainty)
    of_meetings = of_meetings.groupby(DAY).min()
    days = days.assign(
        n_interactions=read("participant_days", "n_interactions")["n_interactions"],
        certainty=np.fmin(of_tracks.reindex(days.index), of_meetings.reindex(days.index)),
        drawn=drawn,
    ).join(_progress(lake, sitting))
    days = days.assign(
        sampled=days["drawn"].notna(),
        is_behind=np.where(days["drawn"].notna(), days["coded"] == 1, days["labels"] > 0),
    ).reset_index()
    days = days[~days["participant_id"].isin(lake.withdrawn())]
    order = ["sampled", "is_behind", "drawn", "certainty", *DAY]
    days = days.sort_values(order, ascending=[name != "sampled" for name in order])
    return records(days.drop(columns=["is_behind", "drawn"]).astype({"day": str}))


def coded_share(photos: pd.DataFrame, labels: pd.DataFrame, sitting: CodingSession) -> float:
    """Of the usable photos, those of which the coder has said whether they were in company."""
    spans = labels[(labels["kind"] == "interacting") & labels["point_x"].isna()]
    spans = spans[sitting.is_own(spans)] if sitting.coder else spans
    times = photos["taken_at"][photos["is_usable"]]
    return float(label_at(times, spans).notna().mean()) if len(times) else 0.0


def _progress(lake: Lake, sitting: CodingSession) -> pd.DataFrame:
    rows = []
    read_photos = lake.readers("photos", ["day", "taken_at", "is_usable"])
    for participant_id, read_labels in lake.readers("labels").items():
        if participant_id in read_photos:
            labels = sitting.visible("labels", read_labels())
            for day, photos in read_photos[participant_id]().sort_values("taken_at").groupby("day"):
                if len(own := placed(labels, photos)):
                    rows.append((participant_id, day, len(own), coded_share(photos, own, sitting)))
    return pd.DataFrame(rows, columns=[*DAY, "labels", "coded"]).set_index(DAY)


def _days_with_exclusions(lake: Lake) -> pd.MultiIndex:
    """A day that was excluded whole has no results, but its entry can still be undone."""
    exclusions = lake.read("exclusions", columns=["participant_id", "source"])
    days = []
    for participant_id in exclusions["participant_id"][exclusions["source"] == REVIEW].unique():
        files = lake.read("files", participant_id, ["status", "day"]).dropna()
        days += [(participant_id, day) for day in set(files["day"][files["status"] == "excluded"])]
    return pd.MultiIndex.from_tuples(days, names=DAY)
