"""What the cohort page shows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.nightly.settings import ReportSettings
from egolake.results.report.charts import (
    Bar,
    Columns,
    Scale,
    clock_scale,
    histogram,
    scale_from_zero,
)
from egolake.results.report.findings import Findings
from egolake.results.report.timelines import unmapped_activities

MAX_GROUPS = 8
FATES = {
    "duplicate": "duplicate",
    "preview": "preview",
    "metadata": "camera metadata",
    "ignored": "not a photo",
    "rejected": "rejected",
    "outside_study": "outside the study dates",
    "excluded": "excluded",
    "held": "held for the wearer's review",
}


@dataclass(frozen=True)
class Measure:
    label: str
    digits: int = 1
    limit: float | None = None


MEASURES = {
    "minutes_per_hour": Measure("Social minutes per usable hour"),
    "interactions_per_day": Measure("Interactions per day"),
    "a_informal": Measure("Share of interactions that are informal", 2, limit=1),
    "mean_minutes": Measure("Mean length of an interaction, minutes"),
    "lifestyle_score": Measure("Lifestyle score", 2, limit=1),
    "cohesion": Measure("Group cohesion", 2, limit=3),
}


@dataclass(frozen=True)
class Comparison:
    measure: Measure
    scale: Scale
    groups: list[dict[str, Any]]


def cohort_page(findings: Findings, settings: ReportSettings) -> dict[str, Any]:
    days, rates = findings["participant_days"], findings["contact_rates"]
    means = findings["group_comparisons"]
    overall = means[means["study_column"].isna() & (means["n"] > 0)]
    scored = findings["lifestyle_contact"]
    return {
        "days": days,
        "n_interactions": len(findings["interactions"]),
        "overall": {row["measure"]: _within_limits(row) for row in overall.to_dict("records")},
        "flow": _flow(findings, settings),
        "wear": histogram(days["usable_hours"], "days", muted=~days["is_valid"]),
        "distributions": {
            MEASURES[name].label: histogram(rates[name], "participants")
            for name in ("minutes_per_hour", "interactions_per_day", "mean_minutes")
        },
        "by_hour": _by_hour(findings["time_of_day"]),
        "comparisons": {
            column: list(_comparisons(findings, column))
            for column in compared_columns(findings["participants"], settings)
        },
        "lifestyle": scored,
        "lifestyle_axes": (scale_from_zero(scored["minutes_per_hour"]), scale_from_zero([1])),
        "unmapped": unmapped_activities(findings["lifestyle_days"]),
        "cohesion": findings["cohesion_patterns"]
        .groupby("category", as_index=False)
        .agg(
            n=("participant_id", "size"),
            n_interactions=("n_interactions", "sum"),
            cohesion=("cohesion", "mean"),
        ),
        "participants": findings["wear_summary"]
        .merge(findings["social_patterns"], on="participant_id")
        .merge(rates[["participant_id", "minutes_per_hour"]], on="participant_id", how="left"),
    }


def compared_columns(participants: pd.DataFrame, settings: ReportSettings) -> list[str]:
    columns = _groupings(participants)
    if settings.compare_by is None:
        own = columns.drop(columns=["timezone", "camera"])
        return [
            name
            for name, values in own.items()
            if 2 <= values.nunique() <= MAX_GROUPS and values.dropna().duplicated().any()
        ]
    known = {name.casefold(): name for name in columns}
    for name in settings.compare_by:
        if name.casefold() not in known:
            raise EgolakeError(
                f"report.compare_by names {name}, but participants.csv has {', '.join(columns)}."
            )
    return [known[name.casefold()] for name in settings.compare_by]


def concerns(findings: Findings, settings: ReportSettings) -> dict[str, list[str]]:
    """What someone should look into, by participant."""
    found: dict[str, list[str]] = {}
    for participant_id, concern in _concerns(findings, settings):
        found.setdefault(participant_id, []).append(concern)
    return dict(sorted(found.items()))


def _concerns(findings: Findings, settings: ReportSettings) -> Iterator[tuple[str, str]]:
    for row in findings["wear_summary"].itertuples():
        if row.on_hold:
            yield row.participant_id, "Photos are held for the wearer's review."
        elif not row.n_photos:
            yield row.participant_id, "No photos."
        elif row.n_valid_days < settings.min_valid_days:
            shortfall = f"{row.n_valid_days} of the {settings.min_valid_days} wanted"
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
        yield row.participant_id, f"Contact fell from {fall} minutes an hour in their latest week."


def _flow(findings: Findings, settings: ReportSettings) -> list[list[tuple[str, int, str]]]:
    """Files, days and participants: each stage, its count, and what was lost on the way to it."""
    files = findings["file_flow"].groupby("status")["n_files"].sum()
    days, wear = findings["participant_days"], findings["wear_summary"]
    n_photos, n_valid = int(days["n_photos"].sum()), int(days["is_valid"].sum())
    hours, wanted = findings.settings.summary.valid_day_hours, settings.min_valid_days

    def less(losses: dict[str, int]) -> str:
        listed = ", ".join(f"{count:,} {cause}" for cause, count in losses.items() if count)
        return listed and f"Left out: {listed}"

    not_photos = {FATES[status]: n for status, n in files.items() if status != "accepted"}
    unusable = {"black, covered or unreadable": n_photos - findings.n_usable_photos}
    counted, enough = (int((wear["n_valid_days"] >= least).sum()) for least in (1, wanted))
    no_photos = int((wear["n_photos"] == 0).sum())
    uncounted = {
        "with no photos": no_photos,
        "with short days only": len(wear) - no_photos - counted,
    }
    return [
        [
            ("Files delivered", int(files.sum()), ""),
            ("Photos", n_photos, less(not_photos)),
            ("Usable photos", findings.n_usable_photos, less(unusable)),
        ],
        [
            ("Days worn", len(days), ""),
            ("Valid days", n_valid, less({f"too short (under {hours:g} h)": len(days) - n_valid})),
        ],
        [
            ("Participants", len(wear), ""),
            ("With a valid day", counted, less(uncounted)),
            *([(f"With {wanted} or more", enough, "")] if wanted > 1 else []),
        ],
    ]


def _by_hour(rows: pd.DataFrame) -> Columns | None:
    if rows.empty:
        return None
    # A day runs from 04:00, so the small hours follow the evening.
    hours = rows["hour"].where(rows["hour"] >= 4, rows["hour"] + 24)
    means = rows.groupby(hours)["minutes_per_hour"].agg(["mean", "size"])
    bars = [
        Bar(hour, hour + 1, mean, f"{hour % 24:02d}:00: {mean:.1f} minutes an hour, n = {n}")
        for hour, mean, n in means.itertuples(name=None)
    ]
    x, y = clock_scale(hours.min(), hours.max() + 1), scale_from_zero(means["mean"])
    unobserved = sorted(set(range(hours.min(), hours.max())) - set(hours))
    bars += [Bar(hour, hour + 1, y.high, "Not observed", "gap") for hour in unobserved]
    return Columns(x, y, bars)


def _groupings(participants: pd.DataFrame) -> pd.DataFrame:
    rows = participants.set_index("participant_id")
    own = pd.DataFrame(list(rows["attributes"]), rows.index, dtype=object)
    return own.mask(own == "").assign(timezone=rows["timezone"], camera=rows["camera"])


def _comparisons(findings: Findings, column: str) -> Iterator[Comparison]:
    means = findings["group_comparisons"]
    rates = findings["contact_rates"]
    membership = rates["participant_id"].map(_groupings(findings["participants"])[column])
    for name, measure in MEASURES.items():
        rows = means[(means["study_column"] == column) & (means["measure"] == name)]
        if not rows["n"].sum():
            continue
        groups = []
        for row in rows.sort_values("study_group").to_dict("records"):
            group = row["study_group"]
            members = membership.isna() if group is None else membership == group
            if group is not None or row["n"]:
                groups.append(_within_limits(row) | {"figures": rates[name][members].dropna()})
        reach = [*rates[name], *(group["ci_high"] for group in groups)]
        yield Comparison(
            measure, scale_from_zero([measure.limit] if measure.limit else reach), groups
        )


def _within_limits(row: dict[str, Any]) -> dict[str, Any]:
    """A small group's interval can pass what the measure can be; no true mean lies out there."""
    if pd.isna(row["ci_low"]):
        return row
    limit = MEASURES[row["measure"]].limit or row["ci_high"]
    return row | {"ci_low": max(row["ci_low"], 0), "ci_high": min(row["ci_high"], limit)}
