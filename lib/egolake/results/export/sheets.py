"""The tables of a release, each with its entries in the codebook."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa

from egolake.lake.contracts import contracts
from egolake.results.cohort import Cohort
from egolake.results.study_columns import column_names, headings, study_columns
from egolake.results.views import views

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
class Sheet:
    """One table of a release."""

    name: str
    parts: Iterable[pa.Table]
    """Its rows in order, in at least one part. A view's parts are queried as they are read."""
    meanings: dict[str, str]
    units: dict[str, str | None]


def release_sheets(cohort: Cohort) -> Iterator[Sheet]:
    """One at a time, so that only one is in memory."""
    yield _participants(cohort)
    yield _stored(cohort, "participant_days", ["day"])
    yield _with_local_times(_stored(cohort, "interactions", ["started_at"]))
    yield _stored(cohort, "encounters", ["started_at", "person_id"])
    yield _with_local_times(_stored(cohort, "wear_periods", ["started_at"]))
    yield _view(cohort, "person_patterns", ["person_id"])
    yield _view(cohort, "contacts", ["contact_rank"])
    yield _view(cohort, "people_by_period", ["period", "first_day"])
    yield _view(cohort, "relationship_minutes", ["day", "relationship"])
    yield _view(cohort, "contacts_by_relationship", ["relationship"])
    # Release 0.1.0 stored no moments, so until the next run the rest would show no observed time.
    if cohort.lake.table("wear_periods").files() and not cohort.lake.table("moments").files():
        return
    yield _with_local_times(_view(cohort, "epochs", ["started_at"], _batches(cohort)))
    yield _with_local_times(_stored(cohort, "episodes", ["started_at"]))
    yield _view(cohort, "activity_minutes", ["day", "activity"])
    yield _view(cohort, "answer_minutes", ["day", "question", "answer"])
    yield _view(cohort, "time_use", ["question", "answer"])


def _view(
    cohort: Cohort, name: str, order: list[str], batches: list[tuple[str, str]] | None = None
) -> Sheet:
    query = f"SELECT * FROM {name}"
    in_batch = f"{query} WHERE participant_id BETWEEN :first AND :last"

    def parts() -> Iterator[pa.Table]:
        batched = (cohort.arrow(in_batch, first=first, last=last) for first, last in batches or ())
        for rows in batched if batches else [cohort.arrow(query)]:
            # Spark would compute the view twice to sort it.
            yield rows.sort_by([(column, "ascending") for column in ("participant_id", *order)])

    columns = views(cohort.lake)[name].columns
    return Sheet(name, parts(), columns, {"started_at": "UTC"})


def _batches(cohort: Cohort) -> list[tuple[str, str]]:
    """Ranges of participants whose epochs fit easily in memory."""
    days = cohort.stored("participant_days", ["participant_id"]).groupby("participant_id").size()
    epochs = days * (86400 // cohort.epoch_seconds)
    return [
        (own.index[0], own.index[-1]) for _, own in days.groupby(epochs.cumsum() // _EPOCHS_AT_ONCE)
    ]


def _stored(cohort: Cohort, name: str, order: list[str]) -> Sheet:
    contract = contracts()[name]
    columns = {name: column for name, column in contract.columns.items() if not column.sensitive}
    rows = contract.conform(cohort.stored(name).sort_values(["participant_id", *order]))
    return Sheet(
        name,
        [rows.select(list(columns))],
        {name: column.meaning for name, column in columns.items()},
        {
            name: "UTC" if column.type == "timestamp" else column.unit
            for name, column in columns.items()
        },
    )


def _with_local_times(sheet: Sheet) -> Sheet:
    added = {name: pair for name, pair in _LOCAL_TIMES.items() if pair[0] in sheet.meanings}

    def extended(rows: pa.Table) -> pa.Table:
        offsets = pd.to_timedelta(rows["utc_offset_minutes"].to_pandas(), unit="min")
        for name, (source, _) in added.items():
            local = (rows[source].to_pandas() + offsets).dt.tz_localize(None)
            rows = rows.append_column(name, pa.array(local, pa.timestamp("us")))
        return rows

    meanings = sheet.meanings | {name: meaning for name, (_, meaning) in added.items()}
    return Sheet(sheet.name, map(extended, sheet.parts), meanings, sheet.units)


def _participants(cohort: Cohort) -> Sheet:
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
    study = study_columns(stored.loc[rows["participant_id"].to_pylist()], taken=rows.column_names)
    typed = headings(stored)
    keys = {name: key for key, name in column_names(stored, rows.column_names).items()}
    for position, (name, values) in enumerate(study.items(), len(own)):
        rows = rows.add_column(position, name, pa.array(values))
        meanings[name] = f"{typed[keys[name]]}, from participants.csv"
    return Sheet("participants", [rows], meanings, {})
