"""Everything that the pages of one day show."""

from dataclasses import asdict, dataclass
from datetime import date

import numpy as np
import pandas as pd

from egolake.core.boxes import BOX
from egolake.core.errors import EgolakeError
from egolake.lifestyle.activity.groups import GROUPS, ActivityGroups, without_group
from egolake.review.history import describe, entries_among, people_named
from egolake.review.questions import model_activities, questions
from egolake.review.results import (
    awaiting_run,
    coded_contexts,
    coded_values,
    day_labels,
    day_results,
)
from egolake.review.subjects import activity_groups, subject, used_activities
from egolake.review.wearer import Wearer, day_start, largest, records, thumbnail
from egolake.study.labels.spans import label_at
from egolake.study.zones import local_day


@dataclass(frozen=True)
class Progress:
    """What is left to code of a day's company."""

    usable: int
    uncoded: int
    """Usable photos of which no coder has said whether the wearer is interacting."""
    awaiting_run: int
    """Uncoded photos for which the models' answer is out of date."""
    incomplete: list[str]
    """The ids of coded interactions that have no coded category or head count."""

    @property
    def is_done(self) -> bool:
        return not (self.uncoded or self.incomplete)


def progress(wearer: Wearer, day: date) -> Progress:
    photos = wearer.photos_on(day)
    is_usable = photos["is_usable"].to_numpy(bool)
    company = coded_values(photos["taken_at"], day_labels(wearer, day), "interacting")
    return Progress(
        usable=int(is_usable.sum()),
        uncoded=int((is_usable & pd.isna(company)).sum()),
        awaiting_run=int((is_usable & awaiting_run(wearer, day)).sum()),
        incomplete=[
            it.id
            for it in day_results(wearer, day).interactions
            if (company[it.photos] == "yes").any()
            and not (it.has_coded_category and it.has_coded_count)
        ],
    )


def day_view(wearer: Wearer, day: date) -> dict[str, object]:
    days = wearer.keep("days", None, lambda: set(wearer.files["day"].dropna()))
    if day not in days:
        raise EgolakeError(f"The lake has no photos of {wearer.id} on {day}.")
    photos, session, results = wearer.photos_on(day), wearer.session, day_results(wearer, day)
    labels, left = day_labels(wearer, day), progress(wearer, day)
    kinds = ["social_context", "activity", *session.settings.questions.asked()]
    return {
        "participant": wearer.id,
        "day": str(day),
        "previous": max((str(other) for other in days if other < day), default=None),
        "next": min((str(other) for other in days if other > day), default=None),
        "coder": session.coder,
        "blind": session.is_blind,
        "version": results.version,
        "progress": asdict(left) | {"done": left.is_done},
        "photos": wearer.keep("drawn photos", day, lambda: _photos(wearer, day)),
        "items": records(questions(wearer, day)),
        "models": [{"first": first, "last": last} for first, last in results.of_models],
        "people": wearer.keep("people", day, lambda: _people(wearer, day)),
        "subjects": [
            subject(session, kind, used_activities(wearer)) | {"runs": _runs(wearer, day, kind)}
            for kind in kinds
        ],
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
        "activities": activity_groups(wearer),
        "groups": GROUPS,
    }


def _runs(wearer: Wearer, day: date, kind: str) -> list[dict]:
    """Consecutive photos with the same answer, which is a coder's or else the models'."""
    photos, labels = wearer.photos_on(day), day_labels(wearer, day)
    if kind == "social_context":
        coded = coded_contexts(photos["taken_at"], labels)
        guesses = day_results(wearer, day).contexts
    else:
        coded = coded_values(photos["taken_at"], labels, kind)
        answers = _model_answers(wearer, day).query("question == @kind").set_index("photo_id")
        of_question = answers["model_answer"].reindex(photos.index).to_numpy(object)
        guesses = model_activities(wearer, day) if kind == "activity" else of_question
    is_coded = pd.notna(coded)
    values = np.where(is_coded, coded, guesses)
    starts = np.flatnonzero((values[1:] != values[:-1]) | (is_coded[1:] != is_coded[:-1])) + 1
    return [
        {
            "first": int(run[0]),
            "last": int(run[-1]),
            "value": without_group(values[run[0]]),
            "coded": bool(is_coded[run[0]]),
        }
        for run in np.split(np.arange(len(values)), starts)
        if len(run) and pd.notna(values[run[0]])
    ]


