"""Whatever happened before, a run that finishes leaves what a rebuild would, and every entry is
on the pictures that it was made on.

EGOLAKE_HISTORIES=0-1000 chooses the seeds. Every third history mostly changes times.
"""

import os
import pickle
import random
import shutil
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from hashlib import sha256
from pathlib import Path

import pytest
from deltalake import write_deltalake
from study.staged import with_exif
from support.entries import enter_label
from support.lakes import FIRST, ODD_ID, assert_same, contents, stage_talk
from support.models import promote_variant
from support.nightly import in_process, quick_settings

from egolake.cli import main
from egolake.core.errors import EgolakeError
from egolake.demo.staging import write_participants
from egolake.lake.failures import plain_failures
from egolake.lake.receipts import ReceiptStore
from egolake.lake.store import Lake
from egolake.lake.tables import Table
from egolake.nightly.catalogue import STEPS
from egolake.nightly.run import run_nightly
from egolake.nightly.running.executor import run_task
from egolake.study.cameras.pictures import read_picture
from egolake.study.labels.anchors import whole_label_id
from egolake.study.labels.spans import label_at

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
    return [run_task(replace(job, step=step), task) for task in tasks]


class History:
    def __init__(self, photos, lake, seed):
        self.photos, self.lake, self.random = photos, lake, random.Random(seed)
        self.root, self.settings = Path(lake.root.path), quick_settings()
        self.backup = self.root.with_name("backup")
        self.is_damaged = self.was_damaged = False
        self.made_on = {}
        """By table and entry id, its pictures and the other pictures that were there."""
        self.ever_excluded, self.repeated = set(), set()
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

    def correct_clock(self):
        wearer = self._wearer()
        folder = self.random.choice(self._some_photos(wearer)).parent.relative_to(self.photos)
        scope = f"{wearer},{self.random.choice(['', folder])}"
        shown, true = (datetime(2025, 5, 14) + timedelta(seconds=s) for s in (0, self._seconds()))
        shift = self.random.choice([f"{self._seconds()},,", f",{shown},{true}"])
        header = "participant_id,folder,add_seconds,camera_time,true_time"
        self._write("clock_corrections.csv", header, f"{scope},{shift}")

    def change_zones(self):
        choices = {
            "timezone": ["UTC", "America/Chicago", "UTC+00:02"],
            "camera_timezone": ["", "Europe/Madrid"],
            "day_starts_at": ["", "09:02"],
        }
        chosen = {column: self.random.choice(values) for column, values in choices.items()}
        write_participants(self.photos, [{"participant_id": w, **chosen} for w in WEARERS])

    def travel(self):
        arrival = f"{self._wearer()},{FIRST} 05:02,{self.random.choice(['UTC-04:00', 'UTC+00:03'])}"
        self._write("timezones.csv", "participant_id,start,timezone", arrival)

    def write_manifest(self):
        times = self._new_times(wearer := self._wearer())
        rows = [f"{photo.relative_to(self.photos)},{at}" for photo, at in times.items()]
        self._write(f"{wearer}/manifest.csv", "path,taken_at", *rows)

    def rename_photos(self):
        card = self.photos / (wearer := self._wearer()) / f"card {self.random.getrandbits(32)}"
        for photo, at in self._new_times(wearer).items():
            card.mkdir(exist_ok=True)
            photo.rename(card / f"{at:%Y%m%d_%H%M%S}_{len(list(card.iterdir()))}.jpg")

    def rewrite_exif(self):
        for photo, at in self._new_times(self._wearer()).items():
            tags = {"Make": "Apple", "DateTimeOriginal": f"{at:%Y:%m:%d %H:%M:%S}"}
            photo.write_bytes(with_exif(photo.read_bytes(), **tags))

    def undo_time_changes(self):
        for name in ("manifest.csv", "clock_corrections.csv", "timezones.csv"):
            for file in self.photos.rglob(name):
                file.unlink()

    def _new_times(self, wearer):
        start = datetime(2025, 5, 14, 9) + timedelta(seconds=self._seconds())
        step = timedelta(seconds=self.random.choice([60, 60, -45]))
        return {photo: start + n * step for n, photo in enumerate(self._some_photos(wearer))}

    def _seconds(self):
        """Minus five hours and two minutes puts the 04:00 cut into the middle of a talk."""
        return self.random.choice([0, 90, -130, -302 * 60, 86_400, 86_420, -86_380])

    def _some_photos(self, wearer):
        photos = sorted((self.photos / wearer).rglob("*.jpg"))
        return photos[self.random.randrange(len(photos)) :][: self.random.randint(1, 8)]

    def _write(self, name, *lines):
        (self.photos / name).write_text("\n".join(lines), "utf-8")

    def change_settings(self):
        self.settings = quick_settings(**self.random.choice(SETTINGS))

    def promote(self):
        promote_variant(self.lake, self.random.choice(["detection", "category"]), self.random)

    def label(self):
        if len(photos := self._read("photos", wearer := self._wearer())):
            chosen = self._some_span(photos)
            try:
                with plain_failures(), self._entering(wearer, chosen):
                    enter_label(self.lake, wearer, chosen, *self.random.choice(LABELS))
            except EgolakeError:
                assert self.is_damaged

    def correct(self):
        ids = sorted(set(self._read("person_faces", wearer := self._wearer()).person_id))
        if ids and not self.lake.is_half_updated():
            chosen = self.random.sample(ids, min(len(ids), self.random.randint(1, 2)))
            with self._entering(wearer):
                self._command("correct", "merge" if len(chosen) > 1 else "not-a-person", *chosen)

    def exclude(self):
        if len(photos := self._read("photos", wearer := self._wearer())):
            self._command("exclude", wearer, self.random.choice(sorted(photos.path)))

    def exclude_span(self):
        files = self._read("files", wearer := self._wearer())
        if len(photos := files[files.status == "accepted"]):
            chosen = self._some_span(photos, most=3)
            start, end = (str(at) for at in chosen.taken_at.iloc[[0, -1]])
            with self._entering(wearer, chosen):
                self._command("exclude", wearer, "--start", start, "--end", end)

    def _some_span(self, photos, most=8):
        photos = photos.sort_values("taken_at")
        return photos[self.random.randrange(len(photos)) :][: self.random.randint(1, most)]

    @contextmanager
    def _entering(self, wearer, photos=None):
        """Records the pictures of the entry that is made meanwhile."""
        before, files = self._entries(), self._read("files", wearer)
        yield
        for table, entry in self._entries() - before:
            rows = self._read(table, wearer)
            named = rows[rows[ENTERED[table]] == entry] if photos is None else photos
            is_own = files.photo_id.isin(named.photo_id)
            is_apart = ~files.taken_at.between(*files.taken_at[is_own].agg(["min", "max"]))
            others = files[is_apart & (files.status == "accepted")] if is_own.any() else files[:0]
            self.made_on[table, entry] = (
                wearer,
                set(files.content_id[is_own]),
                set(others.content_id),
            )

    def note_repeated_pictures(self):
        """A picture that is there at two times is two photos, which the check cannot tell apart."""
        found = Counter(read_picture(p.read_bytes()).content_id for p in self.photos.rglob("*.jpg"))
        self.repeated |= {content_id for content_id, copies in found.items() if copies > 1}

    def check_entries(self):
        files = self.lake.read("files")
        files = files[~files.content_id.isin(self.repeated)]
        accepted = files[files.status == "accepted"]
        assert self.was_damaged or self.ever_excluded.isdisjoint(accepted.content_id)
        self.ever_excluded |= set(files.content_id[files.status == "excluded"])
        for (table, entry), (wearer, pictures, others) in self.made_on.items():
            rows = self.lake.read(table, wearer)
            rows = rows[rows[ENTERED[table]].map(whole_label_id) == entry]
            if rows.empty:
                assert self.was_damaged or wearer in self.lake.withdrawn()
                continue
            photos = accepted[accepted.participant_id == wearer]
            is_own = photos.content_id.isin(pictures)
            if table == "exclusions":
                assert not is_own.any()
            elif table == "corrections":
                assert self.was_damaged or photos.photo_id.isin(rows.photo_id).equals(is_own)
            else:
                is_covered = label_at(photos.taken_at.sort_values(), rows).notna()
                assert is_covered[is_own].all()
                # A span cannot leave out a photo of the same second.
                is_other = photos.content_id.isin(others)
                is_other &= ~photos.taken_at.isin(files.taken_at[files.content_id.isin(pictures)])
                assert self.was_damaged or not is_covered[is_other].any()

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
            patch.setattr(Table, "replace_files", fragile(Table.replace_files))
            patch.setattr(ReceiptStore, "save", fragile(ReceiptStore.save))
            self.run()

    def run(self):
        self._run(accept_losses=self.is_damaged)
        self.is_damaged = False
        self.check_entries()

    def _run(self, **options):
        run_nightly(self.photos, self.lake, self.settings, engine, allow_emptied=True, **options)

    def _damage(self, spoil, *arguments):
        before = self._entries()
        spoil(*arguments)
        self.is_damaged = self.was_damaged = True
        if lost := {table for table, _ in before - self._entries()}:
            with pytest.raises(EgolakeError) as raised:
                self._run()
            assert all(f"The table {table} has lost" in str(raised.value) for table in lost)

    def _entries(self):
        return {
            (table, whole_label_id(entry))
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
    *[History.late_card, History.delete_photos, History.move_card, History.correct_clock],
    *[History.change_settings, History.promote, History.crash_on_a_card_that_is_then_taken_back],
    *[History.maintain, History.back_up, History.erase],
]
TIME_CHANGES = [
    *[History.correct_clock, History.change_zones, History.travel, History.write_manifest],
    *[History.rename_photos, History.rewrite_exif, History.undo_time_changes],
]
ENTRIES = [History.label, History.correct, History.exclude, History.exclude_span]
LOSSES = [History.restore, History.lose_folder, History.lose_file, History.double_rows]


