"""Mistakes that stop a run before it changes anything."""

from collections.abc import Mapping

from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.lake.receipts import Receipts
from egolake.lake.store import Lake
from egolake.nightly.inputs import Inputs
from egolake.nightly.summary import some
from egolake.study.holds import check_holds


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


def check_still_held(
    lake: Lake, inputs: Inputs, receipts: Mapping[str, Receipts], allow_emptied: bool
) -> None:
    stored = lake.read("participants")
    held = [name for name, done in receipts.items() if "held" in done.statuses]
    dropped = {*stored.participant_id, *held} - inputs.study.keys() if allow_emptied else ()
    check_holds(inputs.study, stored, held, {*lake.withdrawn(), *dropped})
