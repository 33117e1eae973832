"""What speaks for company at each moment of a day. All of it is by the clock, not by the photo."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.ndimage import maximum_filter1d

from egolake.core.runs import seconds_of, unit_rows
from egolake.core.step import Frames
from egolake.social.company import faces
from egolake.training.predictor import Series

CONTEXT = ("together", "meeting", "screen", "mirror", "someone", "strangers")
READS = {
    "photos": ("day", "photo_id", "taken_at"),
    "surroundings": ("photo_id", "is_worn", "place", *CONTEXT),
    **faces.READS,
}
FACE_EVIDENCE = {
    "partner": +1,
    "partner_lately": +1,
    "partner_here": +1,
    "before_or_after": +1,
    "before_and_after": +1,
    "same_person": +1,
    "missed": -1,
    "near_lately": +1,
    "group_lately": +1,
    "strangers_passing": -1,
    "staying": +1,
}
CONTEXT_EVIDENCE = {
    "company": +1,
    "company_lately": +1,
    "company_here": +1,
    "hint_lately": +1,
    "hint_here": +1,
    "hint_between": +1,
    "company_before_and_after": +1,
    "someone_lately": +1,
    "crowd_lately": -1,
    "pictured_lately": -1,
}
"""Each kind of evidence, and whether more of it can only raise or only lower the belief."""

STEP_SECONDS = 15
"""Photos this close share a step, so that a fast camera costs no more."""
LATELY, HERE, REACH = 1.5, 10, 30
"""Minutes: over which evidence is smoothed, over which it fades in one place, and its limit."""
LONGEST_STEP = 2.0
"""The most minutes that one photo speaks for."""
FAINTEST = 0.005
SAME_PLACE = 0.35, 0.65
"""Cosines between scenes from which two photos may be, and surely are, of one place."""


class Day(NamedTuple):
    photos: pd.DataFrame
    """Those that were worn, in order, each with its `step`."""
    series: Series


def wearer_days(tables: Frames) -> tuple[Iterator[Day], pd.DataFrame]:
    """Also the weighed faces."""
    photos = tables["photos"].merge(tables["surroundings"]).query("is_worn")
    photos = photos.sort_values(["taken_at", "photo_id"], ignore_index=True)
    weighed = faces.weighed_faces(photos, tables)
    by_day = dict(iter(weighed.groupby("day")))
    days = (_day(own, by_day.get(day, weighed[:0])) for day, own in photos.groupby("day"))
    return days, weighed


def _day(photos: pd.DataFrame, weighed: pd.DataFrame) -> Day:
    seconds = seconds_of(photos["taken_at"])
    _, first, step = np.unique(seconds // STEP_SECONDS, return_index=True, return_inverse=True)
    photos = photos.assign(step=step)
    minutes = (seconds[first] - seconds[0]) / 60
    around = _Around(minutes, np.stack(photos["place"].iloc[first].tolist()))
    own_faces = weighed.merge(photos[["photo_id", "step"]])
    found = _of_faces(own_faces, around)
    context = photos[list(CONTEXT)].astype(float).groupby(step).mean()
    # The image-text model takes anyone near for a companion, also the back of a head.
    backs = own_faces.groupby("step")["is_turned_away"].all().loc[lambda turned: turned].index
    context.loc[backs, "strangers"] += context.loc[backs, "together"]
    context.loc[backs, "together"] *= 0
    found |= _of_context(context, around)
    series = {
        "faces": np.column_stack([found[name] for name in FACE_EVIDENCE]),
        "context": np.column_stack([found[name] for name in CONTEXT_EVIDENCE]),
        "wait_minutes": np.diff(minutes, append=minutes[-1] + REACH)[:, None],
    }
    return Day(photos, {name: values.astype(np.float32) for name, values in series.items()})


class _Around:
    """Each step's neighbours within reach, as rows of a band whose middle column is itself."""

    def __init__(self, minutes: np.ndarray, places: np.ndarray) -> None:
        steps = np.arange(len(minutes))
        self.half = int((np.searchsorted(minutes, minutes + REACH, "right") - steps).max())
        self.minutes = minutes
        band = steps[:, None] + np.arange(-self.half, self.half + 1)
        self.steps = band.clip(0, len(steps) - 1)
        apart = np.abs(minutes[self.steps] - minutes[:, None])
        self.apart = np.where((band == self.steps) & (apart <= REACH), apart, np.inf)
        places = unit_rows(places)
        self.alike = np.column_stack([(places * places[at]).sum(axis=1) for at in self.steps.T])
        self.weights = np.diff(minutes, append=np.inf).clip(max=LONGEST_STEP)[self.steps]
        self.usual = float(np.median(np.diff(minutes))) if len(minutes) > 1 else 1.0
        # A slow camera needs longer to show as much.
        self.near = max(LATELY, 1.5 * min(self.usual, LONGEST_STEP))
        self.same_place = self._same_place()

    def _same_place(self) -> np.ndarray:
        """A table and the face above it look unlike, so photos a minute off may stand in."""
        alike = np.where(np.isfinite(self.apart) & (self.apart > 0), self.alike, 0)
        best = maximum_filter1d(alike, 2 * max(1, round(1 / self.usual)) + 1, axis=1)
        return np.where(self.apart > 0, np.interp(best, SAME_PLACE, [0, 1]), 1)

    def lately(self, values: np.ndarray) -> np.ndarray:
        return self._mean(values, np.exp(-self.apart / self.near))

    def here(self, values: np.ndarray) -> np.ndarray:
        return self._mean(values, np.exp(-self.apart / HERE) * self.same_place)

    def rate(self, values: np.ndarray) -> np.ndarray:
        """Time without photos counts as zero, so that it takes several photos to be high."""
        weights = np.exp(-self.apart / (2 * self.near)) * self.weights
        return (weights * values[self.steps]).sum(axis=1) / (4 * self.near)

    def staying(self) -> np.ndarray:
        near = np.exp(-self.apart / (2 * self.near)) * self.weights * (self.apart > 0)
        return (near * self.same_place).sum(axis=1) / (near.sum(axis=1) + 0.5)

    def strongest(self, values: np.ndarray, anywhere: bool = False) -> np.ndarray:
        """Up to each step and from it on, as two rows. It fades faster in another place."""
        carried = 1 if anywhere else np.maximum(self.same_place, np.exp(-self.apart / self.near))
        faded = values[self.steps] * np.exp(-self.apart / (2 * HERE)) * carried
        return np.stack([faded[:, : self.half + 1].max(axis=1), faded[:, self.half :].max(axis=1)])

    def _mean(self, values: np.ndarray, kernel: np.ndarray) -> np.ndarray:
        weights = kernel * self.weights
        return (weights * values[self.steps]).sum(axis=1) / weights.sum(axis=1)