@pytest.fixture(scope="module")
def empty_lake(tmp_path_factory):
    return Lake.create(tmp_path_factory.mktemp("empty")).root.path


def rebuild(history, empty_lake, folder, engine):
    """A new lake from the same photos, models, entries and withdrawals."""
    lake = Lake.open(shutil.copytree(empty_lake, folder))
    shutil.copytree(history.root / "mlflow", folder / "mlflow")
    for wearer in history.lake.withdrawn():
        lake.record_withdrawal(wearer)
    for table in ENTERED:
        lake.add(table, history.lake.read(table))
    run_nightly(history.photos, lake, history.settings, engine)
    return lake


def with_losses(pick):
    changes = [*pick.choices(CHANGES, k=4), *pick.choices(LOSSES, k=2)]
    changes += [pick.choice(TIME_CHANGES), pick.choice(ENTRIES)]
    return [pick.choice(ENTRIES), *pick.sample(changes, len(changes))]


def with_changing_times(pick):
    changes = [*pick.choices(TIME_CHANGES, k=6), *pick.choices(CHANGES[:3], k=2), History.label]
    entries = [History.label, History.label, History.correct, History.exclude_span]
    return [*entries, *pick.sample(changes, len(changes))]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_history_keeps_its_entries_and_ends_equal_to_a_rebuild(
    small_study, lake, empty_lake, tmp_path, seed
):
    history = History(shutil.copytree(small_study[0], tmp_path / "photos"), lake, seed)
    pick = history.random
    for change in with_changing_times(pick) if seed % 3 == 2 else with_losses(pick):
        print(change.__name__)
        change(history)
        history.note_repeated_pictures()
        if pick.random() < 0.35:
            pick.choice([history.crash, history.run])()
    history.run()

    assert not lake.is_half_updated()
    # Only a rebuild that runs every step afresh can show one that is not deterministic.
    rebuilt = rebuild(history, empty_lake, tmp_path / "rebuilt", engine if seed % 4 else in_process)
    assert_same(contents(lake), contents(rebuilt))
    shutil.rmtree(tmp_path)
