"""What a participant's page shows."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from egolake.nightly.settings import ReportSettings
from egolake.results.report.charts import Bar, Columns, scale_from_zero, slot_scale
from egolake.results.report.findings import Findings
from egolake.results.report.timelines import lifestyle_days, temporal_map, unmapped_activities

# The people met most get colours that stay apart for colour-blind readers too.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#999933")
MAX_DAILY_SLOTS = 35


def participant_pages(
    findings: Findings, settings: ReportSettings
) -> Iterator[tuple[str, dict[str, Any]]]:
    positions = {
        name: rows.groupby("participant_id").indices
        for name, rows in findings.frames.items()
        if "participant_id" in rows
    }
    for participant_id in findings["participants"]["participant_id"]:
        own = {
            name: findings[name].iloc[by_participant.get(participant_id, [])]
            for name, by_participant in positions.items()
        }
        read_activities = findings.activities.get(participant_id)
        yield participant_id, _page(own, read_activities, settings)


def _page(
    own: dict[str, pd.DataFrame],
    read_activities: Callable[[], pd.DataFrame] | None,
    settings: ReportSettings,
) -> dict[str, Any]:
    def only(name: str) -> dict[str, Any]:
        return next(iter(own[name].to_dict("records")), {})

    days, contacts = own["participant_days"], own["contacts"].sort_values("contact_rank")
    scored = own["lifestyle_days"]
    drawn = scored.tail(settings.lifestyle_days)
    return {
        "participant": only("participants"),
        "wear": only("wear_summary"),
        "pattern": only("social_patterns"),
        "rates": only("contact_rates"),
        "days": days,
        "contacts": contacts,
        "colours": {person: _colour(rank) for rank, person in enumerate(contacts["person_id"])},
        "person_patterns": contacts[["person_id"]].merge(own["person_patterns"]),
        "temporal_map": temporal_map(
            days, own["wear_periods"], own["interactions"], own["encounters"]
        ),
        "weeks": own["weekly_contact"],
        "n_scored_days": len(scored),
        "lifestyle": only("lifestyle_contact"),
        "curves": lifestyle_days(drawn, read_activities()) if read_activities else None,
        "unmapped": unmapped_activities(scored),
        "cohesion": own["cohesion_patterns"],
        **_people_over_time(own["people_by_period"], own["encounters"]),
    }


def _people_over_time(periods: pd.DataFrame, encounters: pd.DataFrame) -> dict[str, Any]:
    period = "day" if (periods["period"] == "day").sum() <= MAX_DAILY_SLOTS else "week"
    periods = periods[periods["period"] == period]
    first_days = list(periods["first_day"])
    slots = slot_scale([f"{day.day} {day:%b}" for day in first_days])
    bars = []
    for slot, row in enumerate(periods.itertuples()):
        tip = f"{row.first_day}: {row.n_new} new, {row.n_recurring} recurring"
        bars += [
            Bar(slot + 0.1, slot + 0.9, row.n_recurring, tip),
            Bar(slot + 0.1, slot + 0.9, row.n_new, tip, "light", row.n_recurring),
        ]
    slot_of = pd.Index(first_days, dtype=object).searchsorted(encounters["day"], "right") - 1
    minutes = encounters.assign(slot=slot_of).groupby(["person_id", "slot"])["minutes"].sum()
    meetings: dict[str, list[tuple[int, float]]] = {}
    for (person_id, slot), total in minutes.items():
        meetings.setdefault(person_id, []).append((slot, total))
    return {
        "period": period,
        "people_met": Columns(slots, scale_from_zero(periods["n_people"], whole=True), bars),
        "meetings": meetings,
        "longest_meeting": max([1, *minutes]),
    }


def _colour(rank: int) -> str:
    # Steps of the golden angle never come back to a hue.
    return PALETTE[rank] if rank < len(PALETTE) else f"hsl({rank * 137.508 % 360:.1f} 40% 55%)"
