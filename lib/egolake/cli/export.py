"""Write a frozen release: CSV, Parquet and SPSS tables, a codebook, versions and methods."""

from argparse import ArgumentParser, Namespace

from egolake.cli.query_options import add_engine, add_epoch_seconds
from egolake.lake.store import Lake
from egolake.nightly.settings import Settings
from egolake.results.cohort import Cohort
from egolake.results.export.release import write_release


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", required=True, metavar="DIR", help="a new or empty folder")
    add_epoch_seconds(parser)
    add_engine(parser)


def run(args: Namespace, settings: Settings) -> int:
    cohort = Cohort(Lake.open(args.lake), engine=args.engine, epoch_seconds=args.epoch_seconds)
    print(f"Wrote the release: {write_release(cohort, args.out, settings.export.keep_columns)}")
    return 0
