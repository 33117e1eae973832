"""Code and check days against their photos, or let a participant look through their own."""

import sys
from argparse import ArgumentParser, Namespace
from functools import partial

from egolake.core.errors import EgolakeError
from egolake.core.locations import locate
from egolake.lake.store import Lake
from egolake.nightly.settings import Settings
from egolake.review.app import create_app
from egolake.review.own_photos import OwnPhotos
from egolake.review.participant_app import create_participant_app
from egolake.review.server import listen
from egolake.review.wearer import CodingSession
from egolake.study.labels.importing import known_coders
from egolake.study.labels.rows import coder_name
from egolake.study.participant import matching_ids


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--participant",
        metavar="ID",
        help="the participant's own view: only their photos, held ones too, and no results",
    )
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
    if args.participant is None:
        make_app = partial(create_app, lake, session=_session(lake, args, settings))
    else:
        make_app = partial(create_participant_app, _own_photos(lake, args))
    server, link = listen(make_app, args.port)
    # No browser is started: its command line would show the token to every user of the machine.
    keeper = "yourself" if args.participant is None else "yourself and the participant"
    print(f"Open this link, and keep it to {keeper}. Ctrl+C stops.", file=sys.stderr)
    print(link, flush=True)
    server.run()
    return 0


def _session(lake: Lake, args: Namespace, settings: Settings) -> CodingSession:
    coder = coder_name(args.coder, known_coders(lake))
    if args.blind and not coder:
        raise EgolakeError("--blind needs --coder NAME, to tell whose answers may be shown.")
    return CodingSession(coder, args.blind, settings, unblinds_sample=args.unblind)


def _own_photos(lake: Lake, args: Namespace) -> OwnPhotos:
    if args.coder or args.blind or args.unblind:
        raise EgolakeError("--participant cannot be combined with --coder, --blind or --unblind.")
    if args.participant in lake.withdrawn():
        raise EgolakeError(f"Participant {args.participant} has withdrawn.")
    found = matching_ids(args.participant, lake.participants())
    if len(found) != 1:
        raise EgolakeError(
            f"The lake has no participant {args.participant!r}. For a new one, write `yes` under "
            "`hold` in participants.csv and run `egolake run`, which then only lists their photos."
        )
    own = OwnPhotos(lake, found[0])
    for warning in own.warnings():
        print(warning, file=sys.stderr)
    if own.listed.empty:
        raise EgolakeError(f"The lake lists no photo of {own.id} that can be shown.")
    return own
