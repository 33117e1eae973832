"""Print SQL that makes the tables, views and functions known to any Spark with Delta."""

from argparse import ArgumentParser, Namespace

from egolake.lake.store import Lake
from egolake.nightly.settings import Settings
from egolake.results.catalog import statements


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--schema", default="egolake", help="the schema that gets them (default: egolake)"
    )


def run(args: Namespace, settings: Settings) -> int:
    print(*(f"{each};" for each in statements(Lake.open(args.lake), args.schema)), sep="\n\n")
    return 0
