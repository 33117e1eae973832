"""Edits to a day. Each returns the labels that bring it about.

In the public functions, `first` and `last` are photo ids and `interaction` is an interaction's id.
"""

from collections.abc import Collection
from typing import Literal

import numpy as np

from egolake.core.errors import EgolakeError
from egolake.review.day import Day
from egolake.review.entries import Text
from egolake.review.frames import face_points, largest_faces
from egolake.review.results import DETAILS, Interaction
from egolake.social.interactions.social_context import INTERACTING
from egolake.study.labels.rows import Label

NOT_INTERACTING = "not_interacting"
"""Stands for a social context where a coder has said only that there was no interaction."""


def label(day: Day, first: str, last: str, kind: str, value: Text) -> list[Label]:
    """Labels the photos. A category or a head count goes to each interaction among them."""
    chosen = _between(day, first, last)
    if kind == "social_context" and value != INTERACTING:
        return not_interacting(day, chosen, value)
    if kind not in DETAILS:
        return day.photo_labels(kind, value, chosen)
    if not (met := [it for it in day.interactions if chosen[it.photos].any()]):
        what = "category" if kind == "category" else "head count"
        raise EgolakeError(f"There is no interaction here to give a {what}. Add one first.")
    return [day.span_label(kind, value, it.first, it.last) for it in met]


def label_track(day: Day, track: str, value: Literal["yes", "no"]) -> list[Label]:
    """Says whether the person in one track is interacting."""
    if (faces := day.faces[day.faces["track_id"] == track]).empty:
        raise EgolakeError("That track is no longer in the lake.")
    return day.face_labels(value, faces)


def not_interacting(day: Day, chosen: np.ndarray, context: str = NOT_INTERACTING) -> list[Label]:
    labels = day.photo_labels("interacting", "no", chosen)
    if context != NOT_INTERACTING:
        labels += day.photo_labels("social_context", context, chosen)
    return labels


def add(
    day: Day, first: str, last: str, category: str | None = None, count: int | None = None
) -> list[Label]:
    """Makes the photos an interaction, perhaps with its category and head count.

    The span joins an interaction that it overlaps or, given those details, touches. It stays
    apart from one for which a coder has entered other details.
    """
    start, end = _usable_span(day, first, last)
    given = {"category": category, "people": count}
    details = {kind: str(value) for kind, value in given.items() if value is not None}
    joined = []
    for it in day.interactions:
        overlaps = it.first <= end and start <= it.last
        agrees = all(details.get(kind, value) == value for kind, value in it.coded.items())
        if agrees and (overlaps or (details and _touches(day, it, start, end))):
            joined.append(it)
    # Only a single label can bridge a gap in the photos, so it takes in the coded part.
    is_coded = day.coded("interacting") == "yes"
    for it in joined:
        while start > it.first and is_coded[start - 1]:
            start -= 1
        while end < it.last and is_coded[end + 1]:
            end += 1
    return _one_interaction(day, start, end, joined, details)


def move(day: Day, interaction: str, first: str, last: str) -> list[Label]:
    """Moves its ends, into a neighbour if need be. The photos that it loses are not interacting."""
    moved, (start, end) = day.interaction(interaction), _usable_span(day, first, last)
    is_left = day.within(moved)
    is_left[start : end + 1] = False
    return _one_interaction(day, start, end, [moved], moved.coded) + not_interacting(day, is_left)


def cut(day: Day, interaction: str, first: str, last: str) -> list[Label]:
    """Cuts the interaction in two. The photos are the second part."""
    whole, (at, _) = day.interaction(interaction), _usable_span(day, first, last)
    if day.times.iloc[at] <= day.times.iloc[whole.first] or at > whole.last:
        raise EgolakeError("Show the first photo of the second part, inside the interaction.")
    return [day.span_label("split", "yes", at, at)]


def join(day: Day, interaction: str) -> list[Label]:
    """Makes one interaction of this one, the next one and the time between them."""
    earlier = day.interaction(interaction)
    if not (later := next((it for it in day.interactions if it.first > earlier.first), None)):
        raise EgolakeError("No interaction follows this one on this day.")
    return _one_interaction(day, earlier.first, later.last, [earlier, later], {})


def set_people(day: Day, interaction: str, people: set[str]) -> list[Label]:
    """Says that these people were there, and nobody else whose face is known."""
    it = day.interaction(interaction)
    # Denying every known person would otherwise remove the interaction.
    labels = [] if people else _one_interaction(day, it.first, it.last, [it], {})
    for person_id in sorted(people ^ set(it.people)):
        [point] = face_points(largest_faces(day.wearer.faces_of(person_id), "person_id")).to_numpy()
        value = "yes" if person_id in people else "no"
        labels.append(day.span_label("present", value, it.first, it.last, *point))
    if counted := int(it.coded.get("people", 0)):
        # A head count may include people whose faces were never found.
        count = max(counted - max(len(it.people) - len(people), 0), len(people), 1)
        if count != counted:
            labels.append(day.span_label("people", str(count), it.first, it.last))
    return labels


def _between(day: Day, first: str, last: str) -> np.ndarray:
    return day.times.between(*day.wearer.span(first, last)).to_numpy()


def _usable_span(day: Day, first: str, last: str) -> tuple[int, int]:
    """Positions of the first and last photo between these that can count as observed."""
    usable = np.flatnonzero(_between(day, first, last) & day.is_usable)
    if not len(usable):
        raise EgolakeError("Those photos are too dark or blurred to count as observed time.")
    return usable[0], usable[-1]


def _one_interaction(
    day: Day, start: int, end: int, joined: Collection[Interaction], details: dict[str, str]
) -> list[Label]:
    """Unbroken even across a gap, and apart from the neighbours that are not `joined`."""
    said = {"interacting": "yes", "social_context": INTERACTING} | details
    labels = [day.span_label(kind, value, start, end) for kind, value in said.items()]
    if (inside := day.times.searchsorted(day.times.iloc[start], "right")) <= end:
        labels.append(day.span_label("split", "no", inside, end))
    observed, is_cut = day.results.observed, day.coded("split") == "yes"
    edges = [(before, start) for before in observed[observed < start][-1:]]
    edges += [(after, after) for after in observed[observed > end][:1]]
    for beside, boundary in edges:
        for it in day.interactions:
            if it.first <= beside <= it.last and (it not in joined or is_cut[boundary]):
                value = "no" if it in joined else "yes"
                labels.append(day.span_label("split", value, boundary, boundary))
    return labels


def _touches(day: Day, interaction: Interaction, start: int, end: int) -> bool:
    """Whether only unobserved photos, and no break in wear, lie between it and the span."""
    (_, before), (after, _) = sorted([(interaction.first, interaction.last), (start, end)])
    observed, gap = day.results.observed, day.times.iloc[after] - day.times.iloc[before]
    is_near = gap.total_seconds() <= 60 * day.wearer.settings.summary.wear_gap_minutes
    return is_near and not ((observed > before) & (observed < after)).any()
