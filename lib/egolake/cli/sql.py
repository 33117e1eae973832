"""Query the lake's tables and views; with no query, list them."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from egolake.cli.query_options import add_engine, add_epoch_seconds, add_format, print_rows
from egolake.lake.store import Lake
from egolake.nightly.settings import Settings
from egolake.nightly.summary import with_numbers
from egolake.results.cohort import Cohort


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
    add_format(parser)
    add_epoch_seconds(parser)
    add_engine(parser)


def run(args: Namespace, settings: Settings) -> int:
    query = args.query.strip()
    lake = Lake(args.lake)
    # egolake's own tables can be looked up before there is a lake.
    if lake.exists() or (query and not query.isidentifier()):
        lake = Lake.open(args.lake)
    cohort = Cohort(lake, engine=args.engine, epoch_seconds=args.epoch_seconds)
    for name, path in args.files:
        cohort = cohort.with_csv(name, path, settings.ingest.date_order)
    if not query:
        rows = cohort.tables()
    elif query.isidentifier():
        rows = cohort.columns(query.casefold())
    else:
        cohort.warn_if_stale()
        rows = with_numbers(cohort.sql(query))
    print_rows(rows, args.format)
    return 0


def _named_file(text: str) -> tuple[str, Path]:
    name, _, path = text.partition("=")
    if not path:
        raise ArgumentTypeError(f"give the file a name, as in diary={text}")
    return name, Path(path).expanduser()
