"""The `egolake` command, which the spark-submit jobs call too."""

import argparse
import gc
import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from egolake import __version__
from egolake.core.errors import EgolakeError

if TYPE_CHECKING:
    from egolake.lake.store import Lake
    from egolake.nightly.settings import Settings

# Only the chosen command's module is imported, and nothing slow before it: some take seconds.
COMMANDS = {
    "demo": "stage a small cohort and run everything on it",
    "run": "the nightly job: bring the lake up to date with the photos",
    "status": "how fresh the lake is, and what the last run did",
    "sql": "query the tables and views",
    "search": "find photos by words, or by an example photo",
    "prompts": "add to each row of a file of survey prompts what happened before it",
    "catalog": "print SQL that makes the tables and views known to your own Spark",
    "report": "write the cohort's and each participant's pages",
    "review": "code and check days, or show a participant their own photos",
    "export": "write a frozen release for R, SPSS or a spreadsheet",
    "labels": "import coders' labels",
    "sample": "draw days at random for coders",
    "validate": "compare the models' results with the coders'",
    "train": "train and register a model",
    "evaluate": "score the champion beside baselines",
    "promote": "put a model into the nightly job, if it passes the gate",
    "correct": "merge or split people, or mark one as the wearer or not a person",
    "exclude": "keep files or a time span out of the analysis",
    "erase": "withdraw a participant",
    "maintain": "compact the tables and delete superseded files",
    "fetch": "download JARs and models for a server with no internet",
}
WITHOUT_LAKE = {"demo", "fetch"}
ONLY_READING = {"status", "sql", "search", "prompts", "report", "export", "validate", "evaluate"}
# A calibration file that has since been moved must not stand in the way of these.
IGNORING_OLD_SETTINGS = {"sql", "search", "catalog", "status", "erase", "maintain"}


def main(argv: Sequence[str] | None = None) -> int:
    with _without_collecting() if argv is None else nullcontext():
        argv = sys.argv[1:] if argv is None else argv
        args = _parser(argv[0] if argv else "").parse_args(argv)
        from egolake.lake.failures import plain_failures
        from egolake.nightly.settings import load_settings
    # Warnings reach stderr through logging's handler of last resort.
    logging.getLogger("egolake").setLevel(logging.DEBUG if args.verbose else logging.WARNING)
    try:
        with plain_failures():
            given = args.config and load_settings(args.config)
            with _opened(args) as lake:
                return args.handler(args, _settings(args.command, given, lake))
    except (EgolakeError, BrokenPipeError) as error:
        if args.verbose:
            raise
        if not isinstance(error, BrokenPipeError):
            print(f"egolake: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("egolake: interrupted.", file=sys.stderr)
        return 130


@contextmanager
def _without_collecting() -> Iterator[None]:
    """What imports create lives until the process ends, so the garbage collector can skip it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _parser(chosen: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="egolake", description="Social patterns from wearable-camera photos."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose)
        if name != chosen:
            continue
        module = import_module(f"egolake.cli.{name}")
        command.description = module.__doc__
        module.add_arguments(command)
        command.add_argument(
            "--lake", required=name not in WITHOUT_LAKE, help="the lake's folder or s3a:// address"
        )
        command.add_argument(
            "--config", type=Path, help="study.yaml (default: the settings of the lake's last run)"
        )
        command.add_argument(
            "--verbose", action="store_true", help="show Spark's log and tracebacks"
        )
        command.set_defaults(handler=module.run)
    return parser


@contextmanager
def _opened(args: argparse.Namespace) -> Iterator["Lake | None"]:
    """A command that only reads may be given a temporary copy as its --lake."""
    from egolake.lake.store import Lake
    from egolake.nightly.migrations import open_lake, open_to_read

    dry_run = args.command == "run" and args.dry_run
    if not (args.lake and Lake(args.lake).exists()):
        yield None
    elif dry_run or args.command in ONLY_READING or (args.command == "exclude" and args.list):
        with open_to_read(args.lake, dry_run, needs_room=args.command == "evaluate") as lake:
            args.lake = str(lake.root)
            yield lake
    else:
        yield open_lake(args.lake)


def _settings(command: str, given: "Settings | None", lake: "Lake | None") -> "Settings":
    from egolake.nightly.migrations import awaits_first_run
    from egolake.nightly.settings import Settings

    if lake and command != "run" and awaits_first_run(lake):
        logging.getLogger(__name__).warning(
            "An earlier egolake made this lake's results; what this one adds, such as minutes "
            "alone, is empty until `egolake run`."
        )
    # Forgetting --config once must not switch expression analysis back on, or redo a whole study.
    if lake and not given:
        try:
            return lake.last_settings(Settings)
        except EgolakeError:
            if command not in IGNORING_OLD_SETTINGS:
                raise
    return given or Settings()