def _of_faces(own: pd.DataFrame, around: _Around) -> dict[str, np.ndarray]:
    def most(values: pd.Series) -> np.ndarray:
        found = np.zeros(len(around.minutes))
        np.maximum.at(found, own["step"].to_numpy(), values.to_numpy(float))
        return found

    near, known = own["live"] * own["engaged"], own["live"] * own["again"]
    partner = most(near * own["again"])
    sides = around.strongest(partner)
    sitters = known.groupby(own["photo_id"]).transform("sum")
    is_partner = (near >= 0.5).groupby(own["person_id"]).transform("any")
    is_between = _between_sightings(own[near >= 0.5], around)
    # Someone who looks away for a while is not missed.
    is_seen = (partner >= 0.5) | (is_between & (most(known * is_partner) >= 0.5))
    return {
        "partner": partner,
        "partner_lately": around.lately(partner),
        "partner_here": np.sqrt(around.here(partner)),
        "before_or_after": sides.max(axis=0),
        "before_and_after": sides.min(axis=0),
        "same_person": is_between,
        "missed": _missed(is_seen, around) * np.sqrt(sides.max(axis=0)),
        "near_lately": around.lately(most(near)),
        "group_lately": around.lately(most((sitters - 1).clip(0, 1))),
        "strangers_passing": around.rate(most(own["live"] * own["stranger"]) * (1 - partner)),
        "staying": around.staying(),
    }


def _between_sightings(own: pd.DataFrame, around: _Around) -> np.ndarray:
    """Whether one person is seen both before and after, within reach."""
    seen = own[["person_id", "step"]].drop_duplicates()
    pairs = seen.assign(until=seen.groupby("person_id")["step"].shift(-1)).dropna()
    found = np.zeros(len(around.minutes), bool)
    for first, last in pairs[["step", "until"]].to_numpy(int):
        if around.minutes[last] - around.minutes[first] <= REACH:
            found[first : last + 1] = True
    return found


def _missed(is_seen: np.ndarray, around: _Around) -> np.ndarray:
    """How odd this spell without a partner's face is, given how steadily one was in view.

    Someone who is in every photo and then in none has left; someone rarely seen may not have.
    """
    seen = np.flatnonzero(is_seen)
    if not len(seen):
        return np.zeros(len(is_seen))
    sides = np.exp(-around.apart / (2 * around.near)) * around.weights
    hits = sides * is_seen[around.steps]
    earlier, later = slice(around.half + 1), slice(around.half, None)
    steady = [hits[:, side].sum(axis=1) / sides[:, side].sum(axis=1) for side in (earlier, later)]
    following = np.searchsorted(seen, np.arange(len(is_seen)))
    before, after = seen[(following - 1).clip(0)], seen[following.clip(max=len(seen) - 1)]
    share = np.maximum(steady[0][before], steady[1][after])
    so_far = np.cumsum(around.weights[:, around.half])
    spell = np.append(so_far[seen], so_far[-1])[following] - np.append(0, so_far[seen])[following]
    return np.where(is_seen, 0, share**2 * (1 - np.exp(-spell / (2 * around.near))))


def _of_context(context: pd.DataFrame, around: _Around) -> dict[str, np.ndarray]:
    """NaN without the image-text model."""
    company = (context["together"] + context["meeting"]).to_numpy()
    # An arm at the edge of a table gives a few hundredths, and an empty room a thousandth.
    hint = np.log1p(company / FAINTEST) / np.log1p(1 / FAINTEST)
    # What was seen here at other times only counts while there is some sign of it now.
    return {
        "hint_lately": around.lately(hint),
        "hint_here": around.here(hint) * np.sqrt(hint),
        "company_before_and_after": around.strongest(company).min(axis=0),
        "hint_between": around.lately(hint) * around.strongest(company, anywhere=True).min(axis=0),
        "company": company,
        "company_lately": around.lately(company),
        "company_here": around.here(company) * np.sqrt(hint),
        "someone_lately": around.lately(context["someone"].to_numpy()),
        "crowd_lately": around.lately(context["strangers"].to_numpy()),
        "pictured_lately": around.lately((context["screen"] + context["mirror"]).to_numpy()),
    }
