"""Golden rows: every table of one staged wearer, and what each step's rows were made with.

    PYTHONPATH=tests python -m support.golden [--force]

writes them again. Each step is checked on the golden rows of the earlier ones, so a change shows
in its own step alone, and rounding on another processor does not add up.
"""

import argparse
import io
import json
import sys
import tarfile
import tempfile
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from support.entries import enter_label
from support.nightly import run_in_process

from egolake.cli import main as egolake
from egolake.lake.contracts import contracts
from egolake.lake.parquet import as_frame
from egolake.lake.store import Lake
from egolake.nightly.catalogue import STEPS
from egolake.nightly.champions import Champions
from egolake.nightly.settings import Settings
from egolake.study.load import load_study
from egolake.training.registry.models import Registry

TESTS = Path(__file__).parents[1]
ARCHIVE = TESTS / "nightly" / "golden.zip"
WEARER = "007"
# Its detector is too large to download for a test.
CHECKED = [step for step in STEPS if step.name != "objects"]
QUESTION = {"yes": ["a cup on a table"], "no": ["a path in a park"]}
SETTINGS = {
    "ingest": {"timezone": "UTC"},
    "summary": {"valid_day_hours": 0.1},
    "questions": {"cups": QUESTION},
}
# Networks and JPEG decoders round differently on other processors, and a face's id has its corner.
ROUGH = {"signals": 0.03, "context": 0.15}
UNSTABLE = {"files": {"change_token", "reading_id"}, "faces": {"face_id"}}


class Golden:
    def __init__(self, folder):
        self.folder, self.settings = folder, Settings(**SETTINGS)
        with tarfile.open(TESTS / "lake" / "released" / "format-1.tar.xz") as released:
            own = [file for file in released if file.name.startswith(f"photos/{WEARER}/")]
            released.extractall(folder, own, filter="data")
        self.photos = str(folder / "photos")
        registry = Registry(str(folder))
        registry.ensure_starters()
        self.champions = Champions(registry, self.settings)
        self.recorded, self.tables = {}, {}
        if ARCHIVE.exists():
            with zipfile.ZipFile(ARCHIVE) as archive:
                self.recorded = json.loads(archive.read("made_with.json"))
                for name in contracts().keys() & set(archive.namelist()):
                    self.tables[name] = pq.read_table(io.BytesIO(archive.read(name)))

    def made_with(self, step):
        """What makes a lake redo the step. If its rows change, so must one of these."""
        files = [getattr(s, "fingerprint", str)() for s in step.sections(self.settings)]
        return [step.version, self.champions.identities().get(step.model), files]

    def changes(self, step):
        """The columns whose values the step no longer gives."""
        found = self._run(step)
        return [
            f"{table}.{column}"
            for table in step.writes
            for column in _differing(table, found[table], self._rows(table), ROUGH.get(step.name))
        ]

    def write(self):
        lake = Lake.create(self.folder / "lake")
        run_in_process(self.photos, lake, self.settings)
        photos = lake.read("photos").sort_values("taken_at")
        enter_label(lake, WEARER, photos[:2], "activity", "eating")
        enter_label(lake, WEARER, photos[:6], "cohesion", "3")
        enter_label(lake, WEARER, photos[6:12], "category", "informal")
        enter_label(lake, WEARER, photos[12:14], "interacting", "yes")
        face = lake.read("person_faces").dropna(subset="person_id").sort_values("person_id").iloc[0]
        point = {"point_x": face.x + face.width // 2, "point_y": face.y + face.height // 2}
        enter_label(lake, WEARER, photos[12:14], "present", "yes", photo_id=face.photo_id, **point)
        last_seen = lake.read("person_faces").person_id.dropna().max()
        for command in (
            ("correct", "not-a-person", last_seen),
            ("exclude", WEARER, photos.path.max()),
        ):
            assert egolake([*command, "--lake", str(lake.root)]) == 0
        run_in_process(self.photos, lake, self.settings)
        with zipfile.ZipFile(ARCHIVE, "w", zipfile.ZIP_DEFLATED) as archive:
            made_with = {step.name: self.made_with(step) for step in CHECKED}
            archive.writestr("made_with.json", json.dumps(made_with, indent=1))
            for name in contracts().keys() - {"runs"}:
                with archive.open(name, "w") as file:
                    table = lake.table(name)
                    rows = table.scan(table.files()).sort_by(table.contract.sort_keys)
                    pq.write_table(rows, file)

    def _rows(self, table):
        schema = contracts()[table].arrow
        stored = self.tables.get(table, schema.empty_table())
        columns = [
            stored[f.name].cast(f.type)
            if f.name in stored.schema.names
            else pa.nulls(len(stored), f.type)
            for f in schema
        ]
        return as_frame(pa.table(columns, schema=schema))

    def _run(self, step):
        [day] = self._rows("photos").day.unique() if step.grain == "day" else [None]
        shared = self.champions.prepare(step)
        tables = {}
        for table, columns in step.reads.items():
            rows = self._rows(table)
            if table == "labels":
                rows = rows[rows.kind.isin(step.kinds(shared.settings))].reset_index(drop=True)
            # A day's earlier rows would spare it the work. People's ids follow the earlier ones.
            if table in step.writes and (day or step.reads_folder):
                rows = rows[:0]
            tables[table] = rows[list(columns or rows.columns)]
        participant = load_study(self.photos, self.settings.ingest)[WEARER]
        unit = {"participant_id": WEARER, "day": day, "tables": tables, "participant": participant}
        outputs = step.run(replace(shared, photos_root=self.photos, **unit))
        owner = {"participant_id": WEARER} | ({"day": day} if day else {})
        return {
            t: as_frame(contracts()[t].conform(outputs[t].assign(**owner))) for t in step.writes
        }


def _differing(table, found, golden, roughly):
    if len(found) != len(golden):
        return [f"rows ({len(found)}, not {len(golden)})"]
    contract = contracts()[table]
    order = ["photo_id", "x"] if table == "faces" else list(contract.key)
    found, golden = (rows.sort_values(order, ignore_index=True) for rows in (found, golden))
    return [
        name
        for name, column in contract.columns.items()
        if name not in UNSTABLE.get(table, ())
        and not all(map(partial(_is_close, column, roughly), found[name], golden[name]))
    ]


def _is_close(column, roughly, found, golden):
    missing = [np.ndim(value) == 0 and pd.isna(value) for value in (found, golden)]
    if any(missing):
        return all(missing)
    if column.type not in ("floats", "double", "int"):
        return np.array_equal(found, golden)
    found, golden = np.asarray(found, float), np.asarray(golden, float)
    if not np.array_equal(np.isnan(found), np.isnan(golden)):
        return False
    error, size = (np.linalg.norm(np.nan_to_num(values)) for values in (found - golden, golden))
    if roughly and column.unit in ("px", "cm", "degrees"):
        return error <= 1
    return error <= (roughly or 1e-3) * size + 1e-5


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--force", action="store_true", help="for a change to a version that is not released yet"
    )
    force = parser.parse_args().force
    with tempfile.TemporaryDirectory() as folder:
        golden = Golden(Path(folder))
        for step in () if force else CHECKED:
            is_same = golden.recorded.get(step.name) == golden.made_with(step)
            if is_same and (changes := golden.changes(step)):
                sys.exit(f"Raise the version of {step.name}, which changes {', '.join(changes)}.")
        golden.write()


if __name__ == "__main__":
    main()
