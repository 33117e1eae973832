"""CPU seconds of each page of review: python benchmarks/review_pages.py LAKE PARTICIPANT FOLDER

It copies that participant's first day into a large lake in FOLDER, with 1,000 participants of 14
days and one of 180, and asks both lakes for the same pages.
"""

import argparse
import os
import shutil
import time
from datetime import timedelta
from pathlib import Path
from typing import Any

import pandas as pd

from egolake.lake.contracts import contracts
from egolake.lake.parquet import DataFile, participant_folder, write_file
from egolake.lake.store import Lake
from egolake.nightly.migrations import open_lake
from egolake.nightly.settings import Settings
from egolake.review.app import create_app
from egolake.review.own_photos import OwnPhotos
from egolake.review.participant_app import create_participant_app
from egolake.review.wearer import CodingSession

UNREAD = ("scenes", "contexts", "event_windows")
"""Large tables that these pages do not read."""
SAME_EVERY_DAY = ("participant_id", "person_id")
THUMBNAILS = 48


def repeated(rows: pd.DataFrame, days: int) -> pd.DataFrame:
    if "day" not in rows or rows.empty:
        return rows
    rows, copies = rows[rows["day"] == rows["day"].dropna().min()], []
    ids = [name for name in rows if name.endswith("_id") and name not in SAME_EVERY_DAY]
    for copy in range(days):
        suffix, shift = f"x{copy}" if copy else "", timedelta(days=copy)
        changed = {name: rows[name].map(f"{{}}{suffix}".format, "ignore") for name in ids}
        changed |= {name: rows[name] + shift for name in ["day", *rows.select_dtypes("datetimetz")]}
        copies.append(rows.assign(**changed))
    return pd.concat(copies, ignore_index=True)


def enlarge(small: Lake, name: str, folder: Path, participants: int) -> Lake:
    """The other participants' files are hard links to one, which holds no participant's id."""
    shutil.copytree(small.root.path, folder)
    lake = Lake.open(folder)
    for table, contract in contracts().items():
        if table in UNREAD or "participant_id" not in contract.key:
            continue
        if (rows := small.read(table, name)).empty:
            continue
        stored, long, short = lake.table(table), repeated(rows, 180), repeated(rows, 14)
        if table == "files":
            long, short = (it.assign(path=it["path"] + it["photo_id"]) for it in (long, short))
        first = write_file(stored.folder, contract, contract.conform(short))
        added = [write_file(stored.folder, contract, contract.conform(long))]
        for other in (f"copy{number:04}" for number in range(participants)):
            (own := participant_folder(stored.folder, other)).mkdir()
            os.link(first.path, path := (own / "copy.parquet").path)
            span = first.first_day, first.last_day
            added.append(DataFile(path, other, *span, first.size_bytes, first.rows, 0))
        stored.replace_files(
            [file for file in stored.files() if file.participant_id == name], added
        )
    return lake


def timings(lake: Lake, name: str) -> dict[str, float]:
    session = CodingSession("benchmark", settings=lake.last_settings(Settings))
    coder = create_app(lake, "t", session).test_client()
    own = create_participant_app(OwnPhotos(lake, name), "t").test_client()
    photos = lake.read("photos", name, ["photo_id", "day", "taken_at"]).sort_values("taken_at")
    ids, where = list(photos["photo_id"]), {"participant": name, "day": photos["day"].min()}
    seconds: dict[str, float] = {}

    def ask(
        page: str, path: str, body: dict | None = None, client: Any = coder, **query: Any
    ) -> dict:
        start = time.process_time()
        method = client.get if body is None else client.post
        response = method(f"/t/{path}", query_string=where | query, json=body)
        assert response.status_code == 200, response.text
        seconds[page] = seconds.get(page, 0) + time.process_time() - start
        return response.json

    ask("list of days", "api/days")
    ask("whether the lake is behind", "api/problems")
    ask("a wearer's first day", "api/day")
    for photo_id in ids[:THUMBNAILS]:
        ask("a screen of thumbnails", f"photo/{photo_id}", size="small")
    span = {"first": ids[0], "last": ids[9]}
    ask("an answer, and the day again", "api/label", {"kind": "setting", "value": "indoors"} | span)
    entry = ask("an answer, and the day again", "api/day")["history"][0]["id"]
    ask("list of days again", "api/days")
    ask("undo", "api/undo", {"entry": entry})
    ask("a sampled moment", "api/moment", photo=ids[20])
    ask("people", "api/people")
    ask("the participant's first day", "api/days", client=own)
    ask("the participant's first day", "api/photos", client=own)
    for action in ("exclude", "restore"):
        ask(f"the participant's {action}", f"api/{action}", {"photos": ids[:10]}, own)
        ask(f"the participant's {action}", "api/days", client=own)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake", metavar="LAKE")
    parser.add_argument("participant", metavar="PARTICIPANT")
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--participants", type=int, default=1000)
    args = parser.parse_args()
    small, large = args.folder / "small", args.folder / "large"
    if not large.exists():
        shutil.copytree(open_lake(args.lake).root.path, small)
        enlarge(Lake.open(small), args.participant, large, args.participants)
    found = {lake.name: timings(open_lake(lake), args.participant) for lake in (small, large)}
    print(pd.DataFrame(found).round(2).to_string())


if __name__ == "__main__":
    main()
