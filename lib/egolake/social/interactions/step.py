"""Turns scored tracks and people into interactions, wear time and days."""

import numpy as np
import pandas as pd
from pydantic import Field

from egolake.core.digest import digest
from egolake.core.runs import groups_of, seconds_of
from egolake.core.settings import Section
from egolake.core.step import Frames, Step, Work
from egolake.social.interactions.contacts import Rules, find_interactions
from egolake.social.interactions.wear import wear_periods


class SummarySettings(Section):
    """What counts as observed time, as a valid day and as an interaction."""

    valid_day_hours: float = Field(default=4, ge=0, le=24)
    """Usable hours that make a day valid."""
    wear_gap_minutes: float = Field(default=5, gt=0)
    """A longer time without a usable photo ends a wear period, and any interaction in it."""
    absence_minutes: float = Field(default=10, gt=0)
    """A person who is out of view for longer has left the interaction."""
    handover_minutes: float = Field(default=2, ge=0)
    """Contacts with different people that are at most this far apart are one interaction."""
    min_sightings: int = Field(default=3, ge=1)
    """Someone who is seen in fewer photos is a passer-by."""
    min_seconds: float = Field(default=45, ge=0)
    """Someone who is seen for a shorter time is a passer-by."""


WRITES = ("interactions", "encounters", "wear_periods", "participant_days")
SPAN = {"day": ("day", "first"), "started_at": ("taken_at", "min"), "ended_at": ("taken_at", "max")}


def run(work: Work) -> Frames:
    tables = work.tables
    if tables["photos"].empty:
        return {table: pd.DataFrame() for table in WRITES}
    periods = wear_periods(tables["photos"], _excluded(tables), work.settings.wear_gap_minutes * 60)
    sightings = _in_interactions(_sightings(tables), periods, work)
    interactions = _interactions(sightings, tables)
    encounters = sightings.groupby(["interaction_id", "person_id"], as_index=False).agg(**SPAN)
    return {
        "interactions": interactions,
        "encounters": encounters.assign(minutes=_minutes),
        "wear_periods": periods,
        "participant_days": _days(periods, interactions, work),
    }


def _excluded(tables: Frames) -> np.ndarray:
    """Moments that were not observed on purpose; a span counts even if its files are gone."""
    files = tables["files"]
    hidden = files["taken_at"][files["status"].isin(["excluded", "held"])]
    spans = tables["exclusions"]["started_at"]
    return np.concatenate([seconds_of(times.dropna()) for times in (hidden, spans)])


def _sightings(tables: Frames) -> pd.DataFrame:
    """The faces of real people in order of time, with the scores of their windows."""
    people = tables["people"]
    faces = tables["person_faces"]
    faces = faces[faces["person_id"].isin(people["person_id"][people["status"] == "person"])]
    by_face = _by_step(tables["track_windows"], tables["track_scores"], "face_ids", "detection")
    by_photo = _by_step(tables["event_windows"], tables["event_scores"], "photo_ids", "category")
    return (
        faces.merge(by_face, on="face_id")
        .merge(by_photo, on="photo_id")
        .merge(tables["photos"], on="photo_id")
        .sort_values(["taken_at", "face_id"], ignore_index=True)
    )


def _by_step(windows: pd.DataFrame, scores: pd.DataFrame, steps: str, task: str) -> pd.DataFrame:
    return (
        windows.merge(scores, on="window_id")
        .drop(columns="window_id")
        .explode(steps)
        .rename(columns={steps: steps.removesuffix("s"), "model_version": f"{task}_version"})
    )


def _in_interactions(sightings: pd.DataFrame, periods: pd.DataFrame, work: Work) -> pd.DataFrame:
    """The sightings that belong to an interaction, with its id."""
    settings = work.settings
    rules = Rules(
        absence_seconds=settings.absence_minutes * 60,
        handover_seconds=settings.handover_minutes * 60,
        min_sightings=settings.min_sightings,
        min_seconds=settings.min_seconds,
    )
    seconds = seconds_of(sightings["taken_at"])
    people = pd.factorize(sightings["person_id"])[0]
    is_interacting = sightings["is_interacting"].to_numpy(bool)
    ids = np.full(len(sightings), None)
    for period in groups_of(np.searchsorted(seconds_of(periods["started_at"]), seconds, "right")):
        for own in find_interactions(
            seconds[period], people[period], is_interacting[period], rules
        ):
            first_photo = sightings["photo_id"].iloc[period[own[0]]]
            ids[period[own]] = digest(work.participant_id, "interaction", first_photo)
    return sightings.assign(interaction_id=ids).dropna(subset="interaction_id")


def _minutes(spans: pd.DataFrame) -> np.ndarray:
    return (seconds_of(spans["ended_at"]) - seconds_of(spans["started_at"])) / 60


def _interactions(sightings: pd.DataFrame, tables: Frames) -> pd.DataFrame:
    rows = sightings.groupby("interaction_id", as_index=False, sort=False).agg(
        **SPAN,
        utc_offset_minutes=("utc_offset_minutes", "first"),
        n_people=("person_id", "nunique"),
        probability=("probability", "mean"),
        formal_probability=("formal_probability", "mean"),
        detection_version=("detection_version", "max"),
        category_version=("category_version", "max"),
    )
    rated = tables["cohesion"].merge(tables["photos"], on="photo_id").sort_values("taken_at")
    times, scores = seconds_of(rated["taken_at"]), rated["score"].astype(float)
    firsts = np.searchsorted(times, seconds_of(rows["started_at"]))
    afters = np.searchsorted(times, seconds_of(rows["ended_at"]), "right")
    return rows.assign(
        minutes=_minutes,
        category=np.where(rows["formal_probability"] >= 0.5, "formal", "informal"),
        cohesion=[scores.iloc[a:b].mean() for a, b in zip(firsts, afters, strict=True)],
    )


def _days(periods: pd.DataFrame, interactions: pd.DataFrame, work: Work) -> pd.DataFrame:
    days = work.tables["photos"].groupby("day").size().to_frame("n_photos")

    def total(rows: pd.DataFrame, values: str, how: str = "sum") -> pd.Series:
        return rows.groupby("day")[values].agg(how).reindex(days.index, fill_value=0)

    observed = total(periods, "usable_minutes", "size") > 0
    # Rounded, so that a day of exactly the required hours is not a hair short.
    hours = (total(periods, "usable_minutes") / 60).round(9)
    return (
        days.assign(
            usable_hours=hours,
            is_valid=observed & (hours >= work.settings.valid_day_hours),
            n_interactions=total(interactions, "minutes", "size").where(observed),
            social_minutes=total(interactions, "minutes").where(observed),
        )
        .join(work.tables["lifestyle_days"].set_index("day"))
        .reset_index()
    )


STEP = Step(
    name="summary",
    version=1,
    grain="participant",
    reads={
        "photos": ("photo_id", "taken_at", "day", "utc_offset_minutes", "is_usable"),
        "files": ("status", "taken_at"),
        "exclusions": ("started_at",),
        "people": ("person_id", "status"),
        "person_faces": ("person_id", "face_id", "photo_id"),
        "track_windows": ("window_id", "face_ids"),
        "track_scores": ("window_id", "probability", "is_interacting", "model_version"),
        "event_windows": ("window_id", "photo_ids"),
        "event_scores": ("window_id", "formal_probability", "model_version"),
        "lifestyle_days": ("day", "lifestyle_score", "lifestyle_coverage"),
        "cohesion": ("photo_id", "score"),
    },
    writes=WRITES,
    run=run,
    section="summary",
)
