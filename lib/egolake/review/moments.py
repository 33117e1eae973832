"""The page on which sampled moments are coded, one at a time and always blind."""

from dataclasses import replace

import pandas as pd
from flask import request
from pydantic import Field

from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.review import entries, pages
from egolake.review.results import coded_values
from egolake.review.subjects import subject
from egolake.review.wearer import CodingSession, Wearer, records

NEIGHBOURS = 3
"""Photos shown before the moment, and after it."""
NEAR = pd.Timedelta(minutes=10)
"""A photo further from the moment than this says little about it, and is not shown."""
OF_INTERACTIONS = ("category", "people")
"""Subjects that have no answer if the wearer is not interacting."""

page = pages.Page("moments", link="Sampled moments", shows_models=False)


@page.get("/api/moments")
def sample() -> dict:
    """One subject's moments, in the order in which they are to be coded."""
    lake, session = pages.review().lake, pages.review().session
    kinds = session.settings.label_kinds()
    sizes = {kind: size for kind, size in sample_sizes(lake).items() if kind in kinds}
    kind = request.args.get("subject") or next(iter(sizes), None)
    if kind not in sizes:
        return {"sizes": sizes, "subject": None, "moments": []}
    moments = _with_progress(lake, replace(session, is_blind=True), kind)
    return {
        "sizes": sizes,
        "subject": subject(session, kind) | {"needs_interaction": kind in OF_INTERACTIONS},
        "moments": records(moments[["participant_id", "photo_id", "coded"]]),
    }


@page.get("/api/moment")
def moment() -> dict:
    """The photo with those just before and after it. There are none if it is withheld or gone."""
    if request.args["participant"] in pages.review().lake.withdrawn():
        return {"photos": []}
    wearer, photo_id = pages.wearer(), request.args["photo"]
    if photo_id not in wearer.photos.index:
        return {"photos": []}
    at, taken_at = wearer.photos.index.get_loc(photo_id), wearer.photo(photo_id)["taken_at"]
    photos = wearer.photos.iloc[max(at - NEIGHBOURS, 0) : at + NEIGHBOURS + 1]
    return {
        "clock": f"{wearer.local(taken_at):%a %H:%M}",
        "photos": [
            {"id": other, "seconds": (time - taken_at).total_seconds()}
            for other, time in photos["taken_at"].items()
            if abs(time - taken_at) <= NEAR
        ],
    }


@page.change("moment")
class AnswerMoment(pages.Change):
    """Stores a blind label on the one photo of a sampled moment."""

    photo: str
    kind: str
    value: str = Field(max_length=200)

    def store(self, wearer: Wearer) -> str:
        sampled = wearer.read("sampled_moments", columns=["photo_id"])["photo_id"]
        if not sampled.eq(self.photo).any():
            raise EgolakeError("That moment is no longer in the sample; reload the page.")
        blind = pages.review().wearers.get(wearer.id, blind=True)
        return entries.label_span(blind, self.kind, self.value, self.photo, self.photo)


def sample_sizes(lake: Lake) -> dict[str, int]:
    """The number of sampled moments, by subject."""
    return lake.read("sampled_moments", columns=["subject"]).groupby("subject").size().to_dict()


def _with_progress(lake: Lake, session: CodingSession, kind: str) -> pd.DataFrame:
    """The subject's moments, and whether this coder has `coded` each."""
    moments = lake.read("sampled_moments").query("subject == @kind").sort_values("taken_at")
    moments = moments[~moments["participant_id"].isin(lake.withdrawn())].assign(coded=False)
    labels = session.visible("labels", lake.read("labels"))
    for participant_id, own in labels.groupby("participant_id"):
        times = moments["taken_at"][moments["participant_id"] == participant_id]
        is_coded = pd.notna(coded_values(times, own, kind))
        if kind in OF_INTERACTIONS:
            is_coded |= coded_values(times, own, "interacting") == "no"
        moments.loc[times.index, "coded"] = is_coded
    return moments.sort_values("position")
