"""Put the JARs and models that the settings need into a folder, for a server with no internet."""

import argparse
import os
from pathlib import Path

from egolake.core.locations import cache_dir
from egolake.lake.jars import jars
from egolake.lake.store import Lake
from egolake.nightly.catalogue import STEPS
from egolake.nightly.champions import Champions
from egolake.nightly.settings import Settings
from egolake.training.registry.models import Registry


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, help="the folder to fill (default: this machine's cache)"
    )
    parser.add_argument(
        "--s3", action="store_true", help="also the JARs for a lake on s3a:// (700 MB)"
    )


def run(args: argparse.Namespace, settings: Settings) -> int:
    if args.out:
        os.environ["EGOLAKE_CACHE"] = str(args.out)
    jars(args.s3)
    registry = Registry.of(Lake.open(args.lake).root, settings) if args.lake else None
    champions = Champions(registry, settings)
    for step in STEPS:
        if step.prepare and step.is_enabled(settings):
            champions.prepare(step)
    settings.objects.model_folder()  # Review finds heads with it, for a blurred picture.
    print(f"Copy {cache_dir()} to the server, and set EGOLAKE_CACHE to it there.")
    return 0
