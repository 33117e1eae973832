import re
import shutil
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake
from support.lakes import LATE, ODD_ID, assert_same, contents, read_only, stage_talk
from support.nightly import run_in_process

import egolake
from egolake.cli import main
from egolake.core.errors import EgolakeError
from egolake.demo.staging import write_participants
from egolake.lake import erasure
from egolake.lake.store import Lake
from egolake.training.registry.models import Registry
from egolake.training.registry.versions import Lineage

PLANTED = "zz-planted-7f3a"


def holding(lake, needles):
    """The files in which any needle stands, with Parquet files and checkpoints decoded."""
    found = set()
    for path in filter(Path.is_file, Path(lake.root.path).rglob("*")):
        content = str(path).encode() + path.read_bytes()
        if path.suffix == ".parquet":
            content += repr(pq.ParquetFile(path).read().to_pylist()).encode()
        if any(needle.encode() in content for needle in needles):
            found.add(path)
    return found


def label(value):
    time = pd.Timestamp("2025-05-14 09:00", tz="UTC")
    row = {"participant_id": ODD_ID, "label_id": value, "kind": "activity", "value": value}
    times = dict.fromkeys(("started_at", "ended_at", "entered_at"), time)
    return pd.DataFrame([row | times | {"source": PLANTED}])


def erase(lake, *arguments):
    return main(["erase", *arguments, "--lake", str(lake.root)])


def test_nothing_planted_survives_and_the_card_restores_nothing(study, capsys):
    photos, lake = study
    write_participants(
        photos,
        [{"participant_id": "007", "note": ""}, {"participant_id": ODD_ID, "note": PLANTED}],
    )
    stage_talk(photos / ODD_ID, PLANTED, LATE)
    for number in range(21):
        lake.add("labels", label(f"{PLANTED}-{number}"))
    run_in_process(photos, lake)
    assert list(Path(lake.uri("labels")).glob("_delta_log/*.checkpoint.parquet"))
    (lake.root / "scratch/training").mkdir(parents=True)
    (lake.root / "scratch/training/export.txt").write_text(PLANTED)
    lake.record_output("report", photos.parent / "report")
    theirs = lake.read("faces", ODD_ID)
    needles = [PLANTED, *theirs.photo_id, *theirs.face_id, repr(float(theirs.embedding[0][0]))]
    needles += list(lake.read("files", ODD_ID).content_id)
    assert len(holding(lake, needles)) > 30
    others = contents(lake, "007")
    sources = {path: path.read_bytes() for path in photos.rglob("*.jpg")}

    assert erase(lake, ODD_ID, "--yes") == 0
    receipt = capsys.readouterr().out
    for remains in (
        "Their id",
        "salted digest",
        "Models trained",
        str(photos / ODD_ID),
        "report written to",
    ):
        assert remains in receipt
    assert holding(lake, needles) == set()
    assert_same(contents(lake), others)
    assert {path: path.read_bytes() for path in sources} == sources

    stage_talk(photos, ODD_ID, LATE)
    assert "Withdrawn, so not read" in run_in_process(photos, lake).describe()
    assert_same(contents(lake), others)
    with pytest.raises(EgolakeError, match="has withdrawn"):
        lake.add("labels", label("again"))


@pytest.mark.parametrize("side", ["participants", "held_out"])
def test_the_receipt_names_a_model_that_was_trained_or_tested_on_them(lake, capsys, side):
    registry = Registry(str(lake.root))
    starter = registry.champion("detection")
    lineage = Lineage(**starter.model_dump(include=set(Lineage.model_fields)) | {side: ("007",)})
    with registry.run("on the study") as run:
        registry.register(registry.load(starter), lineage, run)
    assert erase(lake, "007", "--yes") == 0
    assert "tested on them: detection version 2." in capsys.readouterr().out


def test_a_typing_mistake_or_a_missing_yes_erases_nothing(lake):
    assert erase(lake, "7", "--yes") == erase(lake, "007") == 1
    assert lake.withdrawn() == set()
    assert len(lake.read("photos")) == 15


