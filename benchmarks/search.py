"""Time and memory of search: python benchmarks/search.py [--embeddings 100000 2000000]

The lake is staged as `egolake maintain` leaves it, with random embeddings and no pictures. Two
million embeddings take 7 GB in the temporary folder.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from statistics import median

import numpy as np
import pandas as pd
import pyarrow as pa

from egolake.core.runs import unit_rows
from egolake.lake.parquet import write_file
from egolake.lake.store import Lake
from egolake.nightly.settings import Settings

DAYS, PHOTOS_A_DAY, PHOTOS_PER_EMBEDDING, WIDTH = 10, 1000, 5, 768
PER_WEARER = DAYS * PHOTOS_A_DAY // PHOTOS_PER_EMBEDDING
QUERIES = ("a dog", "a glass of wine", "a bicycle", "a laptop", "a beach", "a supermarket")
MOST_IN_REVIEW = 300_000


def wearer_tables(lake: Lake) -> dict[str, pa.Table]:
    """One wearer's rows. A column that search does not use is left empty."""
    number = np.arange(DAYS * PHOTOS_A_DAY)
    seconds = number // PHOTOS_A_DAY * 86400 + number % PHOTOS_A_DAY * 30
    times = pd.Series(pd.Timestamp("2025-01-01 08:00Z") + pd.to_timedelta(seconds, "s"))
    photos = pd.DataFrame({"taken_at": times, "day": times.dt.date, "utc_offset_minutes": 0})
    photos["photo_id"] = photos["content_id"] = [f"{each:016x}" for each in number]
    photos = photos.assign(path="p/" + photos["photo_id"] + ".jpg", status="accepted")
    tables = {}
    for name, rows in (
        ("photos", photos),
        ("files", photos),
        ("contexts", photos[::PHOTOS_PER_EMBEDDING]),
    ):
        schema = lake.table(name).contract.arrow
        columns = [
            pa.array(rows[f.name], f.type) if f.name in rows else pa.nulls(len(rows), f.type)
            for f in schema
        ]
        tables[name] = pa.table(columns, schema)
    return tables


def stage(folder: str, embeddings: int) -> None:
    lake, random = Lake.create(folder), np.random.default_rng(0)
    lake.record_inputs(f"{folder}/no photos", Settings())
    base = unit_rows(random.standard_normal((PER_WEARER, WIDTH), np.float32))
    for name, rows in wearer_tables(lake).items():
        table, files = lake.table(name), []
        for wearer in range(embeddings // PER_WEARER):
            own = {"participant_id": pa.repeat(f"p{wearer:04d}", len(rows))}
            if name == "contexts":
                signs = random.choice(np.array([-1, 1], np.float32), WIDTH)
                own["embedding"] = pa.FixedSizeListArray.from_arrays((base * signs).ravel(), WIDTH)
            columns = [
                own[f.name].cast(f.type) if f.name in own else rows[f.name] for f in rows.schema
            ]
            files.append(write_file(table.folder, table.contract, pa.table(columns, rows.schema)))
        table.replace_files([], files)


def command(folder: str) -> str:
    start = time.perf_counter()
    arguments = [sys.executable, "-m", "egolake", "search", QUERIES[0], "--lake", folder]
    _, status, usage = os.wait4(subprocess.Popen(arguments, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit("The search failed.")
    return (
        f"{time.perf_counter() - start:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} CPU s, "
        f"peak {usage.ru_maxrss / 1024:.0f} MB"
    )


def in_review(folder: str) -> str:
    from egolake.review.app import create_app
    from egolake.review.wearer import CodingSession

    client, times = create_app(Lake.open(folder), "token", CodingSession()).test_client(), []
    for text in QUERIES:
        wall, cpu = time.perf_counter(), time.process_time()
        assert client.get("/token/api/search", query_string={"text": text}).status_code == 200
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    later = [median(column) for column in zip(*times[1:], strict=True)]
    return "first {:.1f} s, {:.1f} CPU s; later {:.2f} s, {:.2f} CPU s".format(*times[0], *later)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--embeddings", type=int, nargs="+", default=[100_000, 2_000_000])
    for size in parser.parse_args().embeddings:
        # In a process of their own, because a child's peak starts from the size of its parent.
        with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1) as pool:
            pool.submit(stage, scratch, size).result()
            print(f"{size:,} embeddings, egolake search: {command(scratch)}", flush=True)
            if size <= MOST_IN_REVIEW:
                print(f"{size:,} embeddings, review: {pool.submit(in_review, scratch).result()}")
