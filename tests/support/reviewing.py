"""Finding the staged people in a lake, and running the night again."""

import pandas as pd
from support.nightly import run_in_process

from egolake.nightly.settings import Settings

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


def night(lake):
    return run_in_process(lake.photos_root, lake.root, lake.last_settings(Settings))
