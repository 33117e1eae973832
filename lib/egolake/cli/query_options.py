"""The options and the output that the commands which run queries share."""

import sys
from argparse import ArgumentParser

import pandas as pd

from egolake.results.cohort import ENGINES
from egolake.results.export.csv_file import as_csv
from egolake.results.export.text import as_json, as_table
from egolake.results.views import EPOCH_SECONDS

MAX_SHOWN_ROWS = 1000


def add_engine(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--engine",
        choices=ENGINES,
        default="auto",
        help="local needs no Java; auto (the default) uses Spark only for what local cannot run",
    )


def add_epoch_seconds(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--epoch-seconds",
        type=int,
        default=EPOCH_SECONDS,
        metavar="N",
        help=f"the length of a row of `epochs`; it must divide an hour ({EPOCH_SECONDS})",
    )


def add_format(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=["table", "csv", "json"], default="table")


def print_rows(rows: pd.DataFrame, form: str) -> None:
    if form == "table" and len(rows) > MAX_SHOWN_ROWS:
        note = f"The first {MAX_SHOWN_ROWS:,} of {len(rows):,} rows; --format csv gives all."
        print(note, file=sys.stderr)
        rows = rows.head(MAX_SHOWN_ROWS)
    sys.stdout.write({"table": as_table, "csv": as_csv, "json": as_json}[form](rows))
