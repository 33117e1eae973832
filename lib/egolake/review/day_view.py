"""Everything that the grid and the timeline show of one day."""

import numpy as np
import pandas as pd

from egolake.core.boxes import BOX
from egolake.core.errors import EgolakeError
from egolake.lake.receipts import LAST_CORRECTION
from egolake.lifestyle.activity.groups import GROUPS, ActivityGroups, without_group
from egolake.review.day import Day
from egolake.review.editing import NOT_INTERACTING
from egolake.review.frames import equal_runs, largest_faces, records
from egolake.review.history import describe, list_entries, people_named
from egolake.review.items import items_to_check
from egolake.review.people import face_tiles
from egolake.review.results import DETAILS
from egolake.review.subjects import activity_groups, kinds_of_photos, subject, used_activities
from egolake.review.wearer import Wearer, day_start
from egolake.social.interactions.social_context import INTERACTING
from egolake.study.labels.spans import label_at
from egolake.study.zones import local_day


def day_view(day: Day) -> dict[str, object]:
    wearer, session = day.wearer, day.wearer.session
    days = wearer.cached("days", None, lambda: set(wearer.files["day"].dropna()))
    if day.date not in days:
        raise EgolakeError(f"The lake has no photos of {wearer.id} on {day.date}.")
    return {
        "participant": wearer.id,
        "day": str(day.date),
        "previous": max((str(other) for other in days if other < day.date), default=None),
        "next": min((str(other) for other in days if other > day.date), default=None),
        "coder": session.coder,
        "blind": session.is_blind,
        "version": day.results.version,
        "progress": _progress(day),
        "photos": wearer.cached("drawn photos", day.date, lambda: _photos(day)),
        "items": items_to_check(day),
        "models": [{"first": first, "last": last} for first, last in day.results.of_models],
        "people": wearer.cached("people", day.date, lambda: _people(day)),
        "subjects": [
            subject(wearer.settings, kind, used_activities(wearer)) | {"runs": _runs(day, kind)}
            for kind in kinds_of_photos(wearer.settings)
        ],
        "labels": _label_lanes(day),
        "excluded": _exclusions(day),
        "history": list_entries(wearer, day.labels),
        "activities": activity_groups(wearer),
        "groups": GROUPS,
    }


def _progress(day: Day) -> dict[str, object]:
    """A day is done when no usable photo is uncoded, and no coded interaction lacks a detail."""
    interacting = day.coded("interacting")
    uncoded = int((day.is_usable & pd.isna(interacting)).sum())
    incomplete = [
        it.id
        for it in day.interactions
        if (interacting[it.photos] == "yes").any() and len(it.coded) < len(DETAILS)
    ]
    return {
        "usable": int(day.is_usable.sum()),
        "uncoded": uncoded,
        "awaiting_run": int((day.is_usable & day.awaits_run).sum()),
        "incomplete": incomplete,
        "done": not (uncoded or incomplete),
    }


def _runs(day: Day, kind: str) -> list[dict]:
    """Consecutive photos with the same answer, which is a coder's or else the models'."""
    if kind == "social_context":
        coded, guesses = _coded_contexts(day), day.results.contexts
    else:
        coded, guesses = day.coded(kind), day.of_model(kind)
    is_coded = pd.notna(coded)
    answers = zip(np.where(is_coded, coded, guesses), is_coded.tolist(), strict=True)
    return [
        {"first": first, "last": last, "value": without_group(value), "coded": by_coder}
        for (value, by_coder), first, last in equal_runs(answers)
        if pd.notna(value)
    ]


def _coded_contexts(day: Day) -> np.ndarray:
    """The social context that coders have given each photo, NOT_INTERACTING or None."""
    interacting, context = day.coded("interacting"), day.coded("social_context")
    context = np.where(pd.isna(context) | (context == INTERACTING), NOT_INTERACTING, context)
    context[interacting == "yes"] = INTERACTING
    context[pd.isna(interacting)] = None
    return context


