"""What the cohort page shows."""

from dataclasses import replace
from typing import Any

import pandas as pd

from egolake.nightly.settings import ReportSettings
from egolake.results.findings import Findings
from egolake.results.groups import matching
from egolake.results.report import summary
from egolake.results.report.charts import Bar, Columns, clock_scale, histogram, scale_from_zero
from egolake.results.report.comparisons import MEASURES, comparisons, corrected_means
from egolake.results.report.concerns import held
from egolake.results.report.relationships import relationship_rows
from egolake.results.report.social_contexts import cohort_contexts
from egolake.results.report.time_use import time_use
from egolake.results.report.timelines import unmapped_activities
from egolake.results.validation.check import Validation
from egolake.results.validation.statement import extent, paragraphs, shown
from egolake.results.wording import natural_sort_key, number

FEW_PARTICIPANTS = 3
MAX_TABLE_COLUMNS = 3
FILE_STATUSES = {
    "duplicate": "duplicate",
    "preview": "preview",
    "metadata": "camera metadata",
    "ignored": "not a photo",
    "rejected": "rejected",
    "outside_study": "outside the study dates",
    "excluded": "excluded",
    "held": "held for the wearer's review",
}


def cohort_page(findings: Findings, settings: ReportSettings) -> dict[str, Any]:
    days, rates = findings["participant_days"], findings["contact_rates"]
    overall = matching(findings["group_comparisons"], study_column=None).query("n > 0")
    networks = findings["network_sizes"]
    scored, spent = findings["lifestyle_contact"], findings["time_use"]
    columns = sorted(findings.compared, key=lambda name: name != "arm")
    return {
        "answer": list(summary.answer(findings, columns)),
        "quoted": summary.quoted_mean(findings),
        "what_to_quote": list(summary.what_to_quote(findings)),
        "left_to_code": list(summary.left_to_code(findings)),
        "statement": paragraphs(findings.validation),
        "checks": _checks(findings.validation),
        "contexts": list(cohort_contexts(findings)),
        "days": days,
        "n_interactions": len(findings["interactions"]),
        "overall": {row["measure"]: row for row in overall.to_dict("records")},
        "corrected": corrected_means(findings),
        "flow": _flow(findings, settings),
        "wear": histogram(days["usable_hours"], "days", muted=~days["is_valid"]),
        "distributions": [
            (name, MEASURES[name], histogram(rates[name], "participants"), rates[name].count())
            for name in ("minutes_per_hour", "interactions_per_day", "mean_minutes")
        ],
        "networks": networks,
        "network_chart": histogram(networks["network_size"], "participants"),
        "relationships": relationship_rows(findings["contacts_by_relationship"]),
        "few_participants": FEW_PARTICIPANTS,
        "by_hour": _by_hour(findings["cohort_hours"], findings.day_starts[0].hour),
        "comparisons": {
            column: list(comparisons(findings, column)) for column in findings.compared
        },
        "time_use": time_use(spent[~spent["is_provisional"]]),
        "lifestyle": scored,
        "lifestyle_bounds": days[days["is_valid"]]
        .groupby("participant_id")[["lifestyle_score_low", "lifestyle_score_high"]]
        .mean()
        .mean(),
        "lifestyle_axes": (scale_from_zero(scored["minutes_per_hour"]), scale_from_zero([1])),
        "unmapped": unmapped_activities(findings["lifestyle_days"]),
        "cohesion": findings["cohesion_patterns"]
        .groupby("category", as_index=False)
        .agg(
            n=("participant_id", "size"),
            n_interactions=("n_interactions", "sum"),
            cohesion=("cohesion", "mean"),
        ),
        "participants": _participants(findings),
        "table_columns": columns[:MAX_TABLE_COLUMNS],
    }


def _checks(found: Validation) -> list[tuple[str, ...]]:
    """Each checked subject, its kappa and accuracy, and what they were measured on."""
    return [
        (
            found.titles[check.subject].capitalize(),
            *(
                shown(check.figures[name]) if name in check.figures else number(None)
                for name in ("kappa", "accuracy", "precision", "recall")
            ),
            extent(check) + (", not known to be blind" if check.is_blindness_unknown else ""),
        )
        for check in found.main.values()
    ]


