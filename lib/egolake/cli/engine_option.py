"""The --engine option of the commands that run queries."""

from argparse import ArgumentParser

from egolake.results.cohort import ENGINES


def add_engine(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--engine",
        choices=ENGINES,
        default="auto",
        help="local needs no Java; auto (the default) uses Spark only for what local cannot run",
    )
