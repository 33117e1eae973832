"""How well people are told apart on real days: python benchmarks/identity.py LAKE

LAKE holds the streams and narrative_day. The starter was fitted without the test days.
Head counts are those of the lake's last run.
"""

import argparse
from collections.abc import Collection
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
from tabulate import tabulate

from egolake.core.step import Work
from egolake.lake.contracts import contracts
from egolake.lake.store import Lake
from egolake.social.people import face_sets
from egolake.social.people import step as people
from egolake.social.people.settings import PeopleSettings
from egolake.social.series.tracks import is_clear
from tools.starters.identity import LABELS, day_tables, face_labels, is_test_day

OCCASION_GAP = pd.Timedelta(minutes=5)
"""As for an interaction: a longer time without the face starts another."""
MIXED_SHARE, MIXED_FACES = 0.1, 2
"""A person mixes people if other people have over this share of the faces, and this many."""
COMPANION_FACES = 8
"""A recurring companion has at least this many clear faces, on two or more occasions."""
SMALL_GROUP = 6
DAYS = {"test": [True], "training": [False], "all": [True, False]}
NO_HISTORY = {name: contracts()[name].arrow.empty_table().to_pandas() for name in people.STEP.reads}


def b_cubed(found: Collection, true: Collection) -> tuple[float, float, float]:
    """Precision, recall and F over faces."""
    rows = pd.DataFrame({"found": list(found), "true": list(true)})
    both = rows.groupby(["found", "true"]).transform("size")
    precision, recall = ((both / rows.groupby(side).transform("size")).mean() for side in rows)
    return precision, recall, 2 * precision * recall / (precision + recall)


def find_people(lake: Lake, test_days: Collection[bool]) -> pd.DataFrame:
    """Rows of `person_faces` from those days alone, with an empty history."""
    days: dict[str, list[tuple[date, dict]]] = {}
    for recording, day, tables in day_tables(lake):
        if is_test_day(recording, day) in test_days:
            found = face_sets.run(Work(recording, day, tables, PeopleSettings()))
            days.setdefault(recording, []).append((day, dict(found)))
    found_people = []
    for recording, own in days.items():
        tables = dict(NO_HISTORY)
        for name in ("face_sets", "face_set_faces"):
            tables[name] = pd.concat([rows[name].assign(day=day) for day, rows in own])
        found_people.append(people.run(Work(recording, None, tables, PeopleSettings())))
    return pd.concat(found["person_faces"] for found in found_people)


def labelled(lake: Lake, person_faces: pd.DataFrame) -> pd.DataFrame:
    columns = ["participant_id", "photo_id", "face_id", "confidence", "yaw"]
    faces = (
        lake.read("faces", columns=columns)
        .merge(lake.read("photos", columns=["photo_id", "taken_at"]))
        .merge(person_faces[["face_id", "person_id"]], how="left")
    )
    return faces.sort_values("taken_at").assign(
        true=lambda rows: rows["face_id"].map(face_labels(lake)),
        is_clear=is_clear,
    )


def score(faces: pd.DataFrame) -> dict[str, object]:
    def occasions(own: pd.DataFrame) -> int:
        return 1 + (own["taken_at"].diff() > OCCASION_GAP).sum()

    given = faces.dropna(subset=["person_id", "true"])
    precision, recall, f = b_cubed(given["person_id"], given["true"])
    recurring = [own for _, own in given.groupby("person_id") if occasions(own) > 1]
    others = [len(own) - own["true"].value_counts().iloc[0] for own in recurring]
    is_mixed = [
        wrong >= MIXED_FACES and wrong > MIXED_SHARE * len(own)
        for own, wrong in sorted(zip(recurring, others, strict=True), key=lambda p: -len(p[0]))
    ]
    companions = [
        own
        for _, own in faces[faces["is_clear"]].groupby("true")
        if len(own) >= COMPANION_FACES and occasions(own) > 1
    ]
    kept = [max(own["person_id"].value_counts(), default=0) for own in companions]
    return {
        "faces": len(faces),
        "given": faces["person_id"].notna().mean(),
        "precision": precision,
        "recall": recall,
        "B-cubed F": f,
        "mixed, of top ten": f"{sum(is_mixed[:10])} of {len(is_mixed[:10])}",
        "companions' clear faces under one id": sum(kept) / sum(map(len, companions)),
        "each": " ".join(f"{n}/{len(own)}" for n, own in zip(kept, companions, strict=True)),
    }


def head_count_errors(lake: Lake, test_days: Collection[bool]) -> pd.DataFrame:
    """For each of the models' interactions that lies in labelled time, the labelled count."""
    labels = pd.read_csv(LABELS.with_name("head_counts.csv"))
    start, end = (pd.to_datetime(labels[name], utc=True) for name in ("start", "end"))
    rows = lake.read("model_interactions").merge(labels.assign(start=start, end=end))
    rows = rows[(rows["started_at"] <= rows["end"]) & (rows["ended_at"] >= rows["start"])]
    rows = rows.sort_values("people").drop_duplicates("interaction_id", keep="last")
    is_test = list(map(is_test_day, rows["participant_id"], rows["day"]))
    return rows[np.isin(is_test, list(test_days))].eval("error = n_people - people")


def score_head_counts(rows: pd.DataFrame) -> dict[str, object]:
    small, large = rows[rows["people"] <= SMALL_GROUP], rows[rows["people"] > SMALL_GROUP]
    return {
        "groups of up to six": len(small),
        "exact": (small["error"] == 0).mean(),
        "within one": (small["error"].abs() <= 1).mean(),
        "bias": small["error"].mean(),
        "larger groups": ", ".join(f"{row.n_people} of {row.people}" for row in large.itertuples()),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake", type=Path, metavar="LAKE")
    parser.add_argument("--days", choices=DAYS, default="test")
    args = parser.parse_args()
    lake = Lake.open(args.lake)
    found = find_people(lake, DAYS[args.days])
    faces = labelled(lake, found)
    faces = faces[faces["face_id"].isin(found["face_id"])]
    rows = [{"": name} | score(own) for name, own in faces.groupby("participant_id")]
    print(tabulate(rows, "keys", floatfmt=".2f"))
    counts = head_count_errors(lake, DAYS[args.days]).groupby("participant_id")
    rows = [{"": name} | score_head_counts(own) for name, own in counts]
    print(tabulate(rows, "keys", floatfmt=".2f"))


if __name__ == "__main__":
    main()
