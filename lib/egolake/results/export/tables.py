"""The tables of a release, each with its entries in the codebook."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pyarrow as pa

from egolake.lake.contracts import contracts
from egolake.results.cohort import Cohort
from egolake.results.provenance import predates_moments
from egolake.results.sql_text import identifier
from egolake.results.study_columns import study_columns
from egolake.results.views import views

# Each table or view, with the order of a participant's rows.
_SOCIAL = {
    "participant_days": ["day"],
    "interactions": ["started_at"],
    "encounters": ["started_at", "person_id"],
    "wear_periods": ["started_at"],
    "person_patterns": ["person_id"],
    "contacts": ["contact_rank"],
    "people_by_period": ["period", "first_day"],
    "relationship_minutes": ["day", "relationship"],
    "contacts_by_relationship": ["relationship"],
}
_TIME_USE = {
    "epochs": ["started_at"],
    "episodes": ["started_at"],
    "activity_minutes": ["day", "activity"],
    "answer_minutes": ["day", "question", "answer"],
    "time_use": ["question", "answer"],
}
_PER_PARTICIPANT = {
    "wear_summary": list(views()["wear_summary"].columns)[1:],
    "social_patterns": list(views()["social_patterns"].columns)[1:],
    "contact_rates": ["minutes_per_hour", "lifestyle_score", "cohesion"],
    "network_sizes": list(views()["network_sizes"].columns)[1:],
}
_EPOCHS_AT_ONCE = 500_000
_LOCAL_TIMES = {
    "started_local": ("started_at", "Its start, on the wearer's clock"),
    "ended_local": ("ended_at", "Its end, on the clock as it stood at its start"),
}


@dataclass(frozen=True)
class ReleaseTable:
    """One table of a release."""

    name: str
    parts: Iterable[pa.Table]
    """Its rows in order, in at least one part. Each is queried when it is needed."""
    meanings: dict[str, str]
    units: dict[str, str | None]


def release_tables(cohort: Cohort) -> Iterator[ReleaseTable]:
    """One at a time, so that only one is in memory."""
    yield _participants(cohort)
    tables = _SOCIAL if predates_moments(cohort.lake) else _SOCIAL | _TIME_USE
    for name, order in tables.items():
        yield _table(cohort, name, order)


def _table(cohort: Cohort, name: str, order: list[str]) -> ReleaseTable:
    if contract := contracts().get(name):
        columns = {key: column for key, column in contract.columns.items() if not column.sensitive}
        meanings = {key: column.meaning for key, column in columns.items()}
        units = {key: column.unit for key, column in columns.items()}
    else:
        meanings, units = dict(views(cohort.lake)[name].columns), {}
    selected = list(map(identifier, meanings))
    for local, (utc, meaning) in _LOCAL_TIMES.items():
        if utc in meanings:
            units[utc] = "UTC"
            if "utc_offset_minutes" in meanings:
                time = f"CAST(timestampadd(MINUTE, utc_offset_minutes, {utc}) AS TIMESTAMP_NTZ)"
                selected.append(f"{time} AS {local}")
                meanings[local] = meaning
    query = f"SELECT {', '.join(selected)} FROM {name}"
    parts = _in_batches(cohort, query) if name == "epochs" else [cohort.arrow(query)]
    # Spark would compute a view twice to sort it.
    keys = [(column, "ascending") for column in ("participant_id", *order)]
    return ReleaseTable(name, (rows.sort_by(keys) for rows in parts), meanings, units)


def _in_batches(cohort: Cohort, query: str) -> Iterator[pa.Table]:
    """For ranges of participants whose epochs fit easily in memory."""
    days = cohort.stored("participant_days", ["participant_id"]).groupby("participant_id").size()
    if days.empty:
        yield cohort.arrow(query)
    for _, own in days.groupby(days.cumsum() * (86400 // cohort.epoch_seconds) // _EPOCHS_AT_ONCE):
        ends = {"first": own.index[0], "last": own.index[-1]}
        yield cohort.arrow(f"{query} WHERE participant_id BETWEEN :first AND :last", **ends)


def _participants(cohort: Cohort) -> ReleaseTable:
    own = ["participant_id", "timezone", "timezone_assumed", "camera"]
    meanings = {name: contracts()["participants"].columns[name].meaning for name in own}
    selected, joins = list(own), []
    for view, names in _PER_PARTICIPANT.items():
        selected += [f"{view}.{name}" for name in names]
        joins.append(f"LEFT JOIN {view} USING (participant_id)")
        meanings |= {name: views()[view].columns[name] for name in names}
    rows = cohort.arrow(
        f"SELECT {', '.join(selected)} FROM (SELECT {', '.join(own)} FROM participants) "
        f"{' '.join(joins)} ORDER BY participant_id"
    )
    stored = cohort.stored("participants").set_index("participant_id")
    study = study_columns(stored.loc[rows["participant_id"].to_pylist()], rows.column_names)
    for position, (name, column) in enumerate(study.items(), len(own)):
        rows = rows.add_column(position, name, pa.array(column.values))
        meanings[name] = column.meaning
    return ReleaseTable("participants", [rows], meanings, {})
