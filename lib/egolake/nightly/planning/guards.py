"""Mistakes that stop a run before it changes anything."""

from collections.abc import Mapping, Sequence

from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.core.step import Step
from egolake.lake.receipts import Receipts
from egolake.lake.store import Lake
from egolake.nightly.planning.inputs import Inputs, Options, Study
from egolake.nightly.planning.plan import Plan
from egolake.nightly.settings import Settings
from egolake.nightly.summary import first_few
from egolake.study.holds import check_holds


def check_lake_outside_photos(photos: UPath, lake: UPath) -> None:
    if f"{lake}/".startswith(f"{photos}/"):
        raise EgolakeError("The lake cannot be inside the photo folder, which is only ever read.")


def start_plan(
    photos_root: str,
    lake: Lake,
    settings: Settings,
    steps: Sequence[Step],
    study: Study,
    options: Options,
) -> Plan:
    """Lists the photos and checks the values of --redo and --participant."""
    exists, names = lake.exists(), [step.name for step in steps]
    inputs = Inputs(photos_root, settings, study, lake.withdrawn() if exists else set(), options)
    plan = Plan(steps, inputs, lake.receipts.load())
    if unknown := sorted(set(options.redo) - set(names)):
        raise EgolakeError(f"There is no step {unknown[0]}; the steps are {', '.join(names)}.")
    if unknown := sorted(set(options.participants) - inputs.study.keys() - plan.receipts.keys()):
        raise EgolakeError(
            f"The study has no participant {unknown[0]}; it has {first_few(sorted(inputs.study))}."
        )
    if options.participants and exists and lake.extractors() not in ({}, settings.extractors()):
        raise EgolakeError(
            "These settings choose other models than the lake's photos were measured with, "
            "so the run must cover everyone; leave out --participant."
        )
    return plan


def skip_missing_folders(inputs: Inputs, receipts: Mapping[str, Receipts]) -> None:
    """Keeps the results of an empty or missing folder, since its disk may only be unmounted."""
    present = {name for name, listing in inputs.listings.items() if not listing.is_empty}
    had_photos = {name for name, done in receipts.items() if done.days and inputs.is_in_run(name)}
    for name in set() if inputs.options.allow_emptied else had_photos - present:
        inputs.left_out[name] = (
            f"the photos of {name} are gone from {inputs.photos_root}, so their results were "
            "kept; mount them again, or pass --allow-emptied to drop the results"
        )
    is_new_study = not (receipts or inputs.withdrawn_but_present)
    if is_new_study and not (present or inputs.left_out or inputs.options.participants):
        raise EgolakeError(f"There are no photos in {inputs.photos_root}.")


def check_still_held(lake: Lake, inputs: Inputs, receipts: Mapping[str, Receipts]) -> None:
    stored = lake.read("participants")
    held = [name for name, done in receipts.items() if "held" in done.statuses]
    leaving = lake.withdrawn()
    if inputs.options.allow_emptied:
        leaving |= {*stored.participant_id, *held} - inputs.study.keys()
    check_holds(inputs.study, stored, held, leaving)
