"""The problems that the report lists for each participant, such as a wrong camera clock."""

from collections import defaultdict
from collections.abc import Iterator

from egolake.nightly.settings import ReportSettings
from egolake.results.findings import Findings
from egolake.results.wording import natural_sort_key


def concerns(findings: Findings, settings: ReportSettings) -> dict[str, list[str]]:
    """By participant."""
    found = defaultdict(list)
    for participant_id, concern in _concerns(findings, settings):
        found[participant_id].append(concern)
    return {each: found[each] for each in sorted(found, key=natural_sort_key)}


def held(findings: Findings) -> set[str]:
    """Those with photos that wait for their own review, so that their days are not all in."""
    files, wear = findings["file_flow"], findings["wear_summary"]
    return {
        *files["participant_id"][files["status"] == "held"],
        *wear["participant_id"][wear["on_hold"]],
    }


def _concerns(findings: Findings, settings: ReportSettings) -> Iterator[tuple[str, str]]:
    waiting = held(findings)
    for row in findings["wear_summary"].itertuples():
        if row.participant_id in waiting:
            yield row.participant_id, "Photos are held for the wearer's review."
        elif not row.n_photos:
            yield row.participant_id, "No photos."
        elif row.n_valid_days < settings.min_valid_days:
            shortfall = f"{row.n_valid_days}, where {settings.min_valid_days} or more are expected"
            yield row.participant_id, f"Too few valid days: {shortfall}."
    for row in findings["clock_checks"].query("looks_wrong").itertuples():
        if row.n_stray_days:
            sign = "some days are in the future, or years from the rest of the study"
        elif row.n_outside_study:
            sign = f"files dated outside the study were left out ({row.n_outside_study:,})"
        else:
            sign = f"{row.night_share:.0%} of the wear time is between midnight and 05:00"
        yield row.participant_id, f"Check the camera's clock: {sign}."
    changes = findings["baseline_changes"]
    for row in changes[changes["has_dropped"].fillna(False)].itertuples():
        fall = f"{row.baseline_minutes_per_hour:.1f} to {row.recent_minutes_per_hour:.1f}"
        yield row.participant_id, f"Social minutes an hour fell from {fall} in the latest week."
