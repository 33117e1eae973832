"""Damage that keeps a file's size is seen, through Parquet's page checksums."""

from pathlib import Path

import pyarrow.parquet as pq
import pytest
from support.entries import enter_label
from support.lakes import assert_same, contents
from support.nightly import run_in_process

from egolake.cli import main
from egolake.lake.parquet import DamagedFile


def flip_a_bit(lake, table, column):
    """In the last value of a column, where only a checksum can tell."""
    path = Path(next(f.path for f in lake.table(table).files() if f.participant_id == "007"))
    group = pq.read_metadata(path).row_group(0)
    chunks = map(group.column, range(group.num_columns))
    chunk = next(each for each in chunks if each.path_in_schema.startswith(column))
    content = bytearray(path.read_bytes())
    content[chunk.data_page_offset + chunk.total_compressed_size - 3] ^= 1
    path.write_bytes(content)
    pq.read_table(path, partitioning=None)
    return path


def test_a_steps_damaged_rows_are_refused_and_then_rebuilt(study, capsys):
    photos, lake = study
    whole, maintain = contents(lake), ["maintain", "--lake", str(lake.root)]
    assert main(maintain) == 0, "merged files must have checksums too"
    flip_a_bit(lake, "scenes", "features")
    with pytest.raises(DamagedFile, match="table scenes is damaged"):
        lake.read("scenes")
    assert main(maintain) == 1
    assert "scenes has 1 damaged or missing file(s); `egolake run`" in capsys.readouterr().err
    run_in_process(photos, lake)
    assert_same(contents(lake), whole)
    assert main(maintain) == 0


def test_a_damaged_file_of_labels_is_named_and_left_where_it_is(lake, capsys):
    enter_label(lake, "007", lake.read("photos", "007"))
    path = flip_a_bit(lake, "labels", "entered_at")
    with pytest.raises(DamagedFile, match="table labels is damaged"):
        lake.read("labels")
    assert main(["maintain", "--keep-hours", "0", "--lake", str(lake.root)]) == 1
    assert f"restore from a backup: {path}." in capsys.readouterr().err
    assert path.exists()
