import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pyreadstat
import pytest
import yaml
from results import worked
from results.worked import FORMULA, ONEIL, Day, rows
from support.entries import enter_label

from egolake.cli import main
from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.nightly.settings import Settings
from egolake.results.cohort import Cohort
from egolake.results.export import release as release_module
from egolake.results.export import tables
from egolake.results.export.release import HIDDEN_PATH, write_release

TABLES = ["participants", "participant_days", "interactions", "encounters", "wear_periods"]
TABLES += ["epochs", "person_patterns", "activity_minutes", "answer_minutes", "time_use"]
TABLES += ["episodes", "contacts", "people_by_period", "relationship_minutes"]
TABLES += ["contacts_by_relationship"]


@pytest.fixture(scope="module")
def release(worked_lake, tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    (folder / "distances.csv").touch()
    settings = Settings(
        vision={"calibration": {"narrative": folder / "distances.csv"}},
        objects={"detector": str(folder)},
        summary={"valid_day_hours": 8},
    )
    worked_lake.record_inputs(str(folder / "photos"), settings)
    assert main(["export", "--lake", str(worked_lake.root), "--out", str(folder / "v1")]) == 0
    return folder / "v1"


@pytest.fixture
def lake(worked_lake, tmp_path):
    return Lake.open(shutil.copytree(worked_lake.root.path, tmp_path / "lake"))


@pytest.mark.parametrize("table", TABLES)
def test_three_formats_and_the_codebook_agree(release, table):
    exact = pq.read_table(release / f"{table}.parquet").to_pandas()
    text = pd.read_csv(release / f"{table}.csv", dtype={"participant_id": str})
    spss, _ = pyreadstat.read_sav(release / f"{table}.sav")
    codebook = pd.read_csv(release / "codebook.csv").query("table == @table")
    assert list(codebook["column"]) == list(exact) == list(text)
    assert list(codebook["spss_name"]) == list(spss)
    assert codebook["meaning"].notna().all()
    assert list(codebook["n_missing"]) == list(exact.isna().sum())
    for other in (text, spss.set_axis(exact.columns, axis=1)):
        pd.testing.assert_frame_equal(other.isna(), exact.isna())
        assert list(other["participant_id"]) == list(exact["participant_id"])
        numbers = exact.select_dtypes("number")
        pd.testing.assert_frame_equal(other[numbers.columns], numbers, check_dtype=False)


def test_participants_have_their_study_columns_beside_their_patterns(release):
    columns = ["participant_id", "Site name", "study_diversity", "diversity", "n_valid_days"]
    exact = pd.read_parquet(release / "participants.parquet")[columns]
    assert rows(exact, "paper") == [("Leeds", "high", 0.877, 30)]
    assert rows(exact, "absent") == [(None, None, None, 0)]
    assert rows(exact, "007")[0][0] == FORMULA
    assert rows(pd.read_csv(release / "participants.csv")[columns], "007")[0][0] == f"'{FORMULA}"


def test_times_are_given_in_utc_and_on_the_wearers_clock(release):
    spss, _ = pyreadstat.read_sav(release / "interactions.sav")
    assert rows(spss[["participant_id", "day", "started_at", "started_local"]], "night") == [
        ("2025-03-03", "2025-03-04 04:00:00", "2025-03-03 23:30:00")
    ]


def test_it_says_how_it_was_made_without_naming_a_path(release, worked_lake):
    manifest = json.loads((release / "manifest.json").read_text())
    assert manifest["table_versions"]["interactions"] == worked_lake.version("interactions")
    assert [(model["task"], model["version"]) for model in manifest["models"]] == [
        ("detection", 1),
        ("category", 1),
    ]
    contents = {file.name: file.read_bytes() for file in release.iterdir()}
    for name, content in contents.items():
        assert str(release.parent).encode() not in content
        assert b".jpg" not in content
        if name != "manifest.json":
            assert manifest["sha256"][name] == hashlib.sha256(content).hexdigest()
    settings = yaml.safe_load(contents["settings.yaml"])
    assert settings["vision"]["calibration"] == {"narrative": HIDDEN_PATH}
    methods = " ".join(contents["methods.md"].decode().split())
    assert "Of 8 participants, 7 gave photos" in methods
    assert "at least 8 usable hours was valid; 58 were" in methods
    assert "have not been checked against coders" in methods
    assert json.loads(contents["validation.json"])["kappa"] is None
    assert str(release) in [output["folder"] for output in worked_lake.outputs()]


def test_a_cohort_with_no_photos_yet_exports_empty_tables(lake, tmp_path):
    for table in [*TABLES[1:5], "moments", "activities", "answers", "daily_totals"]:
        lake.replace(table, lake.participants(), pd.DataFrame())
    (tmp_path / "out").mkdir()
    folder = write_release(Cohort(lake), tmp_path / "out")
    assert pyreadstat.read_sav(folder / "interactions.sav")[0].empty
    assert rows(
        pd.read_csv(folder / "participants.csv")[["participant_id", "f_formal"]], ONEIL
    ) == [(None,)]


def in_r(folder, code):
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    environment = os.environ | {"TZ": "Pacific/Auckland", "LC_ALL": "C.UTF-8"}
    command = ["Rscript", "-e", code]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True).split("|")


