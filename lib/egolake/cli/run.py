"""Bring the lake up to date with the photos. Only what has changed is redone."""

import argparse
import json
import sys

from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.nightly.planning.inputs import Options
from egolake.nightly.previews.dry_run import preview
from egolake.nightly.run import run_nightly
from egolake.nightly.running.history import error_message
from egolake.nightly.running.progress import logged_progress
from egolake.nightly.settings import Settings
from egolake.nightly.summary import Summary
from egolake.training.registry.models import change_registry


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photos", metavar="PHOTOS", help="a folder with one folder per participant")
    parser.add_argument(
        "--dry-run",
        action="store_true",
        help="show what is there and the work to do; write nothing",
    )
    parser.add_argument(
        "--participant",
        action="append",
        default=[],
        metavar="ID",
        help="update only this participant; can be repeated",
    )
    parser.add_argument(
        "--redo",
        action="append",
        default=[],
        metavar="STEP",
        help="do this step again, and whatever its rows then change; can be repeated",
    )
    parser.add_argument(
        "--allow-emptied",
        action="store_true",
        help="drop the results of folders that are now empty or gone; their labels, corrections "
        "and exclusions are kept",
    )
    parser.add_argument(
        "--accept-losses",
        action="store_true",
        help="go on without labels, corrections or exclusions that are lost and cannot be "
        "restored. With --allow-emptied, also analyse a renamed folder under its new id: its "
        "exclusions follow, while its hold, labels and corrections stay with the old id",
    )
    parser.add_argument(
        "--format", choices=["text", "json"], default="text", help="of the summary (text)"
    )
    parser.add_argument(
        "--change-registry",
        action="store_true",
        help="take the champions of another registry than the one that the lake has used",
    )


def run(args: argparse.Namespace, settings: Settings) -> int:
    options = Options(args.allow_emptied, args.accept_losses, args.redo, args.participant)
    if args.dry_run:
        found = preview(args.photos, args.lake, settings, options)
        print(json.dumps(vars(found)) if args.format == "json" else found.describe())
        return 0
    summary = Summary()
    try:
        if args.change_registry and Lake(args.lake).exists():
            change_registry(Lake.open(args.lake), settings)
        with logged_progress(sys.stderr):
            run_nightly(args.photos, args.lake, settings, summary=summary, **vars(options))
    except BaseException as error:
        summary.error = error_message(error)
        raise
    finally:
        if args.format == "json":
            failures = [{"path": path, "reason": reason} for path, reason in summary.failures]
            print(json.dumps(summary.counts() | {"failures": failures, "notes": summary.notes}))
        elif text := summary.describe():
            print(text)
    if summary.reason:
        raise EgolakeError(summary.reason)
    return 0
