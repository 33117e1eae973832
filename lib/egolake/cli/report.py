"""Write the cohort's page and each participant's, as HTML that needs no network."""

from argparse import ArgumentParser, Namespace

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


def run(args: Namespace, settings: Settings) -> int:
    index = write_report(Cohort(Lake.open(args.lake)), args.out, settings.report)
    print(f"Wrote the report: {index}")
    return 0
