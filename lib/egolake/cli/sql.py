"""Query the lake's tables and views; with no query, list them."""

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from egolake.nightly.settings import Settings

MAX_SHOWN_ROWS = 1000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "query",
        nargs="?",
        default="",
        help="a Spark SQL query, or the name of a table or view to explain its columns",
    )
    parser.add_argument("--format", choices=["table", "csv", "json"], default="table")


def run(args: Namespace, settings: "Settings") -> int:
    from egolake.lake.store import Lake
    from egolake.results.cohort import Cohort
    from egolake.results.dictionary import describe, listing
    from egolake.results.export.text import as_csv, as_json, as_table

    query = args.query.strip()
    if not query:
        rows = listing()
    elif query.isidentifier():
        rows = describe(query.casefold())
    else:
        lake = Lake.open(args.lake)
        if lake.is_half_updated():
            _note("A run is under way or was cut short, so the tables may disagree.")
        rows = Cohort(lake).sql(query)
    if args.format == "table" and len(rows) > MAX_SHOWN_ROWS:
        _note(f"The first {MAX_SHOWN_ROWS:,} of {len(rows):,} rows; --format csv gives all.")
        rows = rows.head(MAX_SHOWN_ROWS)
    write = {"table": as_table, "csv": as_csv, "json": as_json}[args.format]
    sys.stdout.write(write(rows))
    return 0


def _note(text: str) -> None:
    print(text, file=sys.stderr)
