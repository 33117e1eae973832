"""The command-line options that train, evaluate and promote share."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from egolake.core.errors import EgolakeError
from egolake.core.yaml_text import parse_yaml
from egolake.lake.store import Lake
from egolake.nightly.catalogue import find_task
from egolake.nightly.previews.promotion_impact import coded_minutes
from egolake.nightly.settings import Settings
from egolake.nightly.tasks import TASKS
from egolake.training.configurations import find_configuration
from egolake.training.minutes import MeasureMinutes
from egolake.training.source import ExampleSource
from egolake.training.task import Configuration, Task


def add_source_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task", help=f"{', '.join(TASKS)}, or the name of a question")
    files = parser.add_mutually_exclusive_group()
    files.add_argument(
        "--series", type=Path, metavar="FILE", help="labelled series, in place of the lake's"
    )
    files.add_argument("--images", type=Path, metavar="FOLDER", help="group photos, for cohesion")
    parser.add_argument("--image-labels", type=Path, metavar="FILE", help="their labels, as CSV")


def add_configuration_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--configuration", metavar="NAME", help="from mlflow/configurations, or a YAML file"
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="change one setting of the configuration",
    )
    parser.add_argument("--seed", type=int, default=0)


def chosen_source(args: Namespace, settings: Settings) -> ExampleSource:
    """With files, the lake only has to hold the registry, so it is made if it is missing."""
    task = find_task(args.task, settings)
    named = {"series": args.series, "images": args.images, "image_labels": args.image_labels}
    files = {option: path for option, path in named.items() if path}
    for path in files.values():
        if not path.exists():
            raise EgolakeError(f"There is no {path}.")
    is_new = (args.series or args.images) and not Lake(args.lake).exists()
    lake = Lake.create(args.lake) if is_new else Lake.open(args.lake)
    return ExampleSource(task, lake, files, getattr(args, "same_extractors", False))


def measure_minutes(source: ExampleSource, settings: Settings) -> MeasureMinutes:
    return partial(coded_minutes, source.lake, settings, source.task.label_kind)


def chosen_configuration(task: Task, args: Namespace) -> tuple[str, Configuration]:
    if not 0 <= args.seed < 2**31:
        raise EgolakeError(f"--seed must be from 0 to {2**31 - 1}.")
    return find_configuration(task, args.configuration, dict(map(_change, args.set)))


def _change(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    with suppress(EgolakeError):
        if equals:
            return name.strip(), parse_yaml(value, "--set")
    raise EgolakeError(f"--set takes NAME=VALUE, such as epochs=20, and was given {text}.")
