"""Find the photos that best match some words or an example photo, one photo for each scene."""

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from egolake.cli.query_options import add_format, print_rows

if TYPE_CHECKING:
    from egolake.nightly.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="*", help='what the photo shows, such as "a glass of wine"')
    parser.add_argument(
        "--like", metavar="PATH", help="an example: a path that a search printed, or any picture"
    )
    parser.add_argument("--participant", metavar="ID", help="only this wearer's photos")
    parser.add_argument("--limit", type=int, default=20, metavar="N", help="default: 20")
    add_format(parser)


def run(args: Namespace, settings: "Settings") -> int:
    from egolake.lake.store import Lake
    from egolake.nightly.search import photo_search

    search = photo_search(Lake.open(args.lake))
    hits = search.find(" ".join(args.text), args.like, args.participant, args.limit)
    if hits.empty:
        print("There are no photos to search.", file=sys.stderr)
    if args.format == "table":
        hits = hits.drop(columns="photo_id").dropna(axis=1, how="all" if len(hits) else "any")
    print_rows(hits, args.format)
    return 0