def _participants(findings: Findings) -> list[dict[str, Any]]:
    rows = (
        findings["wear_summary"]
        .merge(findings["social_patterns"], on="participant_id")
        .merge(findings["contact_rates"][["participant_id", "minutes_per_hour"]], how="left")
        .merge(findings["participants"][["participant_id", "attributes", "timezone", "camera"]])
        .to_dict("records")
    )
    for row in rows:
        row["cells"] = row["attributes"] | {name: row[name] for name in ("timezone", "camera")}
    return sorted(rows, key=lambda row: natural_sort_key(row["participant_id"]))


def _flow(findings: Findings, settings: ReportSettings) -> list[list[tuple[str, int, str]]]:
    """Files, days and participants: each stage, its count, and what was lost on the way to it."""
    files = findings["file_flow"].groupby("status")["n_files"].sum()
    days, wear = findings["participant_days"], findings["wear_summary"]
    n_photos, n_valid = int(days["n_photos"].sum()), int(days["is_valid"].sum())
    hours, wanted = findings.settings.summary.valid_day_hours, settings.min_valid_days

    def left_out(losses: dict[str, int]) -> str:
        listed = ", ".join(f"{count:,} {cause}" for cause, count in losses.items() if count)
        return listed and f"Left out: {listed}"

    photos = findings.cohort.stored_by_participant("photos", ["is_usable"])
    n_usable = sum(int(read()["is_usable"].sum()) for read in photos.values())
    not_photos = {FILE_STATUSES[status]: n for status, n in files.items() if status != "accepted"}
    unusable = {"black, covered or unreadable": n_photos - n_usable}
    short = {f"too short (under {hours:g} h)": len(days) - n_valid}
    counted, enough = (int((wear["n_valid_days"] >= least).sum()) for least in (1, wanted))
    lacking = wear[wear["n_valid_days"] == 0]
    is_held, is_empty = lacking["participant_id"].isin(held(findings)), lacking["n_photos"] == 0
    uncounted = {
        "with photos held": int(is_held.sum()),
        "with no photos": int((is_empty & ~is_held).sum()),
        "with short days only": int((~is_empty & ~is_held).sum()),
    }
    return [
        [
            ("Files delivered", int(files.sum()), ""),
            ("Photos", n_photos, left_out(not_photos)),
            ("Usable photos", n_usable, left_out(unusable)),
        ],
        [
            ("Days worn", len(days), ""),
            ("Valid days", n_valid, left_out(short)),
        ],
        [
            ("Participants", len(wear), ""),
            ("With a valid day", counted, left_out(uncounted)),
            *([(f"With {wanted} or more", enough, "")] if wanted > 1 else []),
        ],
    ]


def _by_hour(rows: pd.DataFrame, first_hour: int) -> Columns | None:
    if rows.empty:
        return None
    # The hours after midnight follow the evening.
    hours = rows["hour"].where(rows["hour"] >= first_hour, rows["hour"] + 24)
    bars = []
    for hour, row in zip(hours, rows.itertuples(), strict=True):
        tip = f"{row.hour:02d}:00: {row.minutes_per_hour:.1f} minutes an hour, n = {row.n}"
        bar = Bar(hour, hour + 1, row.minutes_per_hour, tip)
        if row.n < FEW_PARTICIPANTS:
            bars.append(replace(bar, style="few", label=str(row.n)))
        else:
            bars.append(replace(bar, style="light", interval=(row.ci_low, row.ci_high)))
    x = clock_scale(hours.min(), hours.max() + 1)
    y = scale_from_zero(bar.interval[1] if bar.interval else bar.height for bar in bars)
    unobserved = sorted(set(range(hours.min(), hours.max())) - set(hours))
    bars += [Bar(hour, hour + 1, y.high, "Not observed", "unobserved") for hour in unobserved]
    return Columns(x, y, bars)
