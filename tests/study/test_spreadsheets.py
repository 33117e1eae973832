import csv
import io
from datetime import UTC, date, datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from egolake.core import spreadsheets
from egolake.core.errors import EgolakeError
from egolake.core.spreadsheets import read_sheet

CLEAN = "participant_id,day,score\n007,2024-01-31,1.5\nZoë,2024-02-01,\n"


@pytest.fixture
def read(tmp_path):
    def read(text, required=("participant_id",), **options):
        path = tmp_path / "sheet.csv"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return read_sheet(path, required, **options)

    return read


def column(read, *cells, **options):
    return read("id;x\n" + "".join(f"a;{cell}\n" for cell in cells), ["id"], **options)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (CLEAN, [2, 3]),
        (
            "\ufeffParticipant ID;DAY;Score\r\n007;31.01.2024;1,5\r\n;;\r\nZoë;01.02.2024;\r\n",
            [2, 4],
        ),
        ("participantId\tday\tscore\r007\t1/31/24\t15e-1\rZoe\u0308\t2/1/24\tNA", [2, 3]),
        ("Study, wave 2\n\n" + CLEAN + "  \n", [4, 5]),
        ("sep=,\n" + CLEAN.replace("\n", ",\n"), [3, 4]),
        ('"participant_id", "day", "score"\n"007" , "31 Jan 2024",1.5\n Zoë ,45323\n', [2, 3]),
        (",participant_id,day,score\n0,007,2024/1/31,1.5\n1,Zoë,20240201,\n", [2, 3]),
        (CLEAN.replace("Zoë", "participant_id,day,score\nZoë"), [2, 4]),
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(read, text, lines):
    sheet = read(text)
    assert list(sheet.rows) == ["participant_id", "day", "score"]
    assert sheet.text("participant_id").tolist() == ["007", "Zoë"]
    assert sheet.datetimes("day").tolist() == [date(2024, 1, 31), date(2024, 2, 1)]
    np.testing.assert_array_equal(sheet.numbers("score"), [1.5, np.nan])
    assert sheet.lines == lines


cell = st.text("ab7 ,;\t\n\"'=é", max_size=6).map(lambda text: f"<{text}>")


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(cell, cell), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_any_text_that_a_csv_writer_saves_comes_back(tmp_path_factory, rows, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("a", "b"), *rows])
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(file.getvalue().encode())
    sheet = read_sheet(path, ["a", "b"])
    assert list(zip(sheet.text("a"), sheet.text("b"), strict=True)) == rows


def test_lines_are_counted_through_a_cell_of_several_lines(read):
    assert read('participant_id,note\na,"one\ntwo"\nb,\n').lines == [2, 4]


def test_an_alias_gives_way_to_the_real_name(read):
    aliases = {"id": "participant_id"}
    assert read("ID\n1\n", aliases=aliases).text("participant_id").tolist() == ["1"]
    assert read("id,participant_id\n1,2\n", aliases=aliases).text("participant_id").tolist() == [
        "2"
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("name,day\na,b\n", "has no column participant_id"),
        ("participant_id,Day,day\n", "line 1: the column day is there twice"),
        ("participant_id,score\na,1\nb,1,5\n", "line 3: the row has more cells"),
        ('participant_id,note\na,b\nc,"open\nd,e\n', "line 3: a quotation mark is not closed"),
        ("participant_id\na\nZoë\n".encode("cp1252"), "line 3: this is not UTF-8"),
        (CLEAN.encode("utf-16"), "save the file as 'CSV UTF-8'"),
        ("participant_id\n" + "," * 5000, "more than 2000 columns"),
    ],
)
def test_a_bad_sheet_is_refused_with_its_cause(read, text, message):
    with pytest.raises(EgolakeError, match=message):
        read(text)


def test_a_missing_or_oversized_file_is_refused(read, tmp_path, monkeypatch):
    with pytest.raises(EgolakeError, match="Cannot read"):
        read_sheet(tmp_path / "none.csv", ["a"])
    monkeypatch.setattr(spreadsheets, "MAX_MEGABYTES", 0)
    with pytest.raises(EgolakeError, match="larger than"):
        read(CLEAN)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.234,5", "-2"], [1234.5, -2]),
        (["1,234.5", "1,234"], [1234.5, 1234]),
        (["1\u202f234,5", "1,234"], [1234.5, 1.234]),
        (["0,125", "\u22123", "n/a"], [0.125, -3, np.nan]),
        (["1.234", "0.125", "NA"], [1.234, 0.125, np.nan]),
    ],
)
def test_numbers(read, cells, values):
    np.testing.assert_array_equal(column(read, *cells).numbers("x"), values)


SCORES = "participant_id,arm,score\na,control,1\nb,active,2\n"


@pytest.mark.parametrize(
    "text",
    [
        SCORES + "Total,,3\n",
        SCORES + "Total,both arms,3\n",
        SCORES + "\nTOTAL:,2 arms,3\nMean,#DIV/0!,1.5\n",
        SCORES + ",Grand Total,3\n",
        SCORES + "Gesamtergebnis,2,3\n",
        SCORES + "N = 2,,\n",
        SCORES.replace("\n", "\nTotal (n=2),,3\n", 1) + ",,\n" * 5,
    ],
)
def test_a_row_of_totals_is_left_out_and_named(read, caplog, text):
    assert read(text).numbers("score").tolist() == [1, 2]
    assert "is a row of totals" in caplog.text


