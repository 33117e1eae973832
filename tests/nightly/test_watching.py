"""What a night tells those who watch it, and how they do part of it again."""

import json
import re

import pandas as pd
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable
from support.lakes import LATE, ODD_ID, SECOND, stage_talk, versions
from support.nightly import in_process, quick_settings, run_in_process

from egolake.cli import main
from egolake.core.errors import EgolakeError
from egolake.lake.state import update_state
from egolake.nightly import run as nightly


@pytest.fixture
def egolake(capsys, monkeypatch):
    """Gives a command's exit status, its JSON and its log."""
    defaults = (in_process, *nightly.run_nightly.__defaults__[1:])
    monkeypatch.setattr(nightly.run_nightly, "__defaults__", defaults)

    def command(lake, *arguments):
        capsys.readouterr()
        code = main([*map(str, arguments), "--lake", str(lake.root), "--format", "json"])
        printed = capsys.readouterr()
        return code, json.loads(printed.out), printed.err

    return command


def test_a_night_can_be_followed_and_traced(study, egolake):
    photos, lake = study
    assert egolake(lake, "status")[0] == 0
    stage_talk(photos, "007", LATE)
    code, status, _ = egolake(lake, "status")
    assert (code, status["waiting"]["ingest"]) == (1, 1)

    code, night, log = egolake(lake, "run", photos)
    assert (code, night["outcome"], night["photos"]) == (0, "succeeded", 5)
    assert re.search(r"^\d{4}-\S+ signals: starting on 1 unit, 5 photos$", log, re.MULTILINE)
    row = lake.read("runs").set_index("run_id").loc[night["run_id"]]
    assert row.table_versions == {table: str(number) for table, number in versions(lake).items()}
    assert json.loads(row.settings)["context"]["enabled"] is False
    for table in ("files", "faces", "interactions", "runs"):
        [commit] = DeltaTable(lake.uri(table)).history(1)
        assert commit["userMetadata"] == night["run_id"]

    code, status, _ = egolake(lake, "status")
    assert (code, status["ok"], status["last_run"]["photos"]) == (0, True, 5)
    assert status["last_run"]["step_units"] == night["step_units"]
    assert (status["participants"], status["latest_day"]) == (2, "2025-05-15")
    assert egolake(lake, "status", "--max-age-hours", 0)[0] == 1


def test_a_failed_or_killed_night_has_its_reason_until_an_erasure(study, egolake):
    photos, lake = study
    (photos / "007").rename(photos.parent / "unmounted")
    code, night, _ = egolake(lake, "run", photos)
    assert (code, night["outcome"]) == (1, "failed")
    code, status, _ = egolake(lake, "status")
    assert (code, status["last_run"]["reason"]) == (1, night["reason"])
    assert "photos of 007 are gone" in night["reason"]

    assert main(["erase", "007", "--yes", "--lake", str(lake.root)]) == 0
    stored = (lake.root / "tables" / "runs").glob("*.parquet")
    assert not any("007 are" in str(pq.read_table(file.path).to_pylist()) for file in stored)

    ended = {"run_id": night["run_id"], "started_at": "2030-01-01T01:30:00+00:00"}
    update_state(lake.root, running=ended)  # As in a backup of lake.json made during that run.
    assert egolake(lake, "status")[1]["last_run"]["outcome"] == "failed"
    marker = {"run_id": "gone", "started_at": "2030-01-01T01:30:00+00:00"}
    update_state(lake.root, running=marker)
    assert egolake(lake, "status")[1]["last_run"]["outcome"] == "killed"
    with lake.lock():
        assert egolake(lake, "status")[1]["running_since"].startswith("2030")


def test_redo_and_participant(study, egolake, opened):
    photos, lake = study
    stage_talk(photos, "007", LATE)
    code, night, _ = egolake(lake, "run", photos, "--redo", "signals", "--participant", ODD_ID)
    assert (code, night["step_units"], len(opened)) == (0, {"signals": 1}, 5)
    assert not lake.is_half_updated()
    for option, mistake in (("--redo", "no step signal;"), ("--participant", "no participant")):
        assert mistake in egolake(lake, "run", photos, option, "signal")[1]["reason"]

    stricter = quick_settings(summary={"valid_day_hours": 0})
    summary = run_in_process(photos, lake, stricter, participants=[ODD_ID])
    assert "half-updated until a run finishes 007" in summary.describe()
    assert lake.is_half_updated()
    blind = quick_settings(vision={"expressions": False})
    with pytest.raises(EgolakeError, match="must cover everyone"):
        run_in_process(photos, lake, blind, participants=[ODD_ID])


def test_a_run_ends_with_what_it_found(study):
    photos, lake = study
    stage_talk(photos, "007", LATE, "AB")
    last_line = run_in_process(photos, lake).describe().splitlines()[-1]
    [minutes] = lake.read("interactions", "007", day=LATE).minutes
    assert last_line == (
        f"Found in 1 day (0 valid): {minutes / 60:.1f} observed hours, 1 interaction lasting "
        f"{minutes:.0f} minutes in all, and 2 people met."
    )


def test_a_correction_that_has_no_effect_is_named(small_study, lake):
    rows = lake.read("person_faces", "007", day=SECOND)
    points = rows.assign(point_x=rows.x + rows.width // 2, point_y=rows.y + rows.height // 2)
    merge = {
        "correction_id": "c1",
        "kind": "merge",
        "side": 0,
        "entered_at": pd.Timestamp(0, tz="UTC"),
    }
    lake.add(
        "corrections", points[["participant_id", "photo_id", "point_x", "point_y"]].assign(**merge)
    )
    notes = run_in_process(small_study[0], lake).describe()
    assert "has no effect: they are seen together in a photo. `egolake correct undo c1`" in notes
