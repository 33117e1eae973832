"""Mistakes that stop a run before it changes anything."""

from collections.abc import Mapping

from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.lake.receipts import Receipts
from egolake.nightly.inputs import Inputs
from egolake.nightly.summary import some
from egolake.study.folder import StudyFolder


def check_apart(photos: UPath, lake: UPath) -> None:
    if f"{lake}/".startswith(f"{photos}/"):
        raise EgolakeError("The lake cannot be inside the photo folder, which is only ever read.")


def check_nothing_vanished(
    inputs: Inputs, receipts: Mapping[str, Receipts], allow_emptied: bool
) -> None:
    """An unmounted disk looks just like deleted photos, and would cost weeks of results."""
    present = {name for name, listing in inputs.listings.items() if not listing.is_empty}
    had_photos = {name for name, done in receipts.items() if done.days}
    if (emptied := sorted(had_photos - present)) and not allow_emptied:
        raise EgolakeError(
            f"The photos of {some(emptied)} are gone from {inputs.photos_root}, so nothing was "
            "changed; mount them again, or pass --allow-emptied to drop their results."
        )
    if not (present or receipts or inputs.skipped):
        raise EgolakeError(f"There are no photos in {inputs.photos_root}.")
    held = sorted(name for name, done in receipts.items() if "held" in done.statuses)
    if held and not inputs.settings.ingest.hold and not _has_participants_file(inputs):
        raise EgolakeError(
            f"The photos of {some(held)} are on hold and there is no participants.csv to release "
            "them, so nothing was changed; put it back."
        )


def _has_participants_file(inputs: Inputs) -> bool:
    return StudyFolder(inputs.photos_root).sheet("participants") is not None
