"""Query the lake's tables and views; with no query, list them."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from egolake.cli.engine_option import add_engine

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
    parser.add_argument(
        "--with",
        dest="files",
        action="append",
        default=[],
        type=_named_file,
        metavar="NAME=FILE.csv",
        help="let the query use a CSV file of yours as the table NAME; can be repeated",
    )
    parser.add_argument("--format", choices=["table", "csv", "json"], default="table")
    add_engine(parser)


def run(args: Namespace, settings: "Settings") -> int:
    from egolake.lake.store import Lake
    from egolake.results.cohort import Cohort
    from egolake.results.export.text import as_csv, as_json, as_table

    query = args.query.strip()
    # Our own tables can be looked up before there is a lake.
    is_lookup = not query or query.isidentifier()
    lake = Lake(args.lake)
    cohort = Cohort(
        lake if is_lookup and not lake.exists() else Lake.open(args.lake), engine=args.engine
    )
    for name, path in args.files:
        cohort = cohort.with_csv(name, path, settings.ingest.date_order)
    if not query:
        rows = cohort.tables()
    elif query.isidentifier():
        rows = cohort.columns(query.casefold())
    else:
        if cohort.lake.is_half_updated():
            _note("A run is under way or was cut short, so the tables may disagree.")
        rows = cohort.sql(query)
    if args.format == "table" and len(rows) > MAX_SHOWN_ROWS:
        _note(f"The first {MAX_SHOWN_ROWS:,} of {len(rows):,} rows; --format csv gives all.")
        rows = rows.head(MAX_SHOWN_ROWS)
    write = {"table": as_table, "csv": as_csv, "json": as_json}[args.format]
    sys.stdout.write(write(rows))
    return 0


def _named_file(text: str) -> tuple[str, Path]:
    name, _, path = text.partition("=")
    if not path:
        raise ArgumentTypeError(f"give the file a name, as in diary={text}")
    return name, Path(path).expanduser()


def _note(text: str) -> None:
    print(text, file=sys.stderr)