def _photos(day: Day) -> list[dict]:
    faces = day.wearer.read("faces", ["face_id", "photo_id", *BOX], day.date)
    faces = faces.merge(day.faces[["face_id", "track_id", "person_id"]].dropna(), how="left")
    in_photo: dict[str, list[dict]] = {}
    for face in records(faces.sort_values("x")):
        box = [face[side] for side in BOX]
        shown = {"box": box, "item": face["track_id"], "person": face["person_id"]}
        in_photo.setdefault(face["photo_id"], []).append(shown)
    answers = day.stored("answers", "photo_id", "question", "model_answer").dropna()
    said = (answers["question"] + ": " + answers["model_answer"]).groupby(answers["photo_id"])
    guesses = said.agg(", ".join).to_dict()
    return [
        {
            "id": photo["photo_id"],
            "time": photo["taken_at"].timestamp(),
            "clock": f"{photo['local_time']:%H:%M:%S}",
            "size": photo["width"] and [photo["width"], photo["height"]],
            "unusable": photo["unusable_reason"],
            "guesses": guesses.get(photo["photo_id"]),
            "faces": in_photo.get(photo["photo_id"], []),
        }
        for photo in records(day.photos.reset_index())
    ]


def _people(day: Day) -> list[dict]:
    faces = day.faces.dropna(subset="track_id")
    counts, pending = faces["person_id"].value_counts(), _pending(day.wearer)
    return [
        tile | {"pending": pending.get(tile["id"]), "faces": int(counts[tile["id"]])}
        for tile in face_tiles(largest_faces(faces, "person_id").sort_values("person_id"))
    ]


def _pending(wearer: Wearer) -> dict[str, str]:
    """For each person, the latest correction that no run has applied yet."""
    waiting = wearer.stored("corrections")
    if applied := wearer.lake.receipts.of(wearer.id).inputs.get(LAST_CORRECTION):
        waiting = waiting[waiting["entered_at"] > pd.Timestamp(applied)]
    texts = {at: set(map(describe, records(own))) for at, own in waiting.groupby("entered_at")}
    return {
        person_id: "next run: " + ", ".join(sorted(texts[at]))
        for at, people in people_named(wearer, waiting, "person_id").items()
        for person_id in people
    }


def _label_lanes(day: Day) -> list[list[dict]]:
    """One lane of the timeline for each kind and coder, so that no label hides another."""
    # Other lanes show these kinds.
    is_drawn = day.labels["kind"].isin(["split", "interacting", "social_context"])
    spans = day.labels[day.labels["photo_id"].isna() & ~is_drawn]
    lanes, groups = [], ActivityGroups(day.wearer.settings.lifestyle.groups)
    for (kind, coder), own in spans.groupby(["kind", spans["coder"].fillna("")]):
        by = f" ({coder})" if coder and coder != day.wearer.session.coder else ""
        lanes.append(
            [
                {
                    "first": first,
                    "last": last,
                    "text": describe({"kind": kind, "value": value}) + by,
                    "unscored": kind == "activity" and not groups.group(value),
                }
                for value, first, last in equal_runs(label_at(day.times, own))
                if value
            ]
        )
    return lanes


def _exclusions(day: Day) -> list[dict]:
    """Each excluded span of this day, with the position of the photo that it comes `before`."""
    wearer, marks = day.wearer, []
    starts_at = wearer.cached("day start", None, lambda: day_start(wearer.lake, wearer.id))
    for span in wearer.stored("exclusions").dropna(subset="started_at").itertuples():
        start, end = wearer.local(span.started_at), wearer.local(span.ended_at)
        if local_day(start, starts_at) <= day.date <= local_day(end, starts_at):
            before = int(day.times.searchsorted(span.started_at))
            marks.append({"before": before, "text": f"Excluded: {start:%H:%M} to {end:%H:%M}"})
    return marks
