"""Everything that the page shows of one day."""

from datetime import date

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.lifestyle.activity.groups import GROUPS
from egolake.review.history import CORRECTION_NAMES, describe, people_named, recent_entries
from egolake.review.questions import questions
from egolake.review.wearer import BOX, Wearer, largest, positions, thumbnail


def day_view(wearer: Wearer, day: date, recent_from: pd.Timestamp) -> dict[str, object]:
    """Entries made since `recent_from` can be undone with a key."""
    days = sorted({*wearer.all_photos["day"], *wearer.read("participant_days")["day"]})
    photos = wearer.photos[wearer.photos["day"] == day]
    entries = recent_entries(wearer)
    # A day that was excluded whole is gone after the next run, but its entry can still be undone.
    if day not in days and not entries:
        raise EgolakeError(f"The lake has no photos of {wearer.id} on {day}.")
    drawn = wearer.drawn_photos.get(day) or _photos(wearer, day, photos)
    wearer.drawn_photos = {day: drawn}
    labels = wearer.read("labels")
    first, after = positions(photos["taken_at"], labels)
    todays = labels.assign(first=first, last=after - 1)[first < after]
    return {
        "participant": wearer.id,
        "day": str(day),
        "previous": max((str(other) for other in days if other < day), default=None),
        "next": min((str(other) for other in days if other > day), default=None),
        "photos": drawn,
        "items": records(questions(wearer, day, photos, todays)),
        "people": _people(wearer, day),
        "labels": [
            {"first": row["first"], "last": row["last"], "text": describe(row)}
            for row in todays[todays["photo_id"].isna()]
            .sort_values("entered_at")
            .to_dict("records")
        ],
        "excluded": _exclusions(wearer, day, photos),
        "history": [
            {"id": it.id, "text": it.text, "about": it.about, "recent": it.entered_at > recent_from}
            for it in entries
        ],
        "activities": sorted({*labels["value"][labels["kind"] == "activity"], *GROUPS}),
    }


def records(rows: pd.DataFrame) -> list[dict]:
    """Rows for JSON, which has no NaN."""
    return rows.astype(object).where(rows.notna(), None).to_dict("records")


def _photos(wearer: Wearer, day: date, photos: pd.DataFrame) -> list[dict]:
    faces = wearer.read("faces", day=day, columns=["face_id", "photo_id", *BOX])
    faces = faces.merge(wearer.faces[["face_id", "track_id", "person_id"]], how="left")
    in_photo: dict[str, list[dict]] = {}
    for face in records(faces.sort_values("x")):
        box = [face[side] for side in BOX]
        shown = {"box": box, "item": face["track_id"], "person": face["person_id"]}
        in_photo.setdefault(face["photo_id"], []).append(shown)
    local = photos["taken_at"] + pd.to_timedelta(photos["utc_offset_minutes"], unit="min")
    return [
        {
            "id": photo["photo_id"],
            "time": photo["taken_at"].timestamp(),
            "clock": photo["clock"],
            "size": photo["width"] and [photo["width"], photo["height"]],
            "unusable": photo["unusable_reason"],
            "faces": in_photo.get(photo["photo_id"], []),
        }
        for photo in records(photos.assign(clock=local.dt.strftime("%H:%M:%S")).reset_index())
    ]


def _people(wearer: Wearer, day: date) -> list[dict]:
    faces = wearer.faces[wearer.faces["day"] == day]
    counts, pending = faces["person_id"].value_counts(), _pending(wearer)
    return [
        {
            "id": face["person_id"],
            "status": wearer.statuses.get(face["person_id"]),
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
    kinds = dict(zip(waiting["entered_at"], waiting["kind"], strict=True))
    pending = {}
    for entered_at, people in sorted(people_named(wearer, waiting).items()):
        for person_id in people:
            others = ", ".join(other for other in people if other != person_id)
            kind = kinds[entered_at]
            text = f"same as {others}" if kind == "merge" else CORRECTION_NAMES[kind]
            pending[person_id] = f"next run: {text}"
    return pending


def _exclusions(wearer: Wearer, day: date, photos: pd.DataFrame) -> list[dict]:
    """Where among the photos each span that starts or ends on this date was cut out."""
    marks = []
    for span in wearer.read("exclusions").dropna(subset="started_at").itertuples():
        start, end = wearer.local(span.started_at), wearer.local(span.ended_at)
        before = int(photos["taken_at"].searchsorted(span.started_at))
        if day in (start.date(), end.date()) or 0 < before < len(photos):
            marks.append({"before": before, "text": f"Excluded: {start:%H:%M} to {end:%H:%M}"})
    return marks
