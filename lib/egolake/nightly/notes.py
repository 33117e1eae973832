"""What a run assumed or left out, which its summary must say."""

from collections import Counter

from egolake.core.camera_names import profile_name
from egolake.nightly.inputs import Inputs
from egolake.nightly.plan import Plan
from egolake.nightly.summary import count, some

SET_ASIDE = {
    "outside_study": "outside the study's dates",
    "excluded": "excluded",
    "rejected": "rejected",
}


def notes_on(plan: Plan) -> list[str]:
    statuses = sum((Counter(done.statuses) for done in plan.receipts.values()), Counter[str]())
    aside = [f"{count(statuses[s], 'file')} {why}" for s, why in SET_ASIDE.items() if statuses[s]]
    notes = [f"Set aside so far: {', '.join(aside)}. See the `files` table."] if aside else []
    cameras = {camera for done in plan.receipts.values() for camera in done.cameras}
    for name in plan.inputs.settings.vision.calibration:
        if (profile_name(name) or name) not in cameras:
            known = some(sorted(cameras))
            notes.append(f"The calibration for {name} was not used: the cameras are {known}.")
    return notes + study_notes(plan.inputs)


def study_notes(inputs: Inputs) -> list[str]:
    notes = []
    if assumed := [name for name, given in inputs.study.items() if given.timezone_assumed]:
        zone = inputs.study[assumed[0]].timezone
        notes.append(
            f"Assumed time zone {zone} for {some(assumed)}; give theirs in participants.csv."
        )
    if held := [name for name, given in inputs.study.items() if given.on_hold]:
        notes.append(f"On hold, so not analysed: {some(held)}.")
    if inputs.skipped:
        notes.append(f"Withdrawn, so not read: {some(inputs.skipped)}.")
    return notes
