"""Commits beside other writers."""

from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
from support.entries import enter_label
from support.lakes import ODD_ID, assert_same, contents
from support.nightly import run_in_process

from egolake.lake import commits
from egolake.lake.row_digests import combined, day_digests


@pytest.mark.parametrize("command", ["compact", "remove", "update"])
def test_a_commit_that_loses_to_a_coders_is_made_again(lake, monkeypatch, command):
    photos = lake.read("photos", "007")
    for value in ("eating", "walking", "reading"):
        enter_label(lake, "007", photos, value=value)
    first, second, _ = lake.read("labels").label_id
    stored = lake.read("labels")[1:2]
    removable, opened = commits._removable, []

    def overtaken(folder):
        opened.append(table := removable(folder))
        if len(opened) == 1:
            lake.remove("labels", "007", "label_id", [first])
            lake.table("labels").compact()
        return table

    monkeypatch.setattr(commits, "_removable", overtaken)
    change, values = {
        "compact": (lake.table("labels").compact, ["walking", "reading"]),
        "remove": (lambda: lake.remove("labels", "007", "label_id", [second]), ["reading"]),
        "update": (
            lambda: lake.update("labels", stored, stored.assign(value="cooking")),
            ["cooking", "reading"],
        ),
    }[command]
    change()
    assert len(opened) == 4
    assert lake.read("labels").value.tolist() == values
    assert not lake.table("labels").watermarks.lost_until()


def test_coders_at_the_same_moment_lose_nothing(lake):
    photos = lake.read("photos", "007")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: enter_label(lake, "007", photos, value=str(n)), range(12)))
    assert sorted(lake.read("labels").value.astype(int)) == list(range(12))
    assert not lake.table("labels").watermarks.lost_until()


@pytest.mark.spark
def test_rows_that_their_spark_doubles_are_mended(small_study, lake, spark):
    """Spark spells an accented id differently in the log, so its files outlived their removal."""
    address = f"delta.`{lake.uri('interactions')}`"
    spark.sql(f"INSERT INTO {address} SELECT * FROM {address}")
    assert len(lake.read("interactions", ODD_ID)) == 2
    assert "in interactions" in run_in_process(small_study[0], lake).describe()
    assert_same(contents(lake), contents(small_study[1]))
    assert spark.sql(f"SELECT participant_id FROM {address}").count() == 3


def test_a_digest_follows_every_value_and_nothing_else():
    columns = {"n": [1, None, 3], "name": ["a", "b", None], "series": [[1.0, 2.0], [], None]}
    rows = pa.table(columns)
    assert day_digests(rows) == combined(day_digests(rows.take(at)) for at in ([2], [1, 0]))
    assert day_digests(rows) == day_digests(rows.append_column("new", pa.nulls(3, pa.string())))
    others = [
        {"n": [None, 1, 3]},
        {"n": [1, 0, 3]},
        {"name": ["a", "b", ""]},
        {"series": [[2.0, 1.0], [], None]},
        {"series": [[1.0], [2.0], None]},
        {"series": [[1.0, 2.0], None, None]},
    ]
    digests = [day_digests(pa.table(columns | other))["all"] for other in [{}, *others]]
    assert len(set(digests)) == len(digests)
