"""Executors that run as another Unix user than the driver, and disks without hard links."""

import errno
import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.lakes import LATE, stage_talk
from support.nightly import in_process, quick_settings

from egolake.cli import main
from egolake.core.errors import EgolakeError
from egolake.core.locations import locate
from egolake.lake.permissions import make_lake_folder
from egolake.lake.store import Lake
from egolake.nightly import run

DRIVER, EXECUTOR, GROUP = 60_001, 60_002, 60_003


@contextmanager
def as_user(user, umask=0o022):
    """Each user has a group of their own, and both are in GROUP."""
    before = os.geteuid(), os.getegid(), os.getgroups(), os.umask(umask)
    os.seteuid(0)
    os.setgroups([GROUP])
    os.setegid(user)
    os.seteuid(user)
    try:
        yield
    finally:
        os.seteuid(0)
        os.setgroups(before[2])
        os.setegid(before[1])
        os.seteuid(before[0])
        os.umask(before[3])


@pytest.fixture
def shared(small_study):
    """The driver's own lake, opened to the group as docs/cluster.md says."""
    if os.geteuid() != 0:
        pytest.skip("only root can act as two other users")
    with tempfile.TemporaryDirectory() as folder:  # pytest's own folders are closed to others.
        os.chmod(folder, 0o755)
        photos = shutil.copytree(small_study[0], Path(folder, "photos"))
        root = shutil.copytree(small_study[1].root.path, Path(folder, "lake"))
        for path in (root, *root.rglob("*")):
            os.chown(path, DRIVER, DRIVER)
        os.chown(root, DRIVER, GROUP)
        root.chmod(0o2770)
        yield photos, root


def test_the_driver_can_erase_what_another_users_executors_wrote(shared, monkeypatch):
    photos, root = shared
    stage_talk(photos, "007", LATE)
    stage_talk(photos, "new", LATE, "D")
    (photos / "participants.csv").open("a").write("new,UTC,narrative\n")

    def engine(*arguments):
        with as_user(EXECUTOR, umask=0o077):
            return in_process(*arguments)

    def as_root(function):
        def call(*arguments, **options):
            with as_user(0):
                return function(*arguments, **options)

        return call

    # The downloaded models are in root's cache.
    monkeypatch.setattr(run._Run, "_job", as_root(run._Run._job))
    with as_user(DRIVER):
        assert run.run_nightly(photos, root, quick_settings(), engine).photos == 10
        written = list(root.glob("tables/*/participant_id=new/*"))
        assert {path.stat().st_uid for path in written} == {DRIVER, EXECUTOR}
        assert main(["maintain", "--keep-hours", "0", "--lake", str(root)]) == 0
        assert main(["erase", "new", "007", "--yes", "--lake", str(root)]) == 0
    assert not [*root.rglob("participant_id=new"), *root.rglob("participant_id=007")]


def test_a_folder_that_an_executor_made_is_named_and_stops_no_other_command(shared, capsys):
    _, root = shared
    theirs = root / "tables/faces/participant_id=007"
    os.chown(theirs, EXECUTOR, EXECUTOR)
    with as_user(DRIVER):
        assert main(["erase", "007", "--yes", "--lake", str(root)]) == 1
        assert f"chmod a+w {root}/tables/*/participant_id=007" in capsys.readouterr().err
        assert Lake.open(root).read("faces", "007").empty
        assert main(["exclude", "--list", "--lake", str(root)]) == 0
        assert main(["status", "--lake", str(root)]) == 1
        assert "An erasure is not complete" in capsys.readouterr().out
    theirs.chmod(0o777)
    with as_user(DRIVER):
        Lake.open(root)
    assert not theirs.exists()


@pytest.mark.parametrize(("before", "after"), [(0o2770, 0o770), (0o2775, 0o700), (0o755, 0o700)])
def test_a_new_lake_is_private_unless_its_folder_was_given_to_one_group(tmp_path, before, after):
    tmp_path.chmod(before)
    make_lake_folder(locate(tmp_path))
    assert tmp_path.stat().st_mode & 0o777 == after


def test_a_disk_without_hard_links_is_refused_when_the_lake_is_made(tmp_path, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.EPERM, os.strerror(errno.EPERM))

    monkeypatch.setattr(os, "link", unsupported)
    with pytest.raises(EgolakeError, match="cannot make hard links"):
        Lake.create(tmp_path / "lake")
    assert not any((tmp_path / "lake").iterdir())
