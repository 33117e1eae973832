"""Write the cohort's page and each participant's, as HTML that needs no network."""

from argparse import ArgumentParser, Namespace

from egolake.cli.query_options import add_engine
from egolake.lake.store import Lake
from egolake.nightly.settings import Settings
from egolake.results.cohort import Cohort
from egolake.results.report.site import write_report


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        required=True,
        metavar="DIR",
        help="folder for the pages; replaces an earlier report",
    )
    add_engine(parser)


def run(args: Namespace, settings: Settings) -> int:
    cohort = Cohort(Lake.open(args.lake), engine=args.engine)
    index = write_report(cohort, args.out, settings.report)
    print(f"Wrote the report: {index}")
    return 0
