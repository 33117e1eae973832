"""A small study with real embeddings, and a question whose phrases never find its temple."""

from datetime import date

import pandas as pd
from support.nightly import run_in_process

from egolake.demo.staging import Scene, stage_day, write_participants
from egolake.nightly.settings import Settings

QUESTION = "o'neil's temple - 1/2"
"""It has characters that mean something to a shell, to SQL and to MLflow."""
PHRASES = {"yes": ["a photo of a dog"], "no": ["a photo of something else"]}
DAYS = date(2025, 5, 14), date(2025, 5, 15)
PLACES = {9: "park", 11: "office", 12: "cafe"}
"""By hour. The park has the temple, in three photos that are far enough apart to be embedded."""


def run_study(folder):
    scenes = [
        Scene("09:00", 17, PLACES[9], every_seconds=480),
        *(Scene(f"{hour}:00", 2, PLACES[hour]) for hour in (11, 12)),
    ]
    write_participants(folder / "photos", [{"participant_id": name} for name in "ab"])
    for name in "ab":
        for day in DAYS:
            stage_day(folder / "photos", name, day, scenes)
    run_in_process(folder / "photos", folder / "lake", Settings(questions={QUESTION: PHRASES}))


def places(times):
    return pd.to_datetime(pd.Series(times)).dt.hour.map(PLACES).tolist()
