"""The five signals of company at each time step of a day. Each lies between 0 and 1."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from egolake.core.runs import seconds_of, unit_rows
from egolake.core.step import Frames
from egolake.social.company import faces
from egolake.training.predictor import Series

READS = {
    "photos": ("day", "photo_id", "taken_at"),
    "surroundings": ("photo_id", "is_worn", "place", "together", "meeting", "screen", "mirror"),
    **faces.READS,
}
FACE_SIGNALS = ("partner", "partner_before_and_after", "group_before_and_after")
CONTEXT_SIGNALS = ("companion", "companion_before_and_after")
"""From the image-text model, so NaN without it."""

STEP_SECONDS = 15
"""Photos this close share a time step, so that a fast camera costs no more."""
COMPANION_FADE_MINUTES, GROUP_FADE_MINUTES = 20, 10
"""The time in which a sighting's weight falls to 1/e."""
PARTNER_FADE_INTERVALS = 10
"""That time for a partner, in units of their usual interval between sightings. Someone in every
photo and then in none has left, while someone who is rarely seen may still be there."""
USUAL_INTERVAL_MINUTES = 0.5, 4
"""The limits of that interval."""
NEARBY = "10min"
"""The window in which the share of a companion's sightings that show a face is measured."""
SAME_PLACE = 0.35, 0.65
"""Cosines between scenes from which two photos may be, and surely are, of one place."""
SAME_PLACE_MINUTES = 3
"""A table and the face above it look unlike, so photos this far apart are also compared."""
KEPT_AFTER_A_MOVE = 0.3
"""The share of a sighting's weight that outlasts a change of place."""


class DaySignals(NamedTuple):
    """One day's worn photos in order, each with its time `step`, and the steps' signals."""

    photos: pd.DataFrame
    series: Series


def wearer_days(tables: Frames) -> tuple[Iterator[DaySignals], pd.DataFrame]:
    """The days, and the scored faces in their photos."""
    photos = tables["photos"].merge(tables["surroundings"]).query("is_worn")
    photos = photos.sort_values(["taken_at", "photo_id"], ignore_index=True)
    scored = faces.scored_faces(photos, tables)
    by_day = dict(iter(scored.groupby("day")))
    days = (_day(own, by_day.get(day, scored[:0])) for day, own in photos.groupby("day"))
    return days, scored


def _day(photos: pd.DataFrame, scored: pd.DataFrame) -> DaySignals:
    seconds = seconds_of(photos["taken_at"])
    _, first, step = np.unique(seconds // STEP_SECONDS, return_index=True, return_inverse=True)
    photos = photos.assign(step=step)
    minutes = (seconds[first] - seconds[0]) / 60
    places = unit_rows(np.stack(photos["place"].iloc[first].tolist()))
    companion = (photos["together"] + photos["meeting"]).astype(float).groupby(step).mean()
    of_faces = _face_signals(scored.merge(photos[["photo_id", "step"]]), minutes)
    series = {
        "faces": of_faces,
        "context": _context_signals(companion.to_numpy(), of_faces[:, 0], minutes, places),
        "wait_minutes": np.diff(minutes, append=np.inf)[:, None].clip(max=60),
    }
    return DaySignals(photos, {name: values.astype(np.float32) for name, values in series.items()})


def _face_signals(seen: pd.DataFrame, minutes: np.ndarray) -> np.ndarray:
    def strongest(values: pd.Series) -> np.ndarray:
        found = np.zeros(len(minutes))
        np.maximum.at(found, seen["step"].to_numpy(), values.to_numpy(float))
        return found

    partner = seen["in_person"] * seen["engaged"] * seen["recurs"]
    stays = seen["in_person"] * seen["recurs"]
    others = stays.groupby(seen["photo_id"]).transform("sum") - stays
    group = strongest(others.clip(0, 1) * stays)
    return np.column_stack(
        [
            strongest(partner),
            _between_sightings(seen[partner >= 0.5], minutes),
            _before_and_after(group, np.exp(-np.diff(minutes) / GROUP_FADE_MINUTES)),
        ]
    )


def _context_signals(
    companion: np.ndarray, partner: np.ndarray, minutes: np.ndarray, places: np.ndarray
) -> np.ndarray:
    """A sighting of a companion fades over time. It does not last if their face is usually seen."""
    stays = np.interp(_scene_similarity(minutes, places), SAME_PLACE, [KEPT_AFTER_A_MOVE, 1])
    kept = np.exp(-np.diff(minutes) / COMPANION_FADE_MINUTES) * stays
    seen = pd.DataFrame({"any": companion, "face": companion * partner})
    near = seen.set_axis(pd.to_timedelta(minutes, "min")).rolling(NEARBY, center=True).sum()
    face_share = (near["face"] / near["any"].clip(lower=0.01)).to_numpy()
    carried = _before_and_after(companion * (1 - face_share**2), kept)
    return np.column_stack([companion, np.maximum(companion, carried)])


def _between_sightings(partners: pd.DataFrame, minutes: np.ndarray) -> np.ndarray:
    """High between two sightings of one partner, unless the gap is unusually long for them."""
    found = np.zeros(len(minutes))
    for _, own in partners.groupby("person_id")["step"]:
        steps = np.unique(own)
        if len(gaps := np.diff(minutes[steps])):
            usual = np.clip(np.median(gaps), *USUAL_INTERVAL_MINUTES)
            weights = np.exp(-gaps / (PARTNER_FADE_INTERVALS * usual))
            for first, last, weight in zip(steps, steps[1:], weights, strict=False):
                found[first : last + 1] = np.maximum(found[first : last + 1], weight)
    return found


def _before_and_after(values: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """At each step, the smaller of two decaying maxima: of the earlier values, and of the later.

    `kept` is the share that lasts from each step to the next.
    """
    earlier, later = values.copy(), values.copy()
    for step, share in enumerate(kept):
        earlier[step + 1] = max(earlier[step + 1], earlier[step] * share)
    for step, share in reversed(list(enumerate(kept))):
        later[step] = max(later[step], later[step + 1] * share)
    return np.minimum(earlier, later)


def _scene_similarity(minutes: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Between each step and the next, the greatest cosine of an earlier and a later scene."""
    best = (places[:-1] * places[1:]).sum(axis=1)
    for lag in range(2, min(len(minutes), SAME_PLACE_MINUTES * 60 // STEP_SECONDS + 1)):
        is_near = minutes[lag:] - minutes[:-lag] <= SAME_PLACE_MINUTES
        alike = np.where(is_near, (places[:-lag] * places[lag:]).sum(axis=1), -1)
        for offset in range(lag):
            spanned = best[offset : offset + len(alike)]
            np.maximum(spanned, alike, out=spanned)
    return best
