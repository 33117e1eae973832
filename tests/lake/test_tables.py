from dataclasses import replace
from datetime import date
from pathlib import Path

import pandas as pd
import pytest
from deltalake import DeltaTable
from support.lakes import LATE, ODD_ID, assert_same, contents, stage_talk
from support.nightly import run_in_process

from egolake.cli import main
from egolake.lake.contracts import contracts
from egolake.lake.store import Lake

IDS = ["007", "7", ODD_ID, "a\\b [x]*", 'p%20q=1:+#?"', "NULL", "x') OR ('1' = '1"]
DAYS = [date(2025, 1, 1), date(2025, 1, 2)]


def events(units, n_photos):
    time = pd.Timestamp("2025-01-01", tz="UTC")
    rows = pd.DataFrame(units, columns=["participant_id", "day"])
    return rows.assign(
        event_id=rows.day.astype(str), started_at=time, ended_at=time, n_photos=n_photos
    )


@pytest.mark.parametrize("table", contracts())
def test_every_table_is_plain_delta_with_no_personal_statistics(small_study, table):
    delta = DeltaTable(small_study[1].uri(table))
    assert delta.protocol().min_reader_version == 1
    assert "participant_id" in contracts()[table].columns
    statistics = delta.get_add_actions(flatten=True).column_names
    assert {name for name in statistics if name.startswith(("min.", "max."))} <= {
        "min.day",
        "max.day",
    }


@pytest.mark.spark
def test_a_replacement_touches_exactly_its_participants_whatever_their_names(tmp_path, spark):
    lake = Lake.create(tmp_path / "a lake é")
    everything = [(name, day) for name in IDS for day in DAYS]
    lake.replace("events", IDS, events(everything, 1))
    stale = [name for name in IDS if name != "7"]
    new = [(name, DAYS[number % 2]) for number, name in enumerate(stale[1:])]
    lake.replace("events", stale, events(new, 2))
    expected = sorted([*((*unit, 2) for unit in new), *(("7", day, 1) for day in DAYS)])
    columns = ["participant_id", "day", "n_photos"]
    assert sorted(lake.read("events", columns=columns).itertuples(index=False)) == expected
    by_spark = spark.read.format("delta").load(lake.uri("events")).select(columns).collect()
    assert sorted(map(tuple, by_spark)) == expected


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda rows: rows.assign(colour=1), "no column"),
        (lambda rows: rows.assign(n_photos=None), "must not be NULL"),
        (lambda rows: pd.concat([rows, rows]), "share a key"),
    ],
)
def test_rows_that_break_their_contract_are_not_written(spoil, cause):
    with pytest.raises(ValueError, match=cause):
        contracts()["events"].conform(spoil(events([("007", DAYS[0])], 1)))


def test_a_file_outside_its_participants_folder_is_not_lost(lake):
    """Spark writes such files when `delta.randomizeFilePrefixes` is on."""
    table = lake.table("participants")
    [file] = table.intact_files("007")
    (table.folder / "x7").mkdir()
    moved = replace(file, path=str(Path(file.path).rename(table.folder / "x7/part.parquet")))
    assert table.lost([file]) == {file}
    table.replace_files([file], [moved])
    assert table.intact_files("007") == [moved]


def test_maintenance_merges_and_deletes_files_and_changes_no_row(study):
    photos, lake = study
    stage_talk(photos, "007", LATE)
    run_in_process(photos, lake)
    before = contents(lake)
    assert main(["maintain", "--lake", str(lake.root)]) == 0
    assert len(lake.table("faces").files()) == 2
    assert len(list(Path(lake.uri("faces")).glob("*=*/*.parquet"))) > 2
    assert main(["maintain", "--keep-hours", "0", "--lake", str(lake.root)]) == 0
    assert len(list(Path(lake.uri("faces")).glob("*=*/*.parquet"))) == 2
    assert_same(contents(lake), before)
    assert not run_in_process(photos, lake).step_units
