"""The photos behind a number: the bouts of an activity, answer or social context, or a person's."""

from collections.abc import Hashable
from datetime import date
from functools import lru_cache

import pandas as pd
from flask import Blueprint
from pydantic import BaseModel, NonNegativeInt

from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.nightly.freshness import withheld_photos, withheld_version
from egolake.nightly.running.table_files import TableFiles
from egolake.nightly.settings import Settings
from egolake.review import pages
from egolake.review.wearer import records
from egolake.study.labels.spans import UNSEEN_SECONDS

PERSON = "person"
AT_ONCE = 20
WATCHED = ("moments", "activities", "answers")
BOUT = ["participant_id", "value", "day", "started_at", "ended_at", "minutes", "n_photos"]

routes = Blueprint("bouts", __name__)


class BoutQuery(BaseModel):
    """Which number to explain. Without a `value` it is the largest of its kind."""

    kind: str
    value: str | None = None
    participant: str | None = None
    day: date | None = None
    start: NonNegativeInt = 0


@routes.get("/api/search/bouts")
def bouts() -> dict:
    """The totals of every value of the kind, and the longest bouts of one value."""
    asked, shared = pages.query(BoutQuery), pages.review()
    found = _of_people(asked) if asked.kind == PERSON else _of_answers(asked)
    if asked.day:
        found = found[found["day"] == asked.day]
    is_blind = pd.MultiIndex.from_frame(found[["participant_id", "day"]]).isin(
        shared.wearers.blind_days()
    )
    n_blind_days = len(found[is_blind].drop_duplicates(["participant_id", "day"]))
    found, size = found[~is_blind], "n_photos" if asked.kind == PERSON else "minutes"
    totals = found.groupby("value").agg(
        minutes=("minutes", "sum"), n_photos=("n_photos", "sum"), n_bouts=("day", "size")
    )
    totals = totals.sort_values(size, ascending=False, kind="stable")
    value = asked.value or next(iter(totals.index), None)
    own = found[found["value"] == value].sort_values(size, ascending=False, kind="stable")
    return {
        "totals": records(totals.reset_index()),
        "value": value,
        "n_sampled_days": n_blind_days,
        "bouts": [_shown(bout, asked) for bout in records(own[asked.start :][:AT_ONCE])],
    }


def kinds(settings: Settings) -> list[str]:
    """Those that have a value at every moment."""
    return ["activity", "social_context", *settings.questions.asked()]


def _of_answers(asked: BoutQuery) -> pd.DataFrame:
    shared = pages.review()
    if asked.kind not in kinds(shared.session.settings):
        raise EgolakeError(f"This study has no question {asked.kind}.")
    lake, withdrawn = shared.lake, shared.lake.withdrawn()
    version = withheld_version(lake), *map(lake.version, WATCHED)
    found = _read_bouts(lake, asked.kind, asked.participant, version)
    return found[~found["participant_id"].isin(withdrawn)]


@lru_cache(maxsize=16)
def _read_bouts(lake: Lake, kind: str, only: str | None, _version: Hashable) -> pd.DataFrame:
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


def _of_people(asked: BoutQuery) -> pd.DataFrame:
    """A person's bout is a run of the photos that show their face."""
    if not asked.participant:
        raise EgolakeError("Choose a participant, since people are told apart for each wearer.")
    faces = pages.review().wearers.get(asked.participant).faces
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


def _shown(bout: dict, asked: BoutQuery) -> dict:
    wearer = pages.review().wearers.get(bout["participant_id"])
    photos = wearer.photos_on(bout["day"])
    if asked.kind == PERSON:
        ids = wearer.faces_of(bout["value"])["photo_id"]
    else:
        ids = wearer.of_day("moments", bout["day"], ["photo_id"])["photo_id"]
    is_inside = photos["taken_at"].between(bout["started_at"], bout["ended_at"])
    if not wearer.session.unblinds_sample:
        ids = ids[~ids.isin(wearer.read("sampled_moments", columns=["photo_id"])["photo_id"])]
    photos = photos[is_inside & photos.index.isin(ids)]
    clocks = photos["taken_at"] + pd.to_timedelta(photos["utc_offset_minutes"], "min")
    return {
        "participant": wearer.id,
        "day": str(bout["day"]),
        "minutes": bout["minutes"],
        "photos": [{"id": id_, "clock": f"{clock:%H:%M}"} for id_, clock in clocks.items()],
    }
