"""A lake's tables and views, as DataFrames."""

import logging
import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, get_args

import pandas as pd
import pyarrow as pa

from egolake.core.dates import DateOrder
from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.results.dictionary import describe, listing
from egolake.results.engines.sources import Sources
from egolake.results.identifiers import identifying_columns
from egolake.results.prompts import minutes_before, prompt_times
from egolake.results.sql_text import identifier
from egolake.results.study_columns import headings, without_keys
from egolake.results.views import EPOCH_SECONDS, functions, views
from egolake.results.waiting import waiting

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from egolake.results.engines.local import LocalEngine
    from egolake.results.engines.spark import SparkEngine
    from egolake.vision.search.queries import PhotoSearch

Engine = Literal["auto", "local", "spark"]
"""`auto` uses DuckDB in this process where that gives Spark's result, and otherwise Spark."""
ENGINES = get_args(Engine)

log = logging.getLogger(__name__)

_WITH_MISSING = {
    pa.int8(): pd.Int64Dtype(),
    pa.int16(): pd.Int64Dtype(),
    pa.int32(): pd.Int64Dtype(),
    pa.int64(): pd.Int64Dtype(),
    pa.bool_(): pd.BooleanDtype(),
}


@dataclass(eq=False, repr=False)
class Cohort:
    """Reads the lake as it is now, or at the given table versions. It cannot change the lake."""

    lake: Lake
    versions: Mapping[str, int] = field(default_factory=dict)
    joined: Mapping[str, pa.Table] = field(default_factory=dict)
    """The user's own tables, by name."""
    engine: Engine = "auto"
    epoch_seconds: int = EPOCH_SECONDS
    left_out: Mapping[str, str] = field(default_factory=dict)
    """The columns of participants.csv that it does not show: a description of each, by its key."""

    def __post_init__(self) -> None:
        if self.engine not in ENGINES:
            raise EgolakeError(f"The engine is one of {', '.join(ENGINES)}, not {self.engine!r}.")
        if (
            not (isinstance(self.epoch_seconds, int) and self.epoch_seconds > 0)
            or 3600 % self.epoch_seconds
        ):
            raise EgolakeError(
                f"An epoch cannot last {self.epoch_seconds} seconds; choose a whole number that "
                "divides an hour, such as 30, 60 or 900."
            )

    def pinned(self) -> "Cohort":
        """A cohort whose answers stay as they are now, whatever later runs do."""
        versions = {name: self.lake.version(name) for name in self.lake.contracts()}
        return replace(self, versions={**versions, **self.versions})

    def warn_if_stale(self) -> None:
        """Logs a warning for each input that has changed since the results were made."""
        from egolake.nightly.freshness import check_freshness

        try:
            with waiting("Comparing the lake with its inputs"):
                problems = check_freshness(self.lake).problems
        except EgolakeError as error:  # A query may be the way to find out what is wrong.
            problems = [str(error)]
        for problem in problems:
            log.warning(f"{problem} These results may change with the next `egolake run`.")

    def with_epochs(self, seconds: int) -> "Cohort":
        """A cohort whose `epochs`, and the other epoch views, have this length."""
        return replace(self, epoch_seconds=seconds)

    def without_identifiers(self, allowed: Collection[str] = ()) -> "Cohort":
        """A cohort without the columns of participants.csv that could identify someone.

        `allowed` lists the headings of those to keep all the same.
        """
        participants = self.stored("participants")
        typed, found = headings(participants), identifying_columns(participants, allowed)
        described = {key: f"{typed[key]} ({kind})" for key, kind in found.items()}
        return replace(self, left_out={**self.left_out, **described})

    def before_prompts(
        self,
        path: str | os.PathLike[str],
        minutes: float = 30,
        time: str | None = None,
        date_order: DateOrder | None = None,
    ) -> pd.DataFrame:
        """A CSV file of survey prompts, with what happened in the minutes before each row.

        `time` names the column of the prompts' times, if the file has several columns of times.
        """
        from egolake.results.user_tables import read_user_table

        prompts = read_user_table(path, self.lake.participants(), date_order)
        times = prompt_times(prompts, time)
        sql = replace(self.pinned(), joined={"prompt_times": times.drop_null()}).sql
        rows = pd.concat([to_pandas(prompts), minutes_before(sql, times, minutes)], axis=1)
        return rows.set_axis(_distinct(list(rows.columns)), axis=1)

    def with_csv(
        self, name: str, path: str | os.PathLike[str], date_order: DateOrder | None = None
    ) -> "Cohort":
        """A cohort whose queries also know a CSV file by this name. The lake does not get it."""
        from egolake.results.user_tables import read_user_table

        if not (name.isidentifier() and name.isascii()):
            raise EgolakeError(f"{name!r} cannot name a table; use letters, digits and _.")
        if name.casefold() in {*self.lake.contracts(), *views(self.lake), *self.joined}:
            raise EgolakeError(f"There is already a table or view {name}; choose another name.")
        rows = read_user_table(path, self.lake.participants(), date_order)
        return replace(self, joined={**self.joined, name.casefold(): rows})

    def tables(self) -> pd.DataFrame:
        """The tables and views, with their meanings."""
        return listing(self.lake)

    def columns(self, name: str) -> pd.DataFrame:
        """The columns of a table or view, with their meanings."""
        return describe(name, self.lake)

    def table(self, name: str) -> pd.DataFrame:
        """A whole table in the order of its key, or a view in that of its first three columns."""
        contract = self.lake.contracts().get(name)
        order = contract.key if contract else self.columns(name)["column"][:3]
        return self.sql(f"SELECT * FROM {name} ORDER BY {', '.join(map(identifier, order))}")

    def sql(self, query: str, /, **values: Any) -> pd.DataFrame:
        """The result of a Spark SQL query, in which `:name` stands for the value of that name."""
        return to_pandas(self.arrow(query, **values))

    def arrow(self, query: str, /, **values: Any) -> pa.Table:
        """The same as an Arrow table, which keeps every type."""
        from egolake.results.engines.translation.syntax import NeedsSpark

        if self.engine != "spark":
            try:
                with waiting("Running the query"):
                    return self._local.arrow(query, values)
            except NeedsSpark as reason:
                if self.engine == "local":
                    raise EgolakeError(f"This query needs Spark, because of {reason}.") from None
                log.info("This query goes to Spark, because of %s.", reason)
        with waiting("Running the query on Spark"):
            return self._spark.arrow(query, values)

    def spark_sql(self, query: str, /, **values: Any) -> "DataFrame":
        """The same as a Spark DataFrame, for a result too large for pandas."""
        return self._spark.frame(query, values)

    def search(
        self,
        text: str = "",
        like: str | os.PathLike[str] | None = None,
        participant: str | None = None,
        limit: int = 20,
    ) -> pd.DataFrame:
        """The photos that best match the words, the example photo or both, best first."""
        return self._search.find(text, like, participant, limit)

    def stored(self, table: str, columns: list[str] | None = None) -> pd.DataFrame:
        """A table's rows as they are stored, without running a query."""
        rows = self.lake.read(table, columns=columns, version=self.versions.get(table))
        return without_keys(rows, self.left_out) if table == "participants" else rows

    def stored_by_participant(
        self, table: str, columns: list[str] | None = None
    ) -> dict[str, Callable[[], pd.DataFrame]]:
        """A reader for each participant who has rows, for a table too large to read at once."""
        return self.lake.readers(table, columns, self.versions.get(table))

    def _sources(self) -> Sources:
        definitions = views(self.lake), functions(self.epoch_seconds)
        return Sources(self.lake, self.versions, self.joined, *definitions, self.left_out)

    @cached_property
    def _search(self) -> "PhotoSearch":
        from egolake.nightly.search import photo_search

        return photo_search(self.lake)

    @cached_property
    def _local(self) -> "LocalEngine":
        from egolake.results.engines.local import LocalEngine

        return LocalEngine(self._sources())

    @cached_property
    def _spark(self) -> "SparkEngine":
        from egolake.results.engines.spark import SparkEngine

        return SparkEngine(self._sources())


def to_pandas(rows: pa.Table) -> pd.DataFrame:
    # SQL's 60.0 is a decimal, which pandas would hold as an object and not compute with.
    columns = [
        column.cast(pa.float64()) if pa.types.is_decimal(column.type) else column
        for column in rows.columns
    ]
    return pa.table(columns, _distinct(rows.column_names)).to_pandas(
        types_mapper=_WITH_MISSING.get, maps_as_pydicts="strict"
    )


def _distinct(names: list[str]) -> list[str]:
    """A join can repeat a name, and one of the two columns would then be lost in JSON."""
    distinct: list[str] = []
    for name in names:
        candidate, count = name, 1
        while candidate in distinct or (count > 1 and candidate in names):
            count += 1
            candidate = f"{name}_{count}"
        distinct.append(candidate)
    return distinct
