"""What a run assumed or left out, which its summary must say."""

from collections import Counter
from collections.abc import Collection
from datetime import date

from egolake.core.camera_names import profile_name
from egolake.core.words import counted
from egolake.lake.tables import days_by_participant
from egolake.nightly.planning.inputs import Inputs
from egolake.nightly.planning.plan import Plan
from egolake.nightly.running.table_files import TableFiles
from egolake.nightly.summary import MAX_SHOWN, first_few
from egolake.social.people.corrected import unapplied
from egolake.study.following import Followed

_TOTALS = ["is_valid", "usable_hours", "n_interactions", "social_minutes"]
SET_ASIDE = {
    "outside_study": "from a reset clock or outside the study's dates",
    "excluded": "excluded",
    "rejected": "rejected",
}


def file_notes(plan: Plan) -> list[str]:
    statuses = sum((Counter(done.statuses) for done in plan.receipts.values()), Counter[str]())
    aside = [f"{counted(statuses[s], 'file')} {why}" for s, why in SET_ASIDE.items() if statuses[s]]
    notes = [f"Set aside so far: {', '.join(aside)}. See the `files` table."] if aside else []
    if turned := {name: done.turned for name, done in plan.receipts.items() if done.turned}:
        notes.append(
            f"Turned upright by their faces: {counted(sum(turned.values()), 'photo')} of "
            f"{first_few(sorted(turned))}. An `orientation` in manifest.csv overrules that."
        )
    if cards := sorted(card for done in plan.receipts.values() for card in done.undecided):
        notes.append(
            f"Taken to be upright, with no orientation data and too few faces to tell: "
            f"{first_few(cards)}. Look at a photo, and give the `orientation` in manifest.csv."
        )
    warnings = sorted(warning for done in plan.receipts.values() for warning in done.warnings)
    notes += warnings[:MAX_SHOWN]
    if len(warnings) > MAX_SHOWN:
        notes.append("The column `warning` of the `files` table names more times to check.")
    cameras = {camera for done in plan.receipts.values() for camera in done.cameras}
    for name in plan.inputs.settings.vision.calibration:
        if (profile_name(name) or name) not in cameras:
            known = first_few(sorted(cameras))
            notes.append(f"The calibration for {name} was not used: the cameras are {known}.")
    return notes + study_notes(plan.inputs)


def unapplied_corrections(table_files: TableFiles, inputs: Inputs) -> list[str]:
    notes, corrections = [], table_files.lake.table("corrections")
    for name, files in sorted(inputs.manual_entries.files["corrections"].items()):
        if not inputs.is_in_run(name):
            continue
        faces = table_files.reader(name)("person_faces")
        notes += [
            f"The {row.kind} correction for {name} of {row.entered_at:%Y-%m-%d} has no effect: "
            f"{row.reason}. `egolake correct undo {row.correction_id}` removes it."
            for row in unapplied(corrections.read(files), faces).itertuples()
        ]
    if len(notes) > MAX_SHOWN:
        return [*notes[:MAX_SHOWN], f"{len(notes):,} corrections in all have no effect."]
    return notes


def following_notes(followed: Followed) -> list[str]:
    notes = [
        f"A change of time has moved {counted(each.photos, 'more photo')} of {each.participant_id} "
        "into an excluded span, where they stay even if the time is changed back. If that was a "
        f"mistake, correct the time and run, then `egolake exclude --lift {each.exclusion_id}` and "
        "exclude the span again."
        for each in followed.widened
    ]
    if moved := followed.moved_labels:
        notes.append(f"Moved {counted(moved, 'label')} with photos whose times were corrected.")
    return notes


def results_of(table_files: TableFiles, days: Collection[tuple[str, date]]) -> str | None:
    """A sentence on what the run found in these participants' days."""
    totals = Counter[str]()
    for name, own_days in days_by_participant(days).items():
        read = table_files.reader(name)
        rows = read("participant_days", _TOTALS, own_days)
        totals.update(rows.astype(float).sum().to_dict(), days=len(rows))
        totals.update(people=read("encounters", ["person_id"], own_days).person_id.nunique())
    if not totals["days"]:
        return None
    return (
        f"Found in {counted(totals['days'], 'day')} ({totals['is_valid']:,.0f} valid): "
        f"{totals['usable_hours']:,.1f} observed hours, "
        f"{counted(int(totals['n_interactions']), 'interaction')} lasting "
        f"{totals['social_minutes']:,.0f} minutes in all, and "
        f"{counted(totals['people'], 'person', 'people')} met."
    )


def study_notes(inputs: Inputs) -> list[str]:
    notes = []
    if assumed := [name for name, given in inputs.study.items() if given.timezone_assumed]:
        zone = inputs.study[assumed[0]].timezone
        notes.append(
            f"Assumed time zone {zone} for {first_few(assumed)}; give theirs in participants.csv."
        )
    if held := [name for name, given in inputs.study.items() if given.on_hold]:
        notes.append(f"On hold, so not analysed: {first_few(held)}.")
    if inputs.withdrawn_but_present:
        notes.append(f"Withdrawn, so not read: {first_few(inputs.withdrawn_but_present)}.")
    return notes
