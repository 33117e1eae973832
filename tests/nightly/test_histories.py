"""Whatever happened before, a run that finishes leaves what a rebuild would."""

import random
import shutil
from contextlib import suppress
from datetime import timedelta

import pytest
from support.lakes import FIRST, ODD_ID, assert_same, contents, stage_talk
from support.models import promote_variant
from support.nightly import quick_settings, run_in_process

from egolake.cli import main
from egolake.lake.receipts import ReceiptBook
from egolake.lake.store import Lake
from egolake.lake.tables import Table

SETTINGS = [
    {},
    {"summary": {"min_sightings": 5}},
    {"series": {"window_photos": 3}},
    {"vision": {"expressions": False}},
    {"ingest": {"study_start": FIRST + timedelta(1)}},
    {"runner": {"batch_photos": 1}},
]


class CrashError(Exception):
    pass


class History:
    def __init__(self, photos, lake, seed):
        self.photos, self.lake, self.random = photos, lake, random.Random(seed)
        self.settings = quick_settings()

    def late_card(self):
        day = FIRST + timedelta(self.random.randint(-2, 2))
        stage_talk(self.photos, self._wearer(), day, self.random.choice(["A", "BC", ""]))

    def delete_photos(self):
        photos = sorted((self.photos / self._wearer()).rglob("*.jpg"))
        start = self.random.randrange(len(photos))
        for photo in photos[1:][start : start + self.random.randint(1, 6)]:
            photo.unlink()

    def change_settings(self):
        self.settings = quick_settings(**self.random.choice(SETTINGS))

    def promote(self):
        promote_variant(self.lake, self.random.choice(["detection", "category"]), self.random)

    def maintain(self):
        assert main(["maintain", "--keep-hours", "0", "--lake", str(self.lake.root)]) == 0

    def crash(self):
        """A run that dies just before or just after one of its writes."""
        countdown = self.random.randint(0, 40)

        def tick():
            nonlocal countdown
            if (countdown := countdown - 1) < 0:
                raise CrashError

        def fragile(write):
            return lambda *arguments: (tick(), write(*arguments), tick())

        with pytest.MonkeyPatch.context() as patch, suppress(CrashError):
            patch.setattr(Table, "swap", fragile(Table.swap))
            patch.setattr(ReceiptBook, "save", fragile(ReceiptBook.save))
            self.run()

    def crash_on_a_card_that_is_then_taken_back(self):
        """The old fingerprints are right again, yet some tables hold the card's rows."""
        added = stage_talk(self.photos, self._wearer(), FIRST + timedelta(9), "D")
        self.crash()
        for photo in added:
            photo.unlink()

    def run(self):
        run_in_process(self.photos, self.lake, self.settings)

    def _wearer(self):
        return self.random.choice(["007", ODD_ID])


@pytest.mark.parametrize("seed", range(4))
def test_a_random_history_ends_equal_to_a_rebuild(study, tmp_path, seed):
    history = History(*study, seed)
    changes = [history.late_card, history.delete_photos, history.change_settings] * 2
    changes += [history.promote, history.maintain, history.crash_on_a_card_that_is_then_taken_back]
    history.random.shuffle(changes)
    for change in changes:
        change()
        history.random.choice([history.crash, history.crash, history.run])()
    history.crash_on_a_card_that_is_then_taken_back()
    history.run()

    shutil.copytree(history.lake.root.path + "/mlflow", tmp_path / "rebuilt" / "mlflow")
    run_in_process(history.photos, tmp_path / "rebuilt", history.settings)
    assert_same(contents(history.lake), contents(Lake.open(tmp_path / "rebuilt")))
    assert not history.lake.is_half_updated()
