"""Add to each row of a file of survey prompts what happened in the minutes before it."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from egolake.cli.query_options import add_engine, add_format, print_rows
from egolake.lake.store import Lake
from egolake.nightly.freshness import check_freshness
from egolake.nightly.settings import Settings
from egolake.results.cohort import Cohort


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a CSV file with participant_id and a time")
    parser.add_argument(
        "--minutes", type=float, default=30, help="how far back from each prompt to look (30)"
    )
    parser.add_argument(
        "--time", metavar="COLUMN", help="the column of times, if there are several"
    )
    add_format(parser)
    add_engine(parser)


def run(args: Namespace, settings: Settings) -> int:
    cohort = Cohort(Lake.open(args.lake), engine=args.engine)
    check_freshness(cohort.lake).require("try again")
    rows = cohort.before_prompts(args.file, args.minutes, args.time, settings.ingest.date_order)
    print_rows(rows, args.format)
    return 0
