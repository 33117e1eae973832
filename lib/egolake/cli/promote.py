"""Make the newest version champion, if it passes the thresholds and is no worse."""

from argparse import ArgumentParser, Namespace

from egolake.cli import training_options as options
from egolake.core.errors import EgolakeError
from egolake.nightly.catalogue import find_task
from egolake.nightly.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    options.add_source_arguments(parser)
    parser.add_argument("--version", type=int, help="this version instead of the newest")
    parser.add_argument("--force", action="store_true", help="skip the scores, as to roll back")


def run(args: Namespace, settings: Settings) -> int:
    from egolake.training.promote import promote

    source = options.chosen_source(args, settings)
    version, decision = promote(find_task(args.task, settings), source, args.version, args.force)
    subject = f"{args.task.capitalize()} version {version.version}"
    if not decision.accepted:
        raise EgolakeError(f"{subject} is refused: {decision.reason}.")
    print(f"{subject} is the champion: {decision.reason}.")
    return 0
