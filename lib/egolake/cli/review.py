"""Check a day against its photos, and enter labels, corrections and exclusions."""

import sys
from argparse import ArgumentParser, Namespace

from egolake.core.errors import EgolakeError
from egolake.core.locations import locate
from egolake.lake.store import Lake
from egolake.nightly.settings import Settings
from egolake.review.server import listen


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=0, help="on 127.0.0.1 (default: any free one)")


def run(args: Namespace, settings: Settings) -> int:
    if not 0 <= args.port < 2**16:
        raise EgolakeError("--port must be between 0 and 65535.")
    lake = Lake.open(args.lake)
    if not locate(lake.photos_root).is_dir():
        raise EgolakeError(f"The last run's photo folder {lake.photos_root} is not there.")
    server, link = listen(lake, args.port)
    # No browser is started: its command line would show the token to every user of the machine.
    print("Open this link, and keep it to yourself. Ctrl+C stops.", file=sys.stderr)
    print(link, flush=True)
    server.run()
    return 0
