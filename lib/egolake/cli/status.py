"""Say how fresh the lake is. It exits with 1 if the lake is stale or the last run failed."""

import argparse
from datetime import timedelta

from pydantic_core import to_json

from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.nightly.settings import Settings
from egolake.nightly.status import status_of
from egolake.results.waiting import waiting

MAX_HOURS = 10**6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=["text", "json"], default="text")
    parser.add_argument(
        "--max-age-hours",
        type=float,
        default=36,
        help="the lake is stale when no run has succeeded for this long (36)",
    )


def run(args: argparse.Namespace, settings: Settings) -> int:
    if not 0 <= args.max_age_hours <= MAX_HOURS:
        raise EgolakeError(f"--max-age-hours must be from 0 to {MAX_HOURS:,}.")
    with waiting("Checking the lake"):
        status = status_of(Lake.open(args.lake), settings, timedelta(hours=args.max_age_hours))
    if args.format == "json":
        print(to_json({"ok": not status.problems, **vars(status)}).decode())
    else:
        print(status.describe())
    return 1 if status.problems else 0
