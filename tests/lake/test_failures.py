"""Storage that is full, read-only or failing, and what killed commands leave in it."""

import re
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from fsspec.implementations.local import LocalFileSystem
from support.lakes import read_only
from support.processes import environment

from egolake.cli import main
from egolake.lake.failures import DiskFull
from egolake.lake.lock import Busy
from egolake.lake.store import Lake

SPAN = ("007", "--start", "2025-05-14", "--end", "2025-05-14")
KILLED = """
import os, sys
from pathlib import Path
from egolake.lake.temporary_files import temporary_copy_folder
from egolake.lake.store import Lake
lake = Lake.open(sys.argv[1])
with (
    lake.lock(),
    lake.working_folder("training") as work,
    lake.draft(Path(sys.argv[2])) as draft,
    temporary_copy_folder() as copy,
):
    for folder in (work, draft, copy):
        (folder / "rows.txt").write_text("personal")
    print(os.environ["AWS_DEFAULT_REGION"], flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def refusal(lake, capsys):
    def refused(*arguments):
        assert main([*map(str, arguments), "--lake", str(lake.root)]) == 1
        [sentence] = capsys.readouterr().err.splitlines()
        return sentence

    return refused


def test_a_read_only_lake_is_read_and_never_written(small_study, lake, refusal, tmp_path):
    with read_only(lake):
        for command in (["run", small_study[0]], ["maintain"], ["erase", "007", "--yes"]):
            assert "read-only" in refusal(*command)
        assert "read-only" in refusal("exclude", *SPAN)
        with Lake.open(lake.root).consistent_read(), lake.draft(tmp_path / "release") as draft:
            assert len(lake.read("photos")) == 15
            draft.replace(tmp_path / "release")
        lake.record_output("export", tmp_path / "release")


def test_a_reader_who_cannot_lock_notices_a_change(lake):
    reading = lake.consistent_read()
    with read_only(lake):
        reading.__enter__()
    lake.replace("interactions", ["007"], lake.read("interactions", "007").head(1))
    with pytest.raises(Busy):
        reading.__exit__(None, None, None)


def test_a_full_disk_is_named_and_maintenance_makes_room(small_study, lake, refusal, monkeypatch):
    [superseded] = [file.path for file in lake.table("people").files() if "=007" in file.path]
    lake.replace("people", ["007"], lake.read("people", "007"))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    for command in (["run", small_study[0]], ["exclude", *SPAN], ["maintain", "--keep-hours", 0]):
        assert "is full" in refusal(*command)
    assert not Path(superseded).exists()


def test_a_disk_that_fills_during_a_write_is_one_sentence(lake, capfd):
    rows, limits = lake.read("faces", "007"), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, limits[1]))
    try:
        with pytest.raises(DiskFull):
            lake.replace("faces", ["007"], rows)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert capfd.readouterr().err == ""
    assert len(lake.read("faces", "007")) == len(rows)


@pytest.mark.parametrize("name", ["lake.json", "inputs.json"])
def test_settings_never_fall_back_to_the_defaults(small_study, lake, refusal, monkeypatch, name):
    def unavailable(self, path, *rest, real=LocalFileSystem.cat_file):
        if path.endswith(name):
            raise OSError(16, "Service Unavailable")
        return real(self, path, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(LocalFileSystem, "cat_file", unavailable)
        assert "Service Unavailable" in refusal("run", small_study[0])
    (lake.root / name).write_text("")
    assert f"{name} is damaged" in refusal("run", small_study[0])
    (lake.root / name).unlink()
    assert "is lost; restore it" in refusal("run", small_study[0])


def test_any_command_clears_what_a_killed_one_left_and_nothing_in_use(lake, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", None)
    command = [sys.executable, "-c", KILLED, lake.root.path, tmp_path / "release"]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(command, env=environment(AWS_REGION="eu-west-2"), **pipes) as process:
        assert process.stdout.readline().strip() == b"eu-west-2"
        Lake.open(lake.root)
        assert len(list(tmp_path.rglob("rows.txt"))) == 3
        process.kill()
    Lake.open(lake.root)
    assert list(tmp_path.rglob("rows.txt")) == []
    assert [path.name for path in tmp_path.iterdir()] == ["lake"]


def test_the_record_of_a_draft_can_delete_nothing_but_a_draft(lake, tmp_path):
    (kept := tmp_path / "thesis").mkdir()
    with lake.draft(tmp_path / "release") as draft:
        [record] = Path(lake.root.path).rglob("draft.json")
        edited = re.sub(rf"{draft.name}|release(?=\")", kept.name, record.read_text())
    record.parent.mkdir(parents=True)
    record.write_text(edited)
    Lake.open(lake.root)
    assert not record.exists()
    assert kept.exists()


def test_the_leases_of_a_lake_from_object_storage_do_not_block_a_disk(lake):
    (lake.root / "lock").unlink()
    (lake.root / "lock").mkdir()
    (lake.root / "lock" / "0000000001").write_text("0")
    with lake.lock(), pytest.raises(Busy), lake.lock():
        pass
