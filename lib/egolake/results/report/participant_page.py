"""What a participant's page shows."""

from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache, partial
from typing import Any

import pandas as pd

from egolake.nightly.settings import ReportSettings
from egolake.results.findings import Findings
from egolake.results.report.charts import Bar, Columns, Row, Rows, scale_from_zero, slot_scale
from egolake.results.report.relationships import relationship_rows
from egolake.results.report.social_contexts import participant_contexts
from egolake.results.report.time_use import time_use
from egolake.results.report.timelines import (
    Clocks,
    diary,
    lifestyle_days,
    listed_spans,
    temporal_map,
    unmapped_activities,
)
from egolake.results.wording import period
from egolake.study.zones import Zones

# More colours than these cannot be told apart, so everyone else is grey.
COLOURED_PEOPLE = 8
MAX_DAILY_SLOTS = 35


def participant_pages(
    findings: Findings, settings: ReportSettings
) -> Iterator[tuple[str, dict[str, Any]]]:
    @cache
    def positions(name: str) -> dict[str, Any]:
        return findings[name].groupby("participant_id").indices

    def rows_of(participant_id: str, name: str) -> pd.DataFrame:
        return findings[name].iloc[positions(name).get(participant_id, [])]

    activities = findings.cohort.stored_by_participant("activities")
    for each in findings["participants"]["participant_id"]:
        yield each, _page(partial(rows_of, each), activities.get(each), settings)


def _page(
    own: Callable[[str], pd.DataFrame],
    read_activities: Callable[[], pd.DataFrame] | None,
    settings: ReportSettings,
) -> dict[str, Any]:
    """`own` gives the participant's rows of a table or view."""

    def only(name: str) -> dict[str, Any]:
        return next(iter(own(name).to_dict("records")), {})

    days, contacts = own("participant_days"), own("contacts").sort_values("contact_rank")
    scored = own("lifestyle_days")
    drawn = scored.tail(settings.lifestyle_days)
    participant = only("participants")
    meetings = own("interactions"), own("encounters")
    clocks = Clocks.of(own("wear_periods"), own("interactions"))
    prefix = f"{participant['participant_id']}-"
    names = {person: person.removeprefix(prefix) for person in contacts["person_id"]}
    most_met = list(names)[:COLOURED_PEOPLE]
    return {
        "participant": participant,
        "zones": _zones(participant),
        "clocks": clocks,
        "wear": only("wear_summary"),
        "pattern": only("social_patterns"),
        "rates": only("contact_rates"),
        "days": days,
        "contexts": list(participant_contexts(days)),
        "contacts": contacts,
        "network": only("network_sizes"),
        "n_unidentified": own("interactions")["n_unidentified"].sum(),
        "relationships": relationship_rows(own("contacts_by_relationship")),
        "relationship_of": contacts.set_index("person_id")["relationship"].dropna().to_dict(),
        "names": names,
        "colours": {person: f"person-{rank}" for rank, person in enumerate(most_met, 1)},
        "person_patterns": contacts[["person_id"]].merge(own("person_patterns")),
        "temporal_map": temporal_map(days, own("wear_periods"), *meetings, clocks),
        "interactions": listed_spans(*meetings, clocks),
        "diary": diary(own("episodes"), own("encounters"), clocks, settings.lifestyle_days),
        "weeks": own("weekly_contact"),
        "time_use": time_use(own("time_use")),
        "n_scored_days": len(scored),
        "lifestyle": only("lifestyle_contact"),
        "curves": lifestyle_days(drawn, read_activities(), clocks) if read_activities else None,
        "unmapped": unmapped_activities(scored),
        "cohesion": own("cohesion_patterns"),
        **_people_over_time(
            own("people_by_period"),
            own("encounters"),
            {person: names[person] for person in most_met},
        ),
    }


def _zones(participant: dict[str, Any]) -> str:
    zones = [participant["timezone"] + (" (assumed)" if participant["timezone_assumed"] else "")]
    for start, zone in sorted((participant["timezone_changes"] or {}).items()):
        zones.append(f"{zone} from {period([Zones(zone).local(datetime.fromisoformat(start))])}")
    return ", then ".join(zones)


def _people_over_time(
    periods: pd.DataFrame, encounters: pd.DataFrame, names: dict[str, str]
) -> dict[str, Any]:
    slot_name = "day" if (periods["period"] == "day").sum() <= MAX_DAILY_SLOTS else "week"
    periods = periods[periods["period"] == slot_name]
    first_days = list(periods["first_day"])
    slots = slot_scale([f"{day.day} {day:%b}" for day in first_days])
    bars = []
    for slot, row in enumerate(periods.itertuples()):
        tip = f"{row.first_day}: {row.n_new} new, {row.n_recurring} met before"
        bars += [
            Bar(slot + 0.1, slot + 0.9, row.n_recurring, tip),
            Bar(slot + 0.1, slot + 0.9, row.n_new, tip, "light", row.n_recurring),
        ]
    slot_of = pd.Index(first_days, dtype=object).searchsorted(encounters["day"], "right") - 1
    minutes = encounters.assign(slot=slot_of).groupby(["person_id", "slot"])["minutes"].sum()
    rows = [Row(name, 22, (person, minutes[person].to_dict())) for person, name in names.items()]
    return {
        "slot_name": slot_name,
        "people_met": Columns(slots, scale_from_zero(periods["n_people"], whole=True), bars),
        "meetings": Rows(slots, rows),
        "longest_meeting": max([1, *minutes]),
    }
