"""Every table that users give may be an Excel workbook."""

import io
import os
import zipfile
from datetime import date, datetime, time

import pytest
from study.staged import times, workbook

from egolake.cli import main
from egolake.core import workbooks
from egolake.core.errors import EgolakeError

NOTES = [["Kept by the study's nurse"], ["Dates are local"]]
PHOTO = "007/20240314_100000.jpg"


def test_a_workbook_gives_the_same_participants_as_its_csv_file(study):
    study.put(PHOTO)
    header = ["Participant ID", "Time zone", "day_starts_at", "study_start", "hold", "Site", "BMI"]
    sheet = study.put("participants.csv", f"{','.join(header)}\n")
    sheet.write_text(sheet.read_text() + '007,Europe/Rome,18:00,2024-03-01,no,"a, b c",22.1\n')
    expected = study.load()
    sheet.unlink()
    cells = [(7, "000"), "Europe/Rome", time(18), date(2024, 3, 1), False, "a, b\nc", 22.1]
    study.put("Participants.xlsx", workbook(Notes=NOTES, Cohort=[["Our study"], [], header, cells]))
    assert study.load() == expected


def test_exclusions_manifests_and_labels_may_be_workbooks(study, tmp_path):
    study.put(PHOTO)
    study.put("007/20240315_100000.jpg")
    study.put("007/scan.jpg")
    almost_noon = datetime(2024, 3, 14, 11, 59, 59, 998000)
    study.put("007/manifest.xlsx", workbook(a=[["path", "taken_at"], ["scan.jpg", almost_noon]]))
    whole_day = [["id", "start", "end"], [7, date(2024, 3, 15), date(2024, 3, 15)]]
    study.put("exclusions.xlsx", workbook(a=whole_day))
    assert times(study.ingest("007")) == ["2024-03-14 10:00:00", "2024-03-14 12:00:00"]
    lake, file = study.lake(tmp_path / "lake"), tmp_path / "labels.xlsx"
    span = datetime(2024, 3, 14), datetime(2024, 3, 14, 11)
    rows = [["participant_id", "start", "end", "kind", "value"], [7, *span, "people", 2.0]]
    file.write_bytes(workbook(Notes=NOTES, Labels=rows))
    assert main(["labels", str(file), "--lake", str(lake.root)]) == 0
    [label] = lake.read("labels").itertuples()
    assert (label.value, label.started_at.hour, label.ended_at.hour) == ("2", 0, 11)


def without_sheet(data):
    source, file = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, source.read(name)[: 200 if "worksheets/" in name else None])
    return file.getvalue()


GOOD = workbook(a=[["id", "timezone"], ["007", "UTC"]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            workbook(a=[["id"], [7]], b=[["id", "hold"], [7, "yes"]]),
            "several sheets .* 'a' and 'b'",
        ),
        (
            workbook(a=[["id", "timezone"], [], [7, "Mars"]]),
            "line 3: timezone 'Mars' is not a time zone",
        ),
        (workbook(a=[]), "is empty"),
        (GOOD[:-30], "damaged workbook"),
        (without_sheet(GOOD), "damaged workbook"),
    ],
    ids=["two tables", "a bad cell", "empty", "cut short", "bad XML"],
)
def test_a_bad_workbook_is_refused_with_its_cause(study, content, message):
    study.put(PHOTO)
    study.put("participants.xlsx", content)
    with pytest.raises(EgolakeError, match=message):
        study.load()


def test_a_workbook_past_the_limit_is_not_unpacked(study, monkeypatch):
    study.put(PHOTO)
    study.put("participants.xlsx", GOOD)
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_MEGABYTES", 0.001)
    with pytest.raises(EgolakeError, match="unpacks to more than"):
        study.load()


def test_a_csv_file_stands_for_its_workbook_until_that_is_edited(study, caplog):
    study.put(PHOTO)
    book = study.put("participants.xlsx", GOOD)
    saved = study.put("participants.csv", "id,timezone\n007,Asia/Tokyo\n").stat().st_mtime
    os.utime(book, (saved - 9, saved - 9))
    assert study.load()["007"].timezone == "Asia/Tokyo"
    assert "participants.xlsx is not read" in caplog.text
    os.utime(book, (saved + 9, saved + 9))
    with pytest.raises(EgolakeError, match=r"a newer participants\.xlsx"):
        study.load()
    os.utime(study.put("participants.csv", "id,timezone\n007,UTC\n"), (saved, saved))
    assert study.load()["007"].timezone == "UTC"
