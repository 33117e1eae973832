"""The top of the photo folder: participants' folders, and the study's own files."""

import logging
import re
from collections.abc import Collection, Mapping, Sequence

from upath import UPath

from egolake.core.dates import DateOrder
from egolake.core.errors import EgolakeError
from egolake.core.spreadsheets import SUFFIXES, Sheet, choose_table, read_sheet
from egolake.study.cameras.listing import list_folder
from egolake.study.cameras.roles import MANIFEST_NAMES, is_picture_or_video

# The first two levels of each camera's card.
_CARD = re.compile(
    r"dcim/.*|data/(\d{4}_\d\d_\d\d|h\d\d|image_table\.txt|sensor\.csv)"
    r"|h\d\d/m\d{4}|\d{4}_\d\d_\d\d/\d\d",
    re.I,
)
_CARD_FOLDER = re.compile(r"dcim|data|h\d\d|\d{4}_\d\d_\d\d|20\d\d", re.I)
_SPREADSHEETS = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".numbers")
_ANOTHER_VERSION = re.compile(r"copy|conflict|new|final|updated|\d")

log = logging.getLogger(__name__)


class StudyFolder:
    """The names at the top of the photo folder."""

    def __init__(self, photos_root: str, date_order: DateOrder | None) -> None:
        self.root, self._date_order = photos_root, date_order
        self.folders, self.files = list_folder(photos_root)

    def sheet(
        self,
        stem: str,
        required: Sequence[str],
        optional: Sequence[str],
        aliases: Mapping[str, str],
    ) -> Sheet | None:
        """Reads one of the study's tables, each of which also requires a `participant_id`."""
        found = [name for name in self.files if name.lower() in (stem + s for s in SUFFIXES)]
        chosen = choose_table(self.root, found) if found else None
        for name in self.files:
            # Going on without it could analyse photos that it holds or excludes.
            if name not in found and _is_misnamed(name, stem, original=chosen):
                fix = f"save it as {stem}.csv or {stem}.xlsx, or move it away"
                if found:
                    fix = f"put its rows in {chosen} and move it away"
                raise EgolakeError(f"{self.root}/{name} is not read; {fix}.")
        if not chosen:
            return None
        path, required = UPath(self.root) / chosen, ["participant_id", *required]
        return read_sheet(path, required, optional, aliases, self._date_order, self.folders)

    def check(self, listed: Collection[str]) -> None:
        """Refuses a folder that does not hold participants' folders.

        A folder that is `listed` in participants.csv is a participant's, even if named like a card.
        """
        loose = [name for name in self.files if is_picture_or_video(name)]
        cards = [name for name in self.folders if name not in listed and self._is_card(name)]
        if cards or (loose and not self.folders):
            raise EgolakeError(
                f"{self.root} looks like a camera's card ({(cards or loose)[0]}); put each card in "
                "a folder named after its participant, and give the folder that holds those."
            )
        if not self.folders:
            raise EgolakeError(
                f"{self.root} is empty: it needs one folder of photos per participant; "
                "is it mounted?"
            )
        if manifests := [name for name in self.files if name.lower() in MANIFEST_NAMES]:
            raise EgolakeError(
                f"{self.root}/{manifests[0]} is not read there; put a manifest in the folder "
                "of each participant who needs one."
            )
        for name in self.folders:
            if re.search("[\udc80-\udcff]", name):
                raise EgolakeError(f"The folder name {name!a} is not UTF-8; rename it.")
        if loose:
            log.warning(
                f"{len(loose)} photos or videos, such as {loose[0]}, are in no participant's "
                "folder and are left out."
            )

    def _is_card(self, name: str) -> bool:
        if not _CARD_FOLDER.fullmatch(name):
            return False
        folders, files = list_folder(self.root, name)
        if name.isdigit():
            months = [month for month in folders if re.fullmatch(r"0\d|1[0-2]", month)]
            days = list_folder(self.root, f"{name}/{months[0]}")[0] if months else []
            return any(re.fullmatch(r"[0-3]\d", day) for day in days)
        return any(_CARD.fullmatch(f"{name}/{inner}") for inner in folders + files)


def _is_misnamed(name: str, stem: str, original: str | None) -> bool:
    """Whether a file is one of the study's tables under another name, such as `exclusions (1).csv`.

    Beside the `original`, only a file of its own format counts as another version of it.
    """
    name = name.lower()
    letters, wanted = (re.sub("[^a-z]", "", each) for each in (name.partition(".")[0], stem))
    is_like = wanted in letters or letters == wanted.removesuffix("s")
    suffixes = (".csv", UPath(original).suffix.lower()) if original else _SPREADSHEETS
    if stem == "exclusions" and re.search("exclu[ds]", name):
        return name.endswith(suffixes)
    if original:
        return is_like and name.endswith(suffixes) and bool(_ANOTHER_VERSION.search(name))
    return name.startswith(f"{stem}.") or (is_like and name.endswith(suffixes))
