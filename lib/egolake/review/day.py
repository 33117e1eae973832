"""Everything that the page shows of one day."""

from datetime import date

import pandas as pd

from egolake.core.boxes import BOX
from egolake.core.errors import EgolakeError
from egolake.lifestyle.activity.groups import (
    GROUPS,
    ActivityGroups,
    class_name,
    given_groups,
    without_group,
)
from egolake.lifestyle.activity.phrases import PHRASES
from egolake.review.days import coded_share
from egolake.review.history import CORRECTION_NAMES, describe, entries_among, people_named
from egolake.review.questions import questions
from egolake.review.results import day_results
from egolake.review.wearer import Wearer, largest, placed, records, thumbnail
from egolake.study.labels.spans import label_at


def day_view(wearer: Wearer, day: date) -> dict[str, object]:
    days = set(wearer.files["day"].dropna())
    if day not in days:
        raise EgolakeError(f"The lake has no photos of {wearer.id} on {day}.")
    photos, sitting, results = wearer.photos_on(day), wearer.sitting, day_results(wearer, day)
    labels = placed(wearer.labels, photos)
    return {
        "participant": wearer.id,
        "day": str(day),
        "previous": max((str(other) for other in days if other < day), default=None),
        "next": min((str(other) for other in days if other > day), default=None),
        "coder": sitting.coder,
        "blind": sitting.is_blind,
        "version": results.version,
        "coded": coded_share(photos, labels, sitting),
        "photos": wearer.keep("drawn photos", day, lambda: _photos(wearer, day)),
        "items": records(questions(wearer, day, labels)),
        "models": [{"first": first, "last": last} for first, last in results.of_models],
        "people": wearer.keep("people", day, lambda: _people(wearer, day)),
        "labels": _label_rows(wearer, photos, labels),
        "excluded": _exclusions(wearer, day, photos),
        "history": [
            {
                "id": it.id,
                "text": it.text,
                "about": it.about,
                "own": it.is_own,
                "problem": it.problem,
            }
            for it in entries_among(wearer, labels)
        ],
        "activities": _activities(wearer),
        "groups": GROUPS,
        "questions": [
            {"kind": kind, "value": value}
            for kind, answers in sitting.settings.questions.asked().items()
            for value in answers
        ],
    }


def known_activity(wearer: Wearer, name: str) -> str | None:
    """The name to store, if the score knows it or a coder has given it a group."""
    groups = ActivityGroups(wearer.sitting.settings.lifestyle.groups)
    if groups.group(name):
        return name
    # Someone may have given it one for another wearer.
    labels = wearer.lake.read("labels", columns=["kind", "value", "coder"]).query(
        "kind == 'activity'"
    )
    given = given_groups(wearer.sitting.visible("labels", labels)["value"])
    name = class_name(name)
    return f"{name} ({given[name]})" if name in given else None


def _activities(wearer: Wearer) -> dict[str, str | None]:
    """The names to offer, each with its group."""
    own, labels = wearer.sitting.settings.lifestyle.groups, wearer.labels
    names = {*PHRASES, *GROUPS, *own, *labels["value"][labels["kind"] == "activity"]}
    groups = ActivityGroups(own)
    return {without_group(name): groups.group(name) for name in sorted(names)}


def _photos(wearer: Wearer, day: date) -> list[dict]:
    faces = wearer.read("faces", day=day, columns=["face_id", "photo_id", *BOX])
    faces = faces.merge(wearer.faces[["face_id", "track_id", "person_id"]], how="left")
    in_photo: dict[str, list[dict]] = {}
    for face in records(faces.sort_values("x")):
        box = [face[side] for side in BOX]
        shown = {"box": box, "item": face["track_id"], "person": face["person_id"]}
        in_photo.setdefault(face["photo_id"], []).append(shown)
    answers = wearer.read("answers", day, ["photo_id", "question", "model_answer"]).dropna()
    guesses = (answers["question"] + ": " + answers["model_answer"]).groupby(answers["photo_id"])
    photos = wearer.photos_on(day)
    local = photos["taken_at"] + pd.to_timedelta(photos["utc_offset_minutes"], unit="min")
    photos = photos.assign(clock=local.dt.strftime("%H:%M:%S"), guesses=guesses.agg(", ".join))
    return [
        {
            "id": photo["photo_id"],
            "time": photo["taken_at"].timestamp(),
            "clock": photo["clock"],
            "size": photo["width"] and [photo["width"], photo["height"]],
            "unusable": photo["unusable_reason"],
            "guesses": photo["guesses"],
            "faces": in_photo.get(photo["photo_id"], []),
        }
        for photo in records(photos.reset_index())
    ]


def _people(wearer: Wearer, day: date) -> list[dict]:
    faces = wearer.faces[wearer.faces["day"] == day]
    counts, pending = faces["person_id"].value_counts(), _pending(wearer)
    return [
        {
            "id": face["person_id"],
            "status": face["status"],
            "pending": pending.get(face["person_id"]),
            "faces": int(counts[face["person_id"]]),
            "face": thumbnail(face),
        }
        for _, face in largest(faces, ["person_id"]).sort_values("person_id").iterrows()
    ]


def _pending(wearer: Wearer) -> dict[str, str]:
    """For each person, the latest correction that no run has applied yet."""
    corrections, runs = wearer.read("corrections"), wearer.lake.read("runs")
    applied = runs["started_at"][runs["outcome"].isin(["succeeded", "unchanged"])].max()
    waiting = corrections[~(corrections["entered_at"] < applied)]
    kinds = waiting.groupby("entered_at")["kind"].unique()
    return {
        person_id: "next run: " + ", ".join(sorted(map(CORRECTION_NAMES.__getitem__, kinds[at])))
        for at, people in people_named(wearer, waiting, "person_id").items()
        for person_id in people
    }


def _label_rows(wearer: Wearer, photos: pd.DataFrame, labels: pd.DataFrame) -> list[list[dict]]:
    """A row for each kind and coder, with what holds in it, so that nothing lies under another."""
    spans = labels[labels["photo_id"].isna() & (labels["kind"] != "split")]
    rows, groups = [], ActivityGroups(wearer.sitting.settings.lifestyle.groups)
    for (kind, coder), own in spans.groupby(["kind", spans["coder"].fillna("")]):
        values = label_at(photos["taken_at"], own).reset_index(drop=True)
        by = f" ({coder})" if coder and coder != wearer.sitting.coder else ""
        rows.append(
            [
                {
                    "first": int(run.index[0]),
                    "last": int(run.index[-1]),
                    "kind": kind,
                    "value": run.iloc[0],
                    "text": describe({"kind": kind, "value": run.iloc[0]}) + by,
                    "unscored": kind == "activity" and not groups.group(run.iloc[0]),
                }
                for _, run in values.dropna().groupby((values != values.shift()).cumsum())
            ]
        )
    return rows


def _exclusions(wearer: Wearer, day: date, photos: pd.DataFrame) -> list[dict]:
    """Where among the photos each span that starts or ends on this date was cut out."""
    marks = []
    for span in wearer.read("exclusions").dropna(subset="started_at").itertuples():
        start, end = wearer.local(span.started_at), wearer.local(span.ended_at)
        before = int(photos["taken_at"].searchsorted(span.started_at))
        if day in (start.date(), end.date()) or 0 < before < len(photos):
            marks.append({"before": before, "text": f"Excluded: {start:%H:%M} to {end:%H:%M}"})
    return marks
