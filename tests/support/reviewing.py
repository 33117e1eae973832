"""Finding the staged people in a lake, and running the night again."""

from datetime import date

import pandas as pd
from support.nightly import run_in_process

from egolake.nightly.settings import Settings
from egolake.review.wearer import CodingSession, Wearer

THURSDAY, FRIDAY, SATURDAY = "2025-05-15", "2025-05-16", "2025-05-17"


def madrid(day, clock):
    return pd.Timestamp(f"{day} {clock}", tz="Europe/Madrid")


def photo_at(lake, day, clock, wearer="p01"):
    photos = lake.read("photos", wearer)
    return photos.photo_id[photos.taken_at == madrid(day, clock)].item()


def people_at(lake, day, clock, wearer="p01"):
    """From left to right."""
    faces = lake.read("person_faces", wearer)
    return list(
        faces[faces.photo_id == photo_at(lake, day, clock, wearer)].sort_values("x").person_id
    )


def night(lake, **options):
    return run_in_process(lake.photos_root, lake.root, lake.last_settings(Settings), **options)


def session_of(lake, coder=None, is_blind=False):
    return CodingSession(coder, is_blind, lake.last_settings(Settings))


def wearer_of(lake, coder=None):
    return Wearer(lake, "p01", session_of(lake, coder))


def stored(lake, day, table="interactions", columns=("category", "n_people", "source")):
    """p01's rows of that day in order, each with its first and last photo's clock time."""
    rows = lake.read(table, "p01", day=date.fromisoformat(day)).sort_values("started_at")
    ends = (rows[end].dt.tz_convert("Europe/Madrid") for end in ("started_at", "ended_at"))
    clocks = (times.dt.strftime("%H:%M") for times in ends)
    return list(zip(*clocks, *(rows[name] for name in columns), strict=True))
