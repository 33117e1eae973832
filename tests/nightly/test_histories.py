"""Whatever happened before, a run that finishes leaves what a rebuild would.

EGOLAKE_HISTORIES=0-1000 chooses the seeds.
"""

import os
import pickle
import random
import shutil
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from hashlib import sha256
from pathlib import Path

import pytest
from deltalake import write_deltalake
from support.entries import enter_label
from support.lakes import FIRST, ODD_ID, assert_same, contents, stage_talk
from support.models import promote_variant
from support.nightly import quick_settings

from egolake.cli import main
from egolake.core.errors import EgolakeError
from egolake.demo.staging import write_participants
from egolake.lake.failures import plain_failures
from egolake.lake.receipts import ReceiptStore
from egolake.lake.store import Lake
from egolake.lake.tables import Table
from egolake.nightly.catalogue import STEPS
from egolake.nightly.run import run_nightly
from egolake.nightly.running.executor import run_part

SEEDS = range(*map(int, os.environ.get("EGOLAKE_HISTORIES", "0-3").split("-")))
WEARERS = ["007", ODD_ID]
ENTERED = {"labels": "label_id", "corrections": "correction_id", "exclusions": "exclusion_id"}
DERIVED = [table for step in STEPS for table in step.writes]
SETTINGS = [
    {},
    {"summary": {"valid_day_hours": 0}},
    {"series": {"window_photos": 3}},
    {"vision": {"expressions": False}},
    {"ingest": {"study_start": FIRST + timedelta(1)}},
    {"runner": {"batch_photos": 1}},
]
LABELS = [("activity", "eating"), ("interacting", "no"), ("category", "formal"), ("cohesion", "2")]
OUTPUTS = {}


class CrashError(Exception):
    pass


def engine(job, tasks, advance):
    """Runs a step once for the same inputs, whichever history hands them over."""

    def remembered(work):
        rows = {table: frame.to_dict("list") for table, frame in work.tables.items()}
        given = (job.step.name, work.participant_id, work.day, work.settings, rows)
        key = sha256(pickle.dumps((given, work.model, work.model_version))).digest()
        if key not in OUTPUTS:
            if len(OUTPUTS) > 2000:
                OUTPUTS.clear()
            OUTPUTS[key] = job.step.run(work)
        return OUTPUTS[key]

    step = job.step if job.step.reads_folder else replace(job.step, run=remembered)
    return [run_part(replace(job, step=step), task) for task in tasks]


