from datetime import UTC, date, datetime

import pytest

from egolake.core.errors import EgolakeError
from egolake.results.cohort import Cohort
from egolake.results.user_tables import read_user_table


def read(tmp_path, *cells, heading="value", date_order=None):
    lines = [f"{heading};row", *(f"{cell};{row}" for row, cell in enumerate(cells))]
    (tmp_path / "own.csv").write_text("\n".join(lines), "utf-8")
    return read_user_table(tmp_path / "own.csv", ["007", "p01"], date_order)[0].to_pylist()


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["3", "", "NA", "-4"], [3, None, None, -4]),
        (["0,5", "2"], [0.5, 2.0]),
        (["01", "2"], ["01", "2"]),
        (["12345678901234567"], ["12345678901234567"]),
        (["none", ""], ["none", None]),
        (["May", "Monday", "13:00"], ["May", "Monday", "13:00"]),
        (["13:00", "9:30"], ["13:00", "9:30"]),
        (["1-2", "3-4"], ["1-2", "3-4"]),
        (["13.03.2025", "", "01.04.2025"], [date(2025, 3, 13), None, date(2025, 4, 1)]),
        (["2025-03-03", "2025-03-03 13:00"], [datetime(2025, 3, 3), datetime(2025, 3, 3, 13)]),
        (["2025-03-03T13:00+01:00"], [datetime(2025, 3, 3, 12, tzinfo=UTC)]),
        (["2025-03-03 13:00:00.5", ""], [datetime(2025, 3, 3, 13, 0, 0, 500000), None]),
        (["2014-10-18 09:00:00.000+0200 [Europe/Madrid]"], [datetime(2014, 10, 18, 7, tzinfo=UTC)]),
        (["2014-10-18T09:00:00+0200"], [datetime(2014, 10, 18, 7, tzinfo=UTC)]),
        (["2025-02-30 13:00"], ["2025-02-30 13:00"]),
        (["45719"], [45719]),
    ],
)
def test_a_columns_type_follows_its_cells(tmp_path, cells, values):
    found = read(tmp_path, *cells)
    assert (found, list(map(type, found))) == (values, list(map(type, values)))


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["01/02/2025"], "day or the month first"),
        (["1.200"], "decimals or thousands"),
        (["2025-03-03T13:00Z", "2025-03-03 14:00"], "line 3: value lacks the offset"),
    ],
)
def test_what_could_be_read_in_two_ways_is_refused(tmp_path, cells, cause):
    with pytest.raises(EgolakeError, match=cause):
        read(tmp_path, *cells)


@pytest.mark.parametrize(
    ("heading", "cell", "value"),
    [
        ("day", "45719", date(2025, 3, 3)),
        ("Visit date", "45719", date(2025, 3, 3)),
        ("Asked at", "45719,5", datetime(2025, 3, 3, 12)),
        ("day", "3", 3),
        ("Steps per day", "45719", 45719),
    ],
)
def test_excels_serial_numbers_are_dates_under_a_heading_that_says_so(
    tmp_path, heading, cell, value
):
    assert read(tmp_path, cell, heading=heading) == [value]


def test_the_studys_date_order_decides(tmp_path):
    assert read(tmp_path, "01/02/2025", date_order="day_first") == [date(2025, 2, 1)]


def test_ids_are_spelt_as_in_the_lake_and_strangers_are_named(tmp_path, caplog):
    assert read(tmp_path, "7", "P01", "p99", "", heading="Subject") == ["007", "p01", "p99", None]
    assert "lacks 1 of its participants, such as 'p99'" in caplog.text


@pytest.mark.parametrize(("name", "cause"), [("Contacts", "already"), ("my diary", "cannot name")])
def test_a_file_needs_a_name_of_its_own(worked_lake, name, cause):
    with pytest.raises(EgolakeError, match=cause):
        Cohort(worked_lake).with_csv(name, "diary.csv")


def test_a_row_of_totals_is_not_joined_as_a_participant(tmp_path):
    assert read(tmp_path, "7", "p01", "Total", heading="participant_id") == ["007", "p01"]
