from pathlib import Path

import pytest
from support.nightly import run_in_process

from egolake.cli import main
from egolake.core.errors import EgolakeError
from egolake.nightly.settings import Settings, load_settings
from tools.settings_page import reference


def load(folder, text, encoding="utf-8"):
    (folder / "study.yaml").write_text(text, encoding)
    return load_settings(folder / "study.yaml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_editors_save_them(tmp_path, encoding):
    settings = load(tmp_path, "# étude\r\nvision:\r\n  expressions: off\r\npeople:\r\n", encoding)
    assert settings == Settings(vision={"expressions": False})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("vision:\n  expresions: no", r"no setting vision.expresions; did you mean vision.express"),
        ("timezone: UTC", "did you mean ingest.timezone"),
        ("summary:\n  valid_day_hours: 30", "summary.valid_day_hours: Input should be less"),
        ("vision:\n  expressions: no\nvision:\n  detector_size: 320", "line 3: vision is given tw"),
        ("vision:\n\texpressions: no", "line 2"),
        ("ingest:\n  study_end: 01/02/2025", "01/02/2025 is not clearly one date"),
        ("- a list", "must hold lines like"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    with pytest.raises(EgolakeError, match=cause):
        load(tmp_path, text)


@pytest.mark.parametrize(
    "day", ["2025-05-14", "14.05.2025", "5/14/2025", "14 May 2025", "20250514"]
)
def test_dates_as_people_spell_them(tmp_path, day):
    assert str(load(tmp_path, f"ingest:\n  study_start: {day}").ingest.study_start) == "2025-05-14"


def test_paths_start_from_the_files_folder(tmp_path):
    (tmp_path / "ruler.csv").write_text("face_height_px,distance_cm")
    settings = load(tmp_path, "vision:\n  calibration: {narrative: ruler.csv}")
    assert settings.vision.calibration == {"narrative": tmp_path / "ruler.csv"}


def test_forgetting_the_file_does_not_switch_expressions_back_on(study, capsys):
    photos, lake = study
    run_in_process(photos, lake, Settings(vision={"expressions": False}))
    assert main(["run", str(photos), "--lake", str(lake.root)]) == 0
    assert capsys.readouterr().out.startswith("Nothing new")
    assert lake.read("faces").expression.isna().all()


def test_a_calibration_for_a_camera_that_nobody_wore_is_reported(study, tmp_path):
    (tmp_path / "ruler.csv").write_text("face_height_px,distance_cm\n240,50\n120,100\n60,200\n")
    settings = load(tmp_path, "vision:\n  calibration: {narative: ruler.csv}")
    summary = run_in_process(*study, settings).describe()
    assert "calibration for narative was not used: the cameras are narrative" in summary


def test_the_reference_is_current():
    assert (Path(__file__).parents[2] / "docs" / "settings.md").read_text() == reference() + "\n"
