"""What `egolake maintain` deletes, and what it must not."""

import json
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from deltalake import DeltaTable

from egolake.cli import main
from egolake.lake.retention import delete_superseded
from egolake.lake.store import Lake


def label(number):
    row = {"participant_id": "é 1%", "label_id": str(number), "kind": "activity", "value": "x"}
    times = dict.fromkeys(("started_at", "ended_at", "entered_at"), pd.Timestamp(0, tz="UTC"))
    return pd.DataFrame([row | times | {"source": "test"}])


def age(table, hours):
    """As if everything so far had happened that much earlier."""
    for path in Path(table.folder.path).rglob("*.*"):
        then = path.stat().st_mtime - hours * 3600
        if path.suffix == ".json":
            actions = [json.loads(line) for line in path.read_text().splitlines()]
            for body in (body for action in actions for body in action.values()):
                for name in body.keys() & {"timestamp", "deletionTimestamp", "modificationTime"}:
                    body[name] -= hours * 3_600_000
            path.write_text("\n".join(map(json.dumps, actions)))
        os.utime(path, (then, then))


def maintain(lake, hours):
    assert main(["maintain", "--keep-hours", str(hours), "--lake", str(lake.root)]) == 0


@pytest.mark.parametrize("days_ago", [10, 40])
def test_a_version_stays_for_as_many_hours_as_were_asked(tmp_path, days_ago):
    lake = Lake.create(tmp_path / "lake")
    table = lake.table("labels")
    lake.add("labels", label(1))
    version = table.version()
    maintain(lake, (days_ago + 1) * 24)
    age(table, 200 * 24)
    lake.remove("labels", "é 1%", "label_id", ["1"])
    age(table, days_ago * 24)
    DeltaTable(str(table.folder)).create_checkpoint()
    maintain(lake, (days_ago + 1) * 24)
    assert lake.read("labels", version=version).label_id.tolist() == ["1"]
    configuration = DeltaTable(str(table.folder)).metadata().configuration
    assert ("delta.logRetentionDuration" in configuration) == (days_ago > 30)
    assert delete_superseded(table, (days_ago - 1) * 24) == 1


def test_a_file_that_waits_for_its_commit_stays_and_an_abandoned_one_goes(lake):
    table = lake.table("faces")
    used = Path(table.files()[0].path)
    waiting = shutil.copy(used, used.with_name("waiting.parquet"))
    assert delete_superseded(table, 0) == 0
    os.utime(waiting, (time.time() - 7200,) * 2)
    os.utime(used, (0, 0))
    assert delete_superseded(table, 0) == 1
    assert used.exists()
    assert not waiting.exists()


def test_labels_entered_during_maintenance_are_all_there(tmp_path):
    lake = Lake.create(tmp_path / "lake")
    table = lake.table("labels")
    with ThreadPoolExecutor(1) as pool:
        entering = pool.submit(lambda: [lake.add("labels", label(n)) for n in range(20)])
        while not entering.done():
            table.compact()
            delete_superseded(table, 0)
    assert sum(entering.result()) == len(lake.read("labels")) == 20
