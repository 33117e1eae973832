"""Keep files, folders or a time span out of the analysis; list or lift such exclusions."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import cache

import pandas as pd

from egolake.core.dates import DateOrder, parse_datetime
from egolake.core.errors import EgolakeError
from egolake.core.words import counted
from egolake.lake.store import Lake
from egolake.nightly.settings import Settings
from egolake.study.exclusions import (
    FileFinder,
    Row,
    excluded_files,
    exclusion_rows,
    file_exclusion,
    typed_exclusion,
)
from egolake.study.load import stored_zones
from egolake.study.participant import matching_ids
from egolake.study.paths import PathIndex
from egolake.study.timeline import FILE_COLUMNS, read_anchors
from egolake.study.zones import Zones


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("participant", nargs="?", metavar="PARTICIPANT")
    parser.add_argument("paths", nargs="*", metavar="PATH", help="a photo, video or folder")
    parser.add_argument("--start", help="as '2024-01-31 14:30', in the participant's local time")
    parser.add_argument("--end", help="inclusive; a date alone stands for its whole day")
    parser.add_argument("--list", action="store_true", help="show the exclusions")
    parser.add_argument(
        "--lift", metavar="ID", help="remove the exclusion that --list gives this id"
    )


def run(args: Namespace, settings: Settings) -> int:
    is_adding = bool(args.paths or args.start or args.end)
    if is_adding + args.list + bool(args.lift) != 1 or (is_adding and not args.participant):
        raise EgolakeError(
            "Give a participant with paths or with --start and --end; or --list; or --lift ID."
        )
    if bool(args.start) != bool(args.end):
        raise EgolakeError("A span needs both --start and --end.")
    lake = Lake.open(args.lake)
    zones = stored_zones(lake.read("participants"))
    participant_id = args.participant and _participant(args.participant, lake, zones)
    if args.list:
        rows = lake.read("exclusions", participant_id).sort_values(["participant_id", "entered_at"])
        print("\n".join(_described(rows, zones)) or "There are no exclusions.")
    elif args.lift:
        _lift(lake, args.lift)
    else:
        _add(lake, participant_id, zones, args, settings.ingest.date_order)
    return 0


def _participant(written: str, lake: Lake, zones: dict[str, Zones]) -> str:
    if written in lake.withdrawn():
        raise EgolakeError(
            f"Participant {written} has withdrawn; none of their photos is analysed."
        )
    found = matching_ids(written, zones)
    if len(found) != 1:
        raise EgolakeError(
            f"The lake has no participant {written!r}; before their first run, use exclusions.csv."
        )
    return found[0]


def _add(
    lake: Lake,
    participant_id: str,
    zones: dict[str, Zones],
    args: Namespace,
    order: DateOrder | None,
) -> None:
    files = lake.read("files", participant_id, FILE_COLUMNS)
    try:
        new = list(_of_paths(lake, participant_id, args.paths, files))
        if args.start:
            start, end = parse_datetime(args.start, order), parse_datetime(args.end, order)
            new.append(typed_exclusion(participant_id, zones[participant_id], start, end, files))
    except ValueError as error:
        raise EgolakeError(f"Nothing was excluded: {error}.") from None
    rows = exclusion_rows(new, "command")
    lake.add("exclusions", rows)
    analysed = (excluded_files(files, rows) & (files.status == "accepted")).sum()
    print("\n".join(_described(rows, zones)))
    print(f"Analysed photos that the next `egolake run` takes out of the results: {analysed}.")


def _of_paths(
    lake: Lake, participant_id: str, paths: list[str], files: pd.DataFrame
) -> Iterator[Row]:
    index, content_ids = PathIndex(files.path), dict(zip(files.path, files.content_id, strict=True))
    delivered_since = cache(lambda: FileFinder(lake.photos_root, participant_id))
    for written in paths:
        if path := index.find(written):
            yield file_exclusion(participant_id, path, map(content_ids.get, index.files_at(path)))
        elif row := delivered_since().exclusion(written):
            yield row
        else:
            raise ValueError(f"{participant_id} has no file or folder {written!r}")


def _lift(lake: Lake, exclusion_id: str) -> None:
    rows = lake.read("exclusions")
    rows = rows[rows.exclusion_id == exclusion_id]
    if rows.empty:
        raise EgolakeError(f"There is no exclusion {exclusion_id}; --list shows their ids.")
    lake.remove("exclusions", rows.participant_id.iloc[0], "exclusion_id", [exclusion_id])
    print("Lifted. The next `egolake run` analyses its photos, unless another exclusion has them.")
    if rows.source.iloc[0] == "exclusions.csv":
        print("Take its row out of exclusions.csv too, or that run adds it again.")


def _described(rows: pd.DataFrame, zones: dict[str, Zones]) -> Iterator[str]:
    for row in rows.itertuples():
        what = row.path
        if pd.notna(row.started_at):
            local = zones.get(row.participant_id, Zones("UTC")).local
            what = f"{local(row.started_at)} to {local(row.ended_at)}"
            if photos := len(read_anchors(row.anchors)):
                what += f", {counted(photos, 'photo')}"
        yield f"{row.exclusion_id}  {row.participant_id}  {what}  ({row.source})"