@pytest.mark.parametrize("folders_removed", [0, 5])
def test_the_next_command_finishes_an_interrupted_erasure(lake, monkeypatch, folders_removed):
    remove, removed = erasure.remove_folder, []

    def interrupt(folder):
        if len(removed) == folders_removed:
            raise KeyboardInterrupt
        removed.append(remove(folder))

    with monkeypatch.context() as patch:
        patch.setattr(erasure, "remove_folder", interrupt)
        assert erase(lake, "007", "--yes") == 130
    assert erasure.remaining_files(lake, "007")
    assert Lake.open(lake.root).participants() == [ODD_ID]
    assert not any(Path(lake.root.path).rglob("participant_id=007"))


@pytest.mark.parametrize("restored", [["tables/faces"], ["tables", "receipts"]])
def test_a_restore_brings_nobody_back(small_study, lake, restored, capsys):
    others = contents(lake, ODD_ID)
    assert erase(lake, "007", "--yes") == 0
    for folder in restored:
        shutil.rmtree(lake.root / folder)
        shutil.copytree(small_study[1].root / folder, lake.root / folder)
    assert len(lake.read("faces", "007"))
    with read_only(lake):
        assert egolake.open(lake.root).stored("faces").participant_id.unique() == [ODD_ID]
        assert main(["catalog", "--lake", str(lake.root)]) == 1
    assert "007, who has withdrawn" in capsys.readouterr().err
    assert main(["exclude", "--list", "--lake", str(lake.root)]) == 0
    assert erasure.remaining_files(lake, "007") == []
    assert_same(contents(lake), others)


def test_the_night_after_such_a_restore_finds_nothing_lost(study, tmp_path):
    photos, lake = study
    lake.add("labels", label("walking"))
    assert main(["exclude", ODD_ID, "2025", "--lake", str(lake.root)]) == 0
    others = contents(lake, "007")
    backup = shutil.copytree(lake.root / "tables", tmp_path / "backup")
    assert erase(lake, ODD_ID, "--yes") == 0
    shutil.rmtree(lake.root / "tables")
    backup.rename(lake.root / "tables")
    run_in_process(photos, lake)
    assert erasure.remaining_files(lake, ODD_ID) == []
    assert_same(contents(lake), others)


def test_a_lost_record_of_a_withdrawal_stops_every_command(lake):
    assert erase(lake, "007", "--yes") == 0
    shutil.rmtree(lake.root / "withdrawals")
    with pytest.raises(EgolakeError, match="lost the record"):
        Lake.open(lake.root)


def test_tables_that_are_not_ours_are_erased_or_named(lake, capsys):
    root = Path(lake.root.path)
    rows = pa.table({"participant_id": ["007", ODD_ID], "note": [PLANTED, "stays"]})
    no_statistics = {"delta.dataSkippingNumIndexedCols": "0"}
    own = {"tables/moods": ["participant_id"], "tables/mixed": None, "mine/deep": ["note"]}
    for name, partitions in own.items():
        for mode in ("error", "overwrite"):
            write_deltalake(
                root / name, rows, mode=mode, partition_by=partitions, configuration=no_statistics
            )
    write_deltalake(root / "tables/nameless", pa.table({"who": ["007"]}))
    shutil.copytree(root / "tables/faces", root / "tables.old/faces")
    (root / "dump.csv").write_text("007")
    assert erase(lake, "007", "--yes") == 0
    receipt = capsys.readouterr().out
    for name in own:
        assert pa.table(DeltaTable(root / name).scan())["participant_id"].to_pylist() == [ODD_ID]
    assert not any(root.rglob("participant_id=007"))
    named = re.findall(r"not checked: (.*)\.", receipt)
    assert {str(root / "tables/nameless"), str(root / "dump.csv")} < set(named)
    for path in holding(lake, [PLANTED]):
        assert any(map(path.is_relative_to, named))