@pytest.mark.parametrize(
    ("text", "participants"),
    [
        (SCORES + "SUM,,3\n", ["a", "Sum"]),
        (SCORES + "Sum,control,3\n", []),
        (SCORES + "c,total,3\n", []),
        ("scale,participant_id,score\npain,1,1\ntotal,1,2\ntotal,2,3\n", []),
    ],
)
def test_a_participant_or_a_category_may_be_named_like_a_total(read, text, participants):
    assert read(text, participants=participants).numbers("score").tolist() == [1, 2, 3]


def test_a_table_without_participants_loses_its_totals_too(read):
    sheet = read("shot,distance_cm\nnear,50\nfar,200\nAverage,125\n", ["distance_cm"])
    assert sheet.numbers("distance_cm").tolist() == [50, 200]


def test_gmt_is_utc_only_when_britain_is_on_it(read):
    winter = column(read, "2024-01-14 15:30 GMT").datetimes("x")
    assert winter.tolist() == [datetime(2024, 1, 14, 15, 30, tzinfo=UTC)]
    with pytest.raises(EgolakeError, match="line 2: x 'GMT' may mean British time"):
        column(read, "2024-07-14 15:30 GMT").datetimes("x")


@pytest.mark.parametrize("bad", ["1,234", "1.200", "inf", "#DIV/0!", "about 3", "NaN", ""])
def test_what_is_not_clearly_a_number_is_named(read, bad):
    with pytest.raises(EgolakeError, match="line 3: x is"):
        column(read, "1", bad).numbers("x", required=True)


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-14T15:30",
        "2024:03:14 15:30:00",
        "14/03/2024 15:30",
        "3/14/2024 3:30:00 PM",
        "14.03.24 15.30",
        "14-Mar-24 15:30",
        "March 14, 2024 3:30 pm",
        "20240314_153000",
        "45365.645833",
        "2024-03-14 오후 3:30:00",
        "2024. 3. 14. 오후 3:30",
        "2024/3/14 下午 03:30:00",
        "2024年3月14日 15:30",
        "2024. 03. 14. 15:30:00",
        "14.3.2024. 15:30:00",
        "14.3.2024 \u0433. 15:30:00",
        "14/3/2024 3:30:00 μμ",
        "14/03/2024 3:30:00 p. m.",
        "14/03/2024 3:30:00 CH",
        "14\u200f/03\u200f/2024 03:30:00 م",
        "14/3/2567 15:30",
    ],
)
def test_spellings_of_a_time(read, text):
    assert column(read, text).datetimes("x").tolist() == [datetime(2024, 3, 14, 15, 30)]


@pytest.mark.parametrize(
    "text", ["2024-03-14T15:30:00Z", "2024-03-14 21:00+05:30", "14/03/2024 10:30:00 -0500"]
)
def test_an_offset_is_kept(read, text):
    assert column(read, text).datetimes("x").tolist() == [datetime(2024, 3, 14, 15, 30, tzinfo=UTC)]


@pytest.mark.parametrize("text", ["15:30", "March 2024", "14 March", "2024-02-30", "12", "1/2"])
def test_part_of_a_date_is_never_completed_by_a_guess(read, text):
    with pytest.raises(EgolakeError, match=r"line 2: x .* is not a date"):
        column(read, text).datetimes("x")


def test_a_year_of_two_digits_is_never_far_in_the_future(read):
    dates = column(read, "14/03/62", "14-Mar-62", "14/03/24", "14/03/2062").datetimes("x")
    assert [each.year for each in dates] == [1962, 1962, 2024, 2062]


def test_day_and_month_are_told_apart_by_the_sheet_or_the_setting_or_not_at_all(read):
    assert column(read, "01/02/2024", "13/02/2024").datetimes("x")[2] == date(2024, 2, 1)
    assert column(read, "01/02/2024", "01/13/2024").datetimes("x")[2] == date(2024, 1, 2)
    assert column(read, "01/02/2024", date_order="month_first").datetimes("x")[2] == date(
        2024, 1, 2
    )
    for cells in (["01/02/2024"], ["01/02/2024", "13/02/2024", "02/13/2024"]):
        with pytest.raises(EgolakeError, match=r"line 2: x '01/02/2024' could .*date_order"):
            column(read, *cells).datetimes("x")


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"PK\x03\x04\x14\x00\xff", "a workbook"),
        (b"$FL2@(#) IBM SPSS", "a statistics package"),
        ('\ufeff[\n {"participant_id": "p1", "label": "a, b"}\n]', "JSON"),
        ('<?xml version="1.0"?>\n<ANNOTATION_DOCUMENT/>', "XML"),
        ("<annotations>\n <image/>\n</annotations>", "XML"),
        ("1\r\n00:00:01,000 --> 00:00:04,000\r\ntalking", "subtitles"),
    ],
)
def test_a_file_in_another_format_is_told_so(read, content, kind):
    with pytest.raises(EgolakeError, match=f"{kind}.*a format that egolake does not read"):
        read(content)


@pytest.mark.parametrize("title", ["[draft] wave 2", "<65 years", "{site A}", "PK study"])
def test_a_title_is_not_taken_for_another_format(read, title):
    assert len(read(f"{title}\n{CLEAN}")) == 2
