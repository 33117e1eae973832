"""Check a day against its photos, and enter labels, corrections and exclusions."""

import sys
from argparse import ArgumentParser, Namespace

from egolake.core.errors import EgolakeError
from egolake.core.locations import locate
from egolake.lake.store import Lake
from egolake.nightly.settings import Settings
from egolake.review.server import listen
from egolake.review.wearer import CodingSession
from egolake.study.labels.importing import known_coders
from egolake.study.labels.rows import coder_name


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--coder", metavar="NAME", help="who is coding; stored with each entry")
    blinding = parser.add_mutually_exclusive_group()
    blinding.add_argument(
        "--blind",
        action="store_true",
        help="hide the models' and other coders' answers on every day, not only on sampled days",
    )
    blinding.add_argument(
        "--unblind",
        action="store_true",
        help="show those answers on sampled days too; what you enter then does not validate them",
    )
    parser.add_argument("--port", type=int, default=0, help="on 127.0.0.1 (default: any free one)")


def run(args: Namespace, settings: Settings) -> int:
    if not 0 <= args.port < 2**16:
        raise EgolakeError("--port must be between 0 and 65535.")
    lake = Lake.open(args.lake)
    if not locate(lake.photos_root).is_dir():
        raise EgolakeError(f"The last run's photo folder {lake.photos_root} is not there.")
    coder = coder_name(args.coder, known_coders(lake))
    if args.blind and not coder:
        raise EgolakeError("--blind needs --coder NAME, to tell whose answers may be shown.")
    session = CodingSession(coder, args.blind, settings, unblinds_sample=args.unblind)
    server, link = listen(lake, args.port, session)
    # No browser is started: its command line would show the token to every user of the machine.
    print("Open this link, and keep it to yourself. Ctrl+C stops.", file=sys.stderr)
    print(link, flush=True)
    server.run()
    return 0
