"""Compare the models' own results with the coders', and correct means for their error."""

import logging
from argparse import ArgumentParser, Namespace

from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.nightly.freshness import check_freshness
from egolake.nightly.settings import Settings
from egolake.results.cohort import Cohort
from egolake.results.groups import compared_groups
from egolake.results.validation.check import validate
from egolake.results.validation.printing import to_json, to_text
from egolake.results.waiting import waiting

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--by",
        action="append",
        metavar="COLUMN",
        help="a column of participants.csv (default: each that has a few groups)",
    )
    parser.add_argument("--format", choices=["table", "json"], default="table")


def run(args: Namespace, settings: Settings) -> int:
    cohort = Cohort(Lake.open(args.lake)).pinned()
    if cohort.lake.is_half_updated():
        raise EgolakeError(
            "The lake is half-updated, so its tables may disagree; wait for the run that is under "
            "way, or repeat the one that was cut short."
        )
    freshness = check_freshness(cohort.lake)
    freshness.require("validate", allow_behind=True)
    if freshness.behind:
        uses = "The check compares the last run's results with the latest labels."
        log.warning(" ".join([*freshness.behind, uses]))
    with waiting("Comparing the models with the coders"):
        found = validate(cohort, settings, compared_groups(cohort, args.by, "--by"))
    print(to_json(found) if args.format == "json" else to_text(found), end="")
    return 0
