"""The photos behind a total, such as the minutes of eating, as bouts of consecutive photos."""

from collections.abc import Hashable
from datetime import date
from functools import lru_cache

import pandas as pd
from pydantic import NonNegativeInt

from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.nightly.freshness import withheld_photos, withheld_version
from egolake.nightly.running.table_files import TableFiles
from egolake.review.frames import records
from egolake.review.state import Review
from egolake.review.subjects import kinds_of_photos
from egolake.study.labels.spans import UNSEEN_SECONDS

PERSON = "person"
PAGE_SIZE = 20
WATCHED = ("moments", "activities", "answers")
BOUT = ["participant_id", "value", "day", "started_at", "ended_at", "minutes", "n_photos"]


def list_kinds(review: Review) -> list[str]:
    return [*kinds_of_photos(review.session.settings), PERSON]


def list_bouts(
    review: Review,
    kind: str,
    value: str | None = None,
    participant: str | None = None,
    day: date | None = None,
    start: NonNegativeInt = 0,
) -> dict:
    """The total of each value of the kind, and the longest bouts of `value` or of the largest."""
    if kind not in list_kinds(review):
        raise EgolakeError(f"This study has no question {kind}.")
    lake = review.lake
    if kind == PERSON:
        found, size = _of_people(review, participant), "n_photos"
    else:
        version = withheld_version(lake), *map(lake.version, WATCHED)
        found, size = _of_answers(lake, kind, participant, version), "minutes"
    found = found[~found["participant_id"].isin(lake.withdrawn())]
    if day:
        found = found[found["day"] == day]
    days = pd.MultiIndex.from_frame(found[["participant_id", "day"]])
    is_blind = days.isin(review.blind_days())
    found = found[~is_blind].sort_values(size, ascending=False, kind="stable")
    totals = found.groupby("value").agg(
        minutes=("minutes", "sum"), n_photos=("n_photos", "sum"), n_bouts=("day", "size")
    )
    totals = totals.sort_values(size, ascending=False, kind="stable")
    value = value or next(iter(totals.index), None)
    shown = found[found["value"] == value][start : start + PAGE_SIZE]
    return {
        "totals": records(totals.reset_index()),
        "value": value,
        "n_sampled_days": days[is_blind].nunique(),
        "bouts": [_with_photos(review, kind, bout) for bout in records(shown)],
    }


@lru_cache(maxsize=16)
def _of_answers(lake: Lake, kind: str, only: str | None, _version: Hashable) -> pd.DataFrame:
    files, parts = TableFiles(lake), []
    for name in sorted(name for name in files.of("moments") if only in (None, name)):
        read = files.reader(name)
        moments = read("moments", ["day", "photo_id", "taken_at", "minutes", "social_context"])
        if kind == "social_context":
            values = moments.set_index("photo_id")[kind]
        elif kind == "activity":
            values = read("activities", ["photo_id", kind]).set_index("photo_id")[kind]
        else:
            rows = read("answers", ["photo_id", "question", "answer"]).set_index("photo_id")
            values = rows["answer"][rows["question"] == kind]
        moments = moments[~moments["photo_id"].isin(withheld_photos(lake, name).index)]
        moments = moments.assign(participant_id=name, value=moments["photo_id"].map(values))
        parts.append(_runs(moments.sort_values(["taken_at", "photo_id"])))
    parts = [part for part in parts if len(part)]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=BOUT)


def _of_people(review: Review, participant_id: str | None) -> pd.DataFrame:
    """A person's bout is a run of the photos that show their face."""
    if not participant_id:
        raise EgolakeError("Choose a participant, since people are told apart for each wearer.")
    faces = review.wearer(participant_id).faces
    faces = faces.drop_duplicates(["person_id", "photo_id"]).sort_values(["person_id", "taken_at"])
    return _runs(faces.assign(value=faces["person_id"], minutes=0.0))


def _runs(photos: pd.DataFrame) -> pd.DataFrame:
    """Consecutive photos of one day with one value, and no long gap between them."""
    keys = photos[["value", "day"]]
    is_after_gap = photos["taken_at"].diff() > pd.Timedelta(seconds=UNSEEN_SECONDS)
    run = ((keys != keys.shift()).any(axis=1) | is_after_gap).cumsum()
    found = photos.groupby(run).agg(
        **{name: (name, "first") for name in ("participant_id", "value", "day")},
        started_at=("taken_at", "min"),
        ended_at=("taken_at", "max"),
        minutes=("minutes", "sum"),
        n_photos=("photo_id", "size"),
    )
    return found.dropna(subset="value")


def _with_photos(review: Review, kind: str, bout: dict) -> dict:
    wearer = review.wearer(bout["participant_id"])
    photos = wearer.photos_on(bout["day"])
    if kind == PERSON:
        ids = wearer.faces_of(bout["value"])["photo_id"]
    else:
        ids = wearer.stored("moments", ["photo_id"], bout["day"])["photo_id"]
    is_inside = photos["taken_at"].between(bout["started_at"], bout["ended_at"])
    if not wearer.session.unblinds_sample:
        ids = ids[~ids.isin(wearer.stored("sampled_moments")["photo_id"])]
    clocks = photos["local_time"][is_inside & photos.index.isin(ids)]
    return {
        "participant": wearer.id,
        "day": str(bout["day"]),
        "minutes": bout["minutes"],
        "photos": [{"id": id_, "clock": f"{clock:%H:%M}"} for id_, clock in clocks.items()],
    }
