"""Score the champion beside baselines, on participants whom it was not trained on."""

import json
from argparse import ArgumentParser, Namespace

from egolake.cli import training_options as options
from egolake.core.errors import EgolakeError
from egolake.nightly.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    options.add_source_arguments(parser)
    parser.add_argument("--format", choices=["table", "json"], default="table")
    subject = parser.add_mutually_exclusive_group()
    subject.add_argument("--version", type=int, help="score this version instead")
    subject.add_argument(
        "--cross-validate",
        action="store_true",
        help="score a configuration instead, training it with each participant held out in turn",
    )
    options.add_configuration_arguments(parser)


def run(args: Namespace, settings: Settings) -> int:
    from egolake.training.evaluate import cross_validate, evaluate

    if (args.configuration or args.set) and not args.cross_validate:
        raise EgolakeError("--configuration and --set go with --cross-validate.")
    source = options.chosen_source(args, settings)
    if args.cross_validate:
        name, configuration = options.chosen_configuration(source.task, args)
        evaluation = cross_validate(source, name, configuration, args.seed)
    else:
        evaluation = evaluate(source, args.version, options.measure_minutes(source, settings))
    is_json = args.format == "json"
    print(json.dumps(evaluation.to_json(), indent=2) if is_json else evaluation.to_text())
    return 0
