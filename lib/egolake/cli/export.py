"""Write a frozen release: CSV, Parquet and SPSS tables, a codebook, versions and methods."""

from argparse import ArgumentParser, Namespace

from egolake.cli.engine_option import add_engine
from egolake.lake.store import Lake
from egolake.nightly.settings import Settings
from egolake.results.cohort import Cohort
from egolake.results.export.release import write_release


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", required=True, metavar="DIR", help="a new or empty folder")
    add_engine(parser)


def run(args: Namespace, settings: Settings) -> int:
    cohort = Cohort(Lake.open(args.lake), engine=args.engine)
    print(f"Wrote the release: {write_release(cohort, args.out)}")
    return 0