class History:
    def __init__(self, photos, lake, seed):
        self.photos, self.lake, self.random = photos, lake, random.Random(seed)
        self.root, self.settings = Path(lake.root.path), quick_settings()
        self.backup = self.root.with_name("backup")
        self.is_damaged = False
        self.back_up()

    def late_card(self):
        day = FIRST + timedelta(self.random.randint(-2, 2))
        stage_talk(self.photos, self._wearer(), day, self.random.choice(["A", "BC", ""]))

    def delete_photos(self):
        photos = sorted((self.photos / self._wearer()).rglob("*.jpg"))
        start = self.random.randrange(len(photos))
        for photo in photos[1:][start : start + self.random.randint(1, 6)]:
            photo.unlink()

    def move_card(self):
        wearer = self.photos / self._wearer()
        card = self.random.choice(sorted(wearer.iterdir()))
        (home := wearer / f"card {self.random.getrandbits(32)}").mkdir()
        card.rename(home / card.name)

    def correct_clocks(self):
        """Minus five hours and two minutes puts the 04:00 cut into the middle of a talk."""
        seconds = self.random.choice([0, 90, -302 * 60, 86_400])
        text = f"participant_id,add_seconds\n{self._wearer()},{seconds}\n"
        (self.photos / "clock_corrections.csv").write_text(text, "utf-8")
        zone = self.random.choice(["UTC", "UTC", "America/Chicago"])
        write_participants(self.photos, [{"participant_id": w, "timezone": zone} for w in WEARERS])

    def change_settings(self):
        self.settings = quick_settings(**self.random.choice(SETTINGS))

    def promote(self):
        promote_variant(self.lake, self.random.choice(["detection", "category"]), self.random)

    def label(self):
        if len(photos := self._read("photos", wearer := self._wearer())):
            day = photos[photos.day == self.random.choice(sorted(photos.day))]
            try:
                with plain_failures():
                    enter_label(self.lake, wearer, day, *self.random.choice(LABELS))
            except EgolakeError:
                assert self.is_damaged

    def correct(self):
        ids = sorted(set(self._read("person_faces", self._wearer()).person_id))
        if ids and not self.lake.is_half_updated():
            chosen = self.random.sample(ids, min(len(ids), self.random.randint(1, 2)))
            self._command("correct", "merge" if len(chosen) > 1 else "not-a-person", *chosen)

    def exclude(self):
        if len(photos := self._read("photos", wearer := self._wearer())):
            self._command("exclude", wearer, self.random.choice(sorted(photos.path)))

    def erase(self):
        if not self.lake.withdrawn():
            assert self._command("erase", self._wearer(), "--yes") == 0 or self.is_damaged

    def maintain(self):
        assert self._command("maintain", "--keep-hours", "0") == 0 or self.is_damaged

    def back_up(self):
        shutil.rmtree(self.backup, ignore_errors=True)
        for folder in ("tables", "receipts"):
            with suppress(FileNotFoundError):
                shutil.copytree(self.root / folder, self.backup / folder)

    def restore(self):
        def bring_back(folder):
            shutil.rmtree(self.root / folder, ignore_errors=True)
            with suppress(FileNotFoundError):
                shutil.copytree(self.backup / folder, self.root / folder)

        self._damage(bring_back, self.random.choice(["tables", "receipts", self._table()]))

    def lose_folder(self):
        folder = self.random.choice(["tables", "receipts", self._table(), self._table()])
        self._damage(shutil.rmtree, self.root / folder, True)

    def lose_file(self):
        stored = (self.root / self._table()).glob("*=*/*.parquet")
        if files := sorted(stored, key=lambda file: (file.parent, file.stat().st_mtime_ns)):
            spoil = self.random.choice([Path.unlink, lambda file: file.write_bytes(b"PAR1")])
            self._damage(spoil, self.random.choice(files))

    def double_rows(self):
        table = self.random.choice(DERIVED)
        if len(rows := self._read(table, self._wearer()).head(2)):
            doubled = self.lake.table(table).contract.conform(rows)
            self._damage(lambda: write_deltalake(self.lake.uri(table), doubled, mode="append"))

    def crash_on_a_card_that_is_then_taken_back(self):
        """The old fingerprints are right again, yet some tables hold the card's rows."""
        added = stage_talk(self.photos, self._wearer(), FIRST + timedelta(9), "D")
        self.crash()
        for photo in added:
            photo.unlink()

    def crash(self):
        """A run that dies just before or just after one of its writes."""
        countdown = self.random.randint(0, 50)

        def tick():
            nonlocal countdown
            if (countdown := countdown - 1) < 0:
                raise CrashError

        def fragile(write):
            return lambda *arguments: (tick(), write(*arguments), tick())

        with pytest.MonkeyPatch.context() as patch, suppress(CrashError):
            patch.setattr(Table, "swap", fragile(Table.swap))
            patch.setattr(ReceiptStore, "save", fragile(ReceiptStore.save))
            self.run()

    def run(self):
        self._run(accept_losses=self.is_damaged)
        self.is_damaged = False

    def _run(self, **options):
        run_nightly(self.photos, self.lake, self.settings, engine, allow_emptied=True, **options)

    def _damage(self, spoil, *arguments):
        before = self._entries()
        spoil(*arguments)
        self.is_damaged = True
        if lost := {table for table, _ in before - self._entries()}:
            with pytest.raises(EgolakeError) as raised:
                self._run()
            assert all(f"The table {table} has lost" in str(raised.value) for table in lost)

    def _entries(self):
        return {
            (table, entry)
            for table, column in ENTERED.items()
            for wearer in set(WEARERS) - self.lake.withdrawn()
            for entry in self._read(table, wearer)[column]
        }

    def _read(self, table, wearer):
        if wearer not in self.lake.withdrawn():
            try:
                return self.lake.read(table, wearer)
            except Exception:
                assert self.is_damaged
        return self.lake.table(table).contract.arrow.empty_table().to_pandas()

    def _command(self, *arguments):
        return main([*arguments, "--lake", str(self.root)])

    def _table(self):
        much_read = ["files", "photos", "faces", "people", "participants", "runs"]
        return "tables/" + self.random.choice(self.random.choice([DERIVED, much_read, [*ENTERED]]))

    def _wearer(self):
        return self.random.choice(WEARERS)


CHANGES = [
    *[History.late_card, History.delete_photos, History.move_card, History.correct_clocks],
    *[History.change_settings, History.promote, History.crash_on_a_card_that_is_then_taken_back],
    *[History.maintain, History.back_up, History.erase],
]
ENTRIES = [History.label, History.correct, History.exclude]
LOSSES = [History.restore, History.lose_folder, History.lose_file, History.double_rows]


@pytest.fixture(scope="module")
def empty_lake(tmp_path_factory):
    return Lake.create(tmp_path_factory.mktemp("empty")).root.path


def rebuild(history, empty_lake, folder):
    """A new lake from the same photos, models, entries and withdrawals."""
    lake = Lake.open(shutil.copytree(empty_lake, folder))
    shutil.copytree(history.root / "mlflow", folder / "mlflow")
    for wearer in history.lake.withdrawn():
        lake.note_withdrawal(wearer)
    for table in ENTERED:
        lake.add(table, history.lake.read(table))
    run_nightly(history.photos, lake, history.settings, engine)
    return lake


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_history_ends_equal_to_a_rebuild(small_study, lake, empty_lake, tmp_path, seed):
    history = History(shutil.copytree(small_study[0], tmp_path / "photos"), lake, seed)
    pick = history.random
    changes = [*pick.choices(CHANGES, k=4), *pick.choices(LOSSES, k=2), *pick.choices(ENTRIES, k=1)]
    pick.shuffle(changes)
    for change in [pick.choice(ENTRIES), *changes]:
        print(change.__name__)
        change(history)
        if pick.random() < 0.35:
            pick.choice([history.crash, history.run])()
    history.run()

    assert not lake.is_half_updated()
    assert_same(contents(lake), contents(rebuild(history, empty_lake, tmp_path / "rebuilt")))
    shutil.rmtree(tmp_path)