def test_r_reads_truth_values_and_times_from_the_plain_csv(release):
    code = """
        days <- read.csv("participant_days.csv")
        night <- subset(read.csv("interactions.csv"), participant_id == "night")
        cat(nrow(subset(days, is_valid == TRUE)), format(as.POSIXct(night$started_local)),
            format(as.POSIXct(night$started_at, tz = "UTC")), sep = "|")
    """
    assert in_r(release, code) == ["58", "2025-03-03 23:30:00", "2025-03-04 04:00:00"]


def test_the_r_loader_gives_every_column_its_type_and_its_missing_values(release):
    code = """
        source("read_release.R"); release <- read_release()
        for (rows in release) for (column in rows) cat(class(column)[1], sum(is.na(column)), "|")
        cat(release$participants$participant_id[1:2], sep = "|")
        cat("|", as.numeric(subset(release$interactions, participant_id == "night")$started_at))
    """
    *columns, first, second, started = (each.strip() for each in in_r(release, code))
    classes = {"text": "character", "boolean": "logical", "date": "Date", "time": "POSIXct"}
    codebook = pd.read_csv(release / "codebook.csv").itertuples()
    assert columns == [f"{classes.get(c.type, 'numeric')} {c.n_missing}" for c in codebook]
    assert (first, second) == ("007", ONEIL)
    assert pd.Timestamp(int(started), unit="s") == pd.Timestamp("2025-03-04 04:00")


def test_identifying_columns_stay_out_unless_they_are_listed(tmp_path, caplog):
    own = {
        each: {"arm": arm, "name": f"Ann {arm}son", "q1": f"{arm}@example.org", "dob": "1951-03-02"}
        for each, arm in zip("abcd", ["Red", "Red", "Blue", "Blue"], strict=True)
    }
    lake = worked.build(tmp_path / "lake", {each: [Day(0, hours=0.1)] for each in own}, own)
    (tmp_path / "study.yaml").write_text("export: {keep_columns: [DOB]}")
    options = ["--config", str(tmp_path / "study.yaml"), "--epoch-seconds", "3600"]
    assert main(["export", "--lake", str(lake.root), "--out", str(tmp_path / "v1"), *options]) == 0
    for file in (tmp_path / "v1").iterdir():
        assert b"Redson" not in file.read_bytes()
        assert b"example.org" not in file.read_bytes()
    columns = set(pd.read_parquet(tmp_path / "v1" / "participants.parquet"))
    assert columns & {"arm", "name", "q1", "dob"} == {"arm", "dob"}
    assert "left out: name (a name), q1 (contact details)." in caplog.text
    manifest = json.loads((tmp_path / "v1" / "manifest.json").read_text())
    assert (len(manifest["columns_left_out"]), manifest["rows"]["epochs"]) == (2, 4 * 24)
    groups = Cohort(lake, engine="local").without_identifiers().table("group_members")
    assert set(groups["study_column"].dropna()) == {"arm", "timezone", "camera"}


