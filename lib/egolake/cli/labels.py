"""Import coders' labels: a table in egolake's format, or the Oxford or Doherty browser's."""

from argparse import ArgumentParser, Namespace
from collections import defaultdict
from pathlib import Path

from egolake.core.dates import parse_zone
from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.nightly.settings import Settings
from egolake.study.labels.files import read_label_file
from egolake.study.labels.importing import match_labels
from egolake.study.labels.mapping import AnnotationMapping
from egolake.study.labels.storing import store_labels


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a CSV or .xlsx file of labels")
    parser.add_argument(
        "--mapping", type=Path, help="for a browser's file: a table of annotation, kind, value"
    )
    parser.add_argument("--participant", help="whose labels these are, if the file does not say")
    parser.add_argument("--coder", metavar="NAME", help="who coded it, if no coder column says")
    parser.add_argument(
        "--coder-timezone",
        help="Oxford: the time zone of the coder's computer (default: the participant's)",
    )
    parser.add_argument(
        "--date-order", choices=["day_first", "month_first"], help="how to read 01/02/2024"
    )
    parser.add_argument(
        "--replace",
        action="store_true",
        help="go by this file alone: remove the labels that the same coder gave these "
        "participants in an earlier file of this name",
    )


def run(args: Namespace, settings: Settings) -> int:
    lake = Lake.open(args.lake)
    try:
        coder_zone = parse_zone(args.coder_timezone) if args.coder_timezone else None
    except ValueError as error:
        raise EgolakeError(f"--coder-timezone {error}.") from None
    kinds = settings.label_kinds()
    mapping = AnnotationMapping(args.mapping, kinds) if args.mapping else None
    order = args.date_order or settings.ingest.date_order
    file = read_label_file(args.file, mapping, order, kinds)
    if not file.rows:
        raise EgolakeError(f"{args.file} has no rows.")
    matches = match_labels(lake, file, args.participant, coder_zone, args.coder, args.replace)
    added, removed = store_labels(lake, matches.labels, args.file.name, args.replace)
    matched = len(file.rows) - len(matches.unmatched) - matches.left_out
    print(f"{matched} of {len(file.rows)} rows matched.")
    if matches.in_utc:
        print(f"Read as UTC, in which they are the photos' own times: {', '.join(matches.in_utc)}.")
    if matches.kept_on_photos:
        print(
            f"Rows that were imported before: {len(matches.kept_on_photos)}. They stay on the "
            "photos that they labelled then, although those photos' times or time zone have "
            "changed. To use the file's times instead, add --replace."
        )
    if matches.left_out:
        print(f"{matches.left_out} left out as not worn, not coded or mapped to no value.")
    if matches.unmatched:
        print(f"{len(matches.unmatched)} did not match:")
        _list(matches.unmatched)
    if not matches.labels:
        raise EgolakeError(f"No row of {args.file} labels a photo, so nothing was stored.")
    print(f"Labels added: {added}" + (f"; removed: {removed}." if args.replace else "."))
    return 0


def _list(unmatched: dict[int, str]) -> None:
    lines = defaultdict(list)
    for line, reason in sorted(unmatched.items()):
        lines[reason].append(str(line))
    for reason, numbers in lines.items():
        print(f"  line{'s' * (len(numbers) > 1)} {', '.join(numbers)}: {reason}")