def _model_answers(wearer: Wearer, day: date) -> pd.DataFrame:
    return wearer.of_day("answers", day, ["photo_id", "question", "model_answer"]).dropna()


def _photos(wearer: Wearer, day: date) -> list[dict]:
    faces = wearer.read("faces", day=day, columns=["face_id", "photo_id", *BOX])
    faces = faces.merge(wearer.faces[["face_id", "track_id", "person_id"]].dropna(), how="left")
    in_photo: dict[str, list[dict]] = {}
    for face in records(faces.sort_values("x")):
        box = [face[side] for side in BOX]
        shown = {"box": box, "item": face["track_id"], "person": face["person_id"]}
        in_photo.setdefault(face["photo_id"], []).append(shown)
    answers = _model_answers(wearer, day)
    said = (answers["question"] + ": " + answers["model_answer"]).groupby(answers["photo_id"])
    guesses = said.agg(", ".join).to_dict()
    photos = wearer.photos_on(day)
    local = photos["taken_at"] + pd.to_timedelta(photos["utc_offset_minutes"], unit="min")
    photos = photos.assign(clock=local.dt.strftime("%H:%M:%S"))
    return [
        {
            "id": photo["photo_id"],
            "time": photo["taken_at"].timestamp(),
            "clock": photo["clock"],
            "size": photo["width"] and [photo["width"], photo["height"]],
            "unusable": photo["unusable_reason"],
            "guesses": guesses.get(photo["photo_id"]),
            "faces": in_photo.get(photo["photo_id"], []),
        }
        for photo in records(photos.reset_index())
    ]


def _people(wearer: Wearer, day: date) -> list[dict]:
    faces = wearer.faces[wearer.faces["day"] == day].dropna(subset="track_id")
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
    texts = {at: set(map(describe, records(own))) for at, own in waiting.groupby("entered_at")}
    return {
        person_id: "next run: " + ", ".join(sorted(texts[at]))
        for at, people in people_named(wearer, waiting, "person_id").items()
        for person_id in people
    }


def _label_rows(wearer: Wearer, photos: pd.DataFrame, labels: pd.DataFrame) -> list[list[dict]]:
    """One row of the timeline for each kind and coder, so that no label hides another."""
    # The lane of social contexts shows those two kinds.
    is_listed = ~labels["kind"].isin(["split", "interacting", "social_context"])
    spans = labels[labels["photo_id"].isna() & is_listed]
    rows, groups = [], ActivityGroups(wearer.session.settings.lifestyle.groups)
    for (kind, coder), own in spans.groupby(["kind", spans["coder"].fillna("")]):
        values = label_at(photos["taken_at"], own).reset_index(drop=True)
        by = f" ({coder})" if coder and coder != wearer.session.coder else ""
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
    """The position among the photos of each excluded span of this day."""
    marks, starts_at = [], day_start(wearer.lake, wearer.id)
    for span in (
        wearer.keep("exclusions", None, lambda: wearer.read("exclusions"))
        .dropna(subset="started_at")
        .itertuples()
    ):
        start, end = wearer.local(span.started_at), wearer.local(span.ended_at)
        before = int(photos["taken_at"].searchsorted(span.started_at))
        if local_day(start, starts_at) <= day <= local_day(end, starts_at):
            marks.append({"before": before, "text": f"Excluded: {start:%H:%M} to {end:%H:%M}"})
    return marks