def test_epochs_written_in_parts_are_the_same_and_can_outgrow_spss(
    release, lake, tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr(tables, "_EPOCHS_AT_ONCE", 8000)
    monkeypatch.setattr(release_module, "MAX_SPSS_ROWS", 10_000)
    folder = write_release(Cohort(lake), tmp_path / "v1")
    for name in ("epochs.csv", "codebook.csv"):
        assert (folder / name).read_text() == (release / name).read_text()
    assert not (folder / "epochs.sav").exists()
    assert "too many for a .sav file" in caplog.text


def test_nothing_stale_or_withheld_is_released_and_a_query_warns(study, tmp_path, capsys, caplog):
    photos, lake = study
    export = ["export", "--lake", str(lake.root), "--out", str(tmp_path / "v1")]
    enter_label(lake, "007", lake.read("photos", "007"))
    assert main(export) == 1
    assert "labels of 007 have changed" in capsys.readouterr().err
    (photos / "exclusions.csv").write_text(
        "participant_id,start,end\n007,2025-05-14 00:00,2025-05-14 23:00\n"
    )
    assert main(export) == 1
    assert "photos that are now excluded" in capsys.readouterr().err
    assert not (tmp_path / "v1").exists()
    assert main(["sql", "SELECT * FROM wear_summary", "--lake", str(lake.root)]) == 0
    assert "photos that are now excluded" in caplog.text


@pytest.mark.parametrize("table", ["moments", "episodes", "people"])
def test_a_damaged_file_behind_a_view_is_not_released(lake, tmp_path, table):
    file = Path(max(lake.table(table).files(), key=lambda file: file.size_bytes).path)
    content = bytearray(file.read_bytes())
    content[30:130] = bytes(100)
    file.write_bytes(content)
    with pytest.raises(EgolakeError, match=f"table {table} is damaged"):
        write_release(Cohort(lake), tmp_path / "v1")


def test_a_release_is_never_overwritten(lake, tmp_path):
    earlier = tmp_path / "v1" / "participants.csv"
    earlier.parent.mkdir()
    earlier.write_text("as published")
    with pytest.raises(EgolakeError, match="never overwritten"):
        write_release(Cohort(lake), earlier.parent)
    assert earlier.read_text() == "as published"


def test_it_refuses_a_half_updated_or_busy_lake(lake, tmp_path):
    with lake.lock(), pytest.raises(EgolakeError, match="Another egolake command"):
        write_release(Cohort(lake), tmp_path / "v1")
    lake.mark_half_updated(True)
    with pytest.raises(EgolakeError, match="half-updated"):
        write_release(Cohort(lake), tmp_path / "v1")
    assert not (tmp_path / "v1").exists()


def test_it_stays_out_of_the_photos_and_the_tables(lake, tmp_path):
    lake.record_inputs(str(tmp_path / "photos"), Settings())
    with pytest.raises(EgolakeError, match="photo folder"):
        write_release(Cohort(lake), tmp_path / "photos" / "v1")
    with pytest.raises(EgolakeError, match="lake's tables"):
        write_release(Cohort(lake), Path(lake.uri("photos")) / "v1")


def test_a_failure_part_way_leaves_nothing(lake, tmp_path, monkeypatch):
    def fill_the_disk(cohort, folder):
        (folder / "participants.csv").write_text("part")
        raise OSError("No space left on device")

    monkeypatch.setattr(release_module, "_write_files", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        write_release(Cohort(lake), tmp_path / "releases" / "v1")
    assert not list((tmp_path / "releases").iterdir())
