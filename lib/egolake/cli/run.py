"""Bring the lake up to date with the photos. Only what has changed is redone."""

import argparse

from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.nightly.preview import preview
from egolake.nightly.run import run_nightly
from egolake.nightly.settings import Settings
from egolake.training.registry.models import change_registry


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photos", metavar="PHOTOS", help="a folder with one folder per participant")
    parser.add_argument(
        "--dry-run",
        action="store_true",
        help="show what is there and the work to do; write nothing",
    )
    parser.add_argument(
        "--allow-emptied",
        action="store_true",
        help="drop the results of participants whose folders are now empty or gone",
    )
    parser.add_argument(
        "--change-registry",
        action="store_true",
        help="take the champions of another registry than the one that the lake has used",
    )


def run(args: argparse.Namespace, settings: Settings) -> int:
    if args.dry_run:
        print(preview(args.photos, args.lake, settings, args.allow_emptied))
        return 0
    if args.change_registry and Lake(args.lake).exists():
        change_registry(Lake.open(args.lake), settings)
    summary = run_nightly(args.photos, args.lake, settings, allow_emptied=args.allow_emptied)
    print(summary.describe())
    if summary.mostly_failed:
        raise EgolakeError("Most of the files could not be read.")
    return 0
