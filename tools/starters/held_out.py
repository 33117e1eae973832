"""The test data of the company, activity and place starters. Nothing may be designed on it."""

from datetime import date
from hashlib import sha256
from pathlib import Path

import pandas as pd

COUNTRIES = ("Italy", "Rwanda", "Colombia")
OTHER_VIDEOS = 0.22
"""The share of the other countries' videos that brings the test set to a third of all."""
RECORDINGS = ("head1",)
AUTOGRAPHER_DAYS = tuple(date(2015, 5, day) for day in (9, 12, 18, 20))


def frames(data: Path) -> pd.DataFrame:
    """The rows of many_wearers/labels.csv, with `is_held_out`."""
    rows = pd.read_csv(data / "many_wearers" / "labels.csv", dtype=str, keep_default_na=False)
    draws = rows["video"].map(lambda video: sha256(video.encode()).digest()[0] / 256)
    is_table = rows["file"].str.startswith("table/")
    is_held_out = rows["country"].isin(COUNTRIES) | (draws < OTHER_VIDEOS) | is_table
    return rows.assign(is_held_out=is_held_out)


def is_held_out_day(recording: str, day: date) -> bool:
    """`day` is the lake's, which starts at 04:00."""
    return recording in RECORDINGS or (recording == "autographer" and day in AUTOGRAPHER_DAYS)
