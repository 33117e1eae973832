"""Mistakes that stop a run before it changes anything."""

from collections.abc import Mapping

from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.lake.receipts import Receipts
from egolake.lake.store import Lake
from egolake.nightly.planning.inputs import Inputs
from egolake.nightly.planning.plan import Plan
from egolake.nightly.summary import some
from egolake.study.holds import check_holds


def check_lake_outside_photos(photos: UPath, lake: UPath) -> None:
    if f"{lake}/".startswith(f"{photos}/"):
        raise EgolakeError("The lake cannot be inside the photo folder, which is only ever read.")


def check_chosen(lake: Lake, plan: Plan) -> None:
    """Checks the values of --redo and --participant."""
    inputs, names = plan.inputs, [step.name for step in plan.steps]
    if unknown := sorted(set(plan.redo) - set(names)):
        raise EgolakeError(f"There is no step {unknown[0]}; the steps are {', '.join(names)}.")
    if unknown := sorted(inputs.only - inputs.study.keys() - plan.receipts.keys()):
        raise EgolakeError(
            f"The study has no participant {unknown[0]}; it has {some(sorted(inputs.study))}."
        )
    if (
        inputs.only
        and lake.exists()
        and lake.extractors() not in ({}, inputs.settings.extractors())
    ):
        raise EgolakeError(
            "These settings choose other models than the lake's photos were measured with, "
            "so the run must cover everyone; leave out --participant."
        )


def skip_missing_folders(
    inputs: Inputs, receipts: Mapping[str, Receipts], allow_emptied: bool
) -> None:
    """Keeps the results of an empty or missing folder, since its disk may only be unmounted."""
    present = {name for name, listing in inputs.listings.items() if not listing.is_empty}
    had_photos = {name for name, done in receipts.items() if done.days and inputs.is_in_run(name)}
    for name in set() if allow_emptied else had_photos - present:
        inputs.left_out[name] = (
            f"the photos of {name} are gone from {inputs.photos_root}, so their results were "
            "kept; mount them again, or pass --allow-emptied to drop the results"
        )
    if not (present or receipts or inputs.skipped or inputs.left_out or inputs.only):
        raise EgolakeError(f"There are no photos in {inputs.photos_root}.")


def check_still_held(
    lake: Lake, inputs: Inputs, receipts: Mapping[str, Receipts], allow_emptied: bool
) -> None:
    stored = lake.read("participants")
    held = [name for name, done in receipts.items() if "held" in done.statuses]
    dropped = {*stored.participant_id, *held} - inputs.study.keys() if allow_emptied else ()
    check_holds(inputs.study, stored, held, {*lake.withdrawn(), *dropped})
