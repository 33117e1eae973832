"""Commits beside other writers."""

from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
from deltalake import DeltaTable, Field, write_deltalake
from support.entries import enter_label
from support.lakes import ODD_ID, assert_same, contents
from support.nightly import run_in_process
from upath import UPath

from egolake.core.errors import EgolakeError
from egolake.lake import commits
from egolake.lake.row_digests import combined, day_digests
from egolake.lake.spark_paths import open_with_encoded_paths


@pytest.mark.parametrize("command", ["compact", "remove", "update"])
def test_a_commit_that_loses_to_a_coders_is_made_again(lake, monkeypatch, command):
    photos = lake.read("photos", "007")
    for value in ("eating", "walking", "reading"):
        enter_label(lake, "007", photos, value=value)
    first, second, _ = lake.read("labels").label_id
    stored = lake.read("labels")[1:2]
    open_table, opened = commits.open_with_encoded_paths, []

    def overtaken(*arguments):
        opened.append(table := open_table(*arguments))
        if len(opened) == 1:
            lake.remove("labels", "007", "label_id", [first])
            lake.table("labels").compact()
        return table

    monkeypatch.setattr(commits, "open_with_encoded_paths", overtaken)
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


def test_a_removal_that_loses_to_a_compaction_alone_is_made_again(lake, monkeypatch):
    """A compaction changes no row, so Delta might see no conflict, and the rows would double."""
    for value in ("eating", "walking"):
        enter_label(lake, "007", lake.read("photos", "007"), value=value)

    def overtaken(*arguments):
        monkeypatch.undo()
        table = open_with_encoded_paths(*arguments)
        assert lake.table("labels").compact() == 1
        return table

    monkeypatch.setattr(commits, "open_with_encoded_paths", overtaken)
    lake.remove("labels", "007", "label_id", lake.read("labels").label_id[:1].tolist())
    assert lake.read("labels").value.tolist() == ["walking"]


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


def test_delta_rs_still_cannot_remove_a_path_as_spark_spells_it(tmp_path):
    """When this fails, lake/spark_paths.py can be deleted."""
    write_deltalake(tmp_path, pa.table({"name": ["é"], "n": [1]}), partition_by=["name"])
    (tmp_path / "name=%C3%A9").rename(tmp_path / "name=é")
    [entry] = (tmp_path / "_delta_log").glob("*.json")
    entry.write_text(entry.read_text().replace("name=%25C3%25A9", "name=é"), "utf-8")
    DeltaTable(tmp_path).delete()
    assert len(DeltaTable(tmp_path).file_uris()) == 1
    open_with_encoded_paths(UPath(tmp_path), {}).delete()
    assert DeltaTable(tmp_path).file_uris() == []


def test_an_update_does_not_bring_back_what_a_coder_has_deleted_meanwhile(lake):
    for value in ("eating", "walking"):
        enter_label(lake, "007", lake.read("photos", "007"), value=value)
    stored = lake.read("labels")
    lake.remove("labels", "007", "label_id", stored.label_id[:1].tolist())
    assert lake.update("labels", stored, stored.assign(value="cooking"))
    assert lake.read("labels").value.tolist() == ["cooking"]


def test_a_column_that_another_tool_has_added_is_never_dropped(lake):
    for value in ("eating", "walking"):
        enter_label(lake, "007", lake.read("photos", "007"), value=value)
    DeltaTable(lake.uri("labels")).alter.add_columns(Field("remark", "string"))
    assert lake.table("labels").compact() == 0
    with pytest.raises(EgolakeError, match="its column remark is not in the contract"):
        lake.remove("labels", "007", "label_id", lake.read("labels").label_id[:1].tolist())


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
