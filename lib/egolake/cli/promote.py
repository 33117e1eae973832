"""Make the newest version champion, if it passes the thresholds and is no worse."""

from argparse import ArgumentParser, Namespace

from egolake.cli import training_options as options
from egolake.core.errors import EgolakeError
from egolake.nightly.previews.promotion_impact import changes
from egolake.nightly.settings import Settings
from egolake.training.registry.models import Registry


def add_arguments(parser: ArgumentParser) -> None:
    options.add_source_arguments(parser)
    parser.add_argument("--version", type=int, help="this version instead of the newest")
    parser.add_argument("--force", action="store_true", help="skip the scores, as to roll back")
    parser.add_argument(
        "--dry-run",
        action="store_true",
        help="show the decision, and how minutes and counts would change; change nothing",
    )


def run(args: Namespace, settings: Settings) -> int:
    from egolake.training.promote import Promotion
    from egolake.training.validation_sample import ValidationSample

    if args.force and args.version is None:
        raise EgolakeError("--force needs --version, to say which version to make champion.")
    source = options.chosen_source(args, settings)
    registry = Registry.of(source.lake.root, settings)
    if not args.dry_run:
        registry.ensure_starters()
    promotion = Promotion(source, registry, args.version)
    decision = promotion.decide(options.measure_minutes(source, settings), args.force)
    subject = f"{source.task.name.capitalize()} version {promotion.candidate.version}"
    if args.dry_run:
        outcome = "be the champion" if decision.accepted else "be refused"
        print(f"{subject} would {outcome}: {decision.reason}.\n")
        if not promotion.blocker:
            print(changes(source.lake, settings, promotion.candidate, promotion.to_beat) + "\n")
        print(ValidationSample.of(source.lake).cost_of(promotion.candidate))
        print("Dry run: nothing was changed.")
        return 0
    decision = promotion.apply(decision)
    if not decision.accepted:
        raise EgolakeError(f"{subject} is refused: {decision.reason}.")
    print(f"{subject} is the champion: {decision.reason}.")
    return 0
