"""Train a model on coders' labels, score it on held-out participants and register it."""

import shlex
import sys
from argparse import ArgumentParser, Namespace

from egolake.cli import training_options as options
from egolake.core.errors import EgolakeError
from egolake.core.words import counted
from egolake.nightly.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    options.add_source_arguments(parser)
    options.add_configuration_arguments(parser)
    parser.add_argument(
        "--hold-out",
        action="append",
        default=[],
        metavar="PARTICIPANT",
        help="keep this participant for testing, now and in later versions",
    )
    parser.add_argument(
        "--use-sample",
        action="store_true",
        help="also learn from the labels of the validation sample, which shrinks the validation",
    )
    parser.add_argument("--search", choices=["grid", "random"], help="tune on Spark first")
    parser.add_argument("--trials", type=int, default=20, help="for random search (default: 20)")
    parser.add_argument("--workers", type=int, default=1, help="train across this many Spark tasks")
    parser.add_argument(
        "--same-extractors",
        action="store_true",
        help="the series were made by the extractors that the settings name",
    )


def run(args: Namespace, settings: Settings) -> int:
    from egolake.training.search import Search
    from egolake.training.train import train
    from egolake.training.validation_sample import ValidationSample

    if args.workers < 1:
        raise EgolakeError("--workers must be at least 1.")
    source = options.chosen_source(args, settings)
    version, evaluation = train(
        source,
        *options.chosen_configuration(source.task, args),
        seed=args.seed,
        workers=args.workers,
        hold_out=args.hold_out,
        search=Search(args.search, args.trials) if args.search else None,
        use_sample=args.use_sample,
    )
    print(evaluation.to_text())
    print(f"\nRegistered {version.task} version {version.version}.")
    print(ValidationSample.of(source.lake).cost_of(version))
    print(
        f"Trained on {counted(len(version.participants), 'participant')}; held out "
        f"{', '.join(version.held_out) or 'nobody'}. Its MLflow run is {version.run_id}. "
        f"`egolake promote {shlex.quote(version.task)}` puts it to use.",
        file=sys.stderr,
    )
    return 0
