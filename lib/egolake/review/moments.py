"""The page on which sampled moments are coded, one at a time and always blind."""

from dataclasses import replace

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.review import entries, subjects
from egolake.review.day import coded_values
from egolake.review.frames import records
from egolake.review.results import DETAILS
from egolake.review.state import Review
from egolake.review.wearer import CodingSession, Wearer
from egolake.study.labels.rows import Label

NEIGHBOURS = 3
"""Photos shown before the moment, and after it."""
NEAR = pd.Timedelta(minutes=10)
"""A photo further from the moment than this says little about it, and is not shown."""


def list_moments(review: Review, subject: str | None = None) -> dict:
    """One subject's moments, in the order in which they are to be coded."""
    settings = review.session.settings
    sampled = [kind for kind in sampled_subjects(review.lake) if kind in settings.label_kinds()]
    kind = subject or next(iter(sampled), None)
    if kind not in sampled:
        return {"subject": None}
    moments = _with_progress(review.lake, replace(review.session, is_blind=True), kind)
    return {
        "subjects": sampled,
        "subject": subjects.subject(settings, kind) | {"needs_interaction": kind in DETAILS},
        "moments": records(moments[["participant_id", "photo_id", "coded"]]),
    }


def photos_around(review: Review, participant: str, photo: str) -> dict:
    """The photo with those just before and after it. There are none if it is withheld or gone."""
    if participant in review.lake.withdrawn():
        return {"photos": []}
    photos = review.wearer(participant).photos
    if photo not in photos.index:
        return {"photos": []}
    at, moment = photos.index.get_loc(photo), photos.loc[photo]
    offsets = photos["taken_at"][max(at - NEIGHBOURS, 0) : at + NEIGHBOURS + 1] - moment["taken_at"]
    return {
        "clock": f"{moment['local_time']:%a %H:%M}",
        "photos": [
            {"id": other, "seconds": offset.total_seconds()}
            for other, offset in offsets[offsets.abs() <= NEAR].items()
        ],
    }


def answer(wearer: Wearer, photo: str, kind: str, value: entries.Text) -> str:
    """Stores a blind label on the one photo of a sampled moment."""
    if not wearer.stored("sampled_moments")["photo_id"].eq(photo).any():
        raise EgolakeError("That moment is no longer in the sample; reload the page.")
    label = Label(wearer.id, kind, value, *wearer.span(photo, photo))
    return entries.store(wearer, [label], replace(wearer.session, is_blind=True))


def sampled_subjects(lake: Lake) -> list[str]:
    return sorted(set(lake.read("sampled_moments", columns=["subject"])["subject"]))


def _with_progress(lake: Lake, session: CodingSession, kind: str) -> pd.DataFrame:
    """The subject's moments, and whether this coder has `coded` each."""
    moments = lake.read("sampled_moments").query("subject == @kind").sort_values("taken_at")
    moments = moments[~moments["participant_id"].isin(lake.withdrawn())].assign(coded=False)
    labels = session.visible("labels", lake.read("labels"))
    for participant_id, own in labels.groupby("participant_id"):
        times = moments["taken_at"][moments["participant_id"] == participant_id]
        is_coded = pd.notna(coded_values(times, own, kind))
        if kind in DETAILS:  # These have no answer if the wearer is not interacting.
            is_coded |= coded_values(times, own, "interacting") == "no"
        moments.loc[times.index, "coded"] = is_coded
    return moments.sort_values("position")
