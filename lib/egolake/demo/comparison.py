"""What the job found, beside what was staged."""

import pandas as pd

from egolake.core.words import counted
from egolake.demo.cohort import StagedScene, Truth
from egolake.demo.pictures import POCKET
from egolake.lake.store import Lake

NOTHING = "nothing"


def compare_interactions(truth: Truth, lake: Lake) -> pd.DataFrame:
    """A row for each staged interaction, and for each found one that overlaps none."""
    found = lake.read("interactions")
    unmatched = pd.Series(True, found.index)
    rows = []
    for span in truth.interactions:
        overlaps = _overlaps(found, span)
        unmatched &= ~overlaps
        staged = _describe(span.category, len(span.scene.talking), span.scene.minutes)
        when = f"{span.day:%a} {span.scene.start}"
        rows.append((span.participant_id, when, staged, _describe_all(found[overlaps])))
    for index, extra in found[unmatched].iterrows():
        local = extra["started_at"] + pd.Timedelta(minutes=extra["utc_offset_minutes"])
        when = f"{local:%a %H:%M}"
        rows.append((extra["participant_id"], when, NOTHING, _describe_all(found.loc[[index]])))
    return pd.DataFrame(rows, columns=["wearer", "local time", "staged", "found"])


def compare_counts(truth: Truth, lake: Lake) -> pd.DataFrame:
    photos, people, days = (lake.read(name) for name in ("photos", "people", "participant_days"))
    staged_days = {(span.participant_id, span.day) for span in truth.spans}
    social_days = {(span.participant_id, span.day) for span in truth.interactions}
    portraits = {(it.participant_id, it.scene.portrait) for it in truth.spans if it.scene.portrait}
    contacts = {(it.participant_id, each) for it in truth.spans for each in it.scene.talking}
    n_black = sum(it.n_photos for it in truth.spans if it.scene.place == POCKET)
    rows = [
        ("photos", truth.n_photos, len(photos)),
        ("black photos", n_black, (photos["unusable_reason"] == "black").sum()),
        ("days", len(staged_days), len(days)),
        ("days alone", len(staged_days - social_days), (days["n_interactions"] == 0).sum()),
        ("people talked with", len(contacts), lake.read("encounters")["person_id"].nunique()),
        ("portraits", len(portraits), (people["status"] == "portrait").sum()),
    ]
    return pd.DataFrame(rows, columns=["count of", "staged", "found"])


def _overlaps(found: pd.DataFrame, span: StagedScene) -> pd.Series:
    return (
        (found["participant_id"] == span.participant_id)
        & (found["started_at"] <= span.ended_at)
        & (found["ended_at"] >= span.started_at)
    )


def _describe(category: str, people: int, minutes: float) -> str:
    return f"{category}, {counted(people, 'person', 'people')}, {minutes:.0f} min"


def _describe_all(found: pd.DataFrame) -> str:
    rows = found[["category", "n_people", "minutes"]].itertuples(index=False)
    return " + ".join(_describe(*row) for row in rows) or NOTHING
