"""Small staged studies, and ways to compare lakes."""

import os
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from egolake.demo.staging import Scene, stage_day, write_participants
from egolake.lake.contracts import contracts

ODD_ID = "O'Neil é 100%"
FIRST, SECOND, LATE = date(2025, 5, 14), date(2025, 5, 15), date(2025, 5, 12)


def stage_talk(photos, participant_id, day, talking="A", place="cafe"):
    return stage_day(photos, participant_id, day, [Scene("09:00", 5, place, talking)])


def stage_study(photos):
    write_participants(photos, [{"participant_id": "007"}, {"participant_id": ODD_ID}])
    stage_talk(photos, "007", FIRST, "A")
    stage_talk(photos, "007", SECOND, "AB", "office")
    stage_talk(photos, ODD_ID, FIRST, "C")
    return photos


def versions(lake):
    return {table: lake.version(table) for table in contracts() if table != "runs"}


@contextmanager
def read_only(lake):
    """Permissions do not bind root, so this denies what is asked and checks what was done."""

    def written():
        return {path: path.stat().st_mtime_ns for path in Path(lake.root.path).rglob("*")}

    def access(path, mode, real=os.access, **options):
        is_denied = mode & os.W_OK and str(path).startswith(lake.root.path)
        return not is_denied and real(path, mode, **options)

    before = written()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "access", access)
        yield
    assert written() == before


def contents(lake, participant_id=None, skip=()):
    """Every table's rows, with each person named after their first face instead of their id."""
    faces = lake.read("person_faces")
    names = faces.groupby("person_id").face_id.min()
    tables = {}
    for table, contract in contracts().items():
        if table in ("runs", *skip):
            continue
        rows = lake.read(table, participant_id)
        if table == "files":
            rows = rows.drop(columns="reading_id")  # It also changes with settings of no effect.
        if table == "people":
            rows = rows[rows.status != "retired"]
        if "person_id" in rows:
            rows = rows.assign(person_id=rows.person_id.map(names).astype(object))
        tables[table] = rows.sort_values(list(contract.key), ignore_index=True)
    return tables


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    for table, rows in expected.items():
        series = [name for name, c in contracts()[table].columns.items() if c.type == "floats"]
        pd.testing.assert_frame_equal(
            found[table].drop(columns=series), rows.drop(columns=series), obj=table
        )
        for name in series:
            for ours, theirs in zip(found[table][name], rows[name], strict=True):
                np.testing.assert_array_equal(ours, theirs, err_msg=f"{table}.{name}")
