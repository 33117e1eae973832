from pathlib import Path

import pytest
from support.nightly import run_in_process

from egolake.cli import main
from egolake.core.errors import EgolakeError
from egolake.core.yaml_text import MAX_MEGABYTES, MAX_VALUES
from egolake.lifestyle.questions.settings import LONGEST_PHRASE, MOST_PHRASES, MOST_QUESTIONS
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
        ("ingest:\n  study_end: 01/02/2025", "'01/02/2025' could have the day or the month"),
        ("ingest:\n  study_start: 2024-02-30", "ingest.study_start: '2024-02-30' is not a date"),
        ("ingest:\n  day_starts_at: 25:00", "'25:00' is not a time of day"),
        ("report:\n  min_valid_days: !!int two", "line 2: 'two' is not a valid int"),
        ("report: " + "[" * 5000, "line 1: values are nested more than 30 deep"),
        ("".join(f"{' ' * n}a:\n" for n in range(2000)), "line 30: values are nested"),
        ("report: &a {title: *a}", "line 1: this value contains itself"),
        (
            "a0: &a0 [x, x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "more than 100,000 values",
        ),
        ("- a list", "must hold lines like"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    with pytest.raises(EgolakeError, match=cause):
        load(tmp_path, text)


@pytest.mark.parametrize(
    "day", ["2025-05-14", "14.05.2025", "5/14/2025", "14 May 2025", "20250514"]
)
def test_dates_as_people_spell_them(tmp_path, day):
    assert str(load(tmp_path, f"ingest:\n  study_start: {day}").ingest.study_start) == "2025-05-14"


@pytest.mark.parametrize("written", ["18:30", "'18:30'", "6:30 pm", "18:30:00"])
def test_a_clock_time_is_not_read_as_a_number(tmp_path, written):
    settings = load(tmp_path, f"ingest:\n  day_starts_at: {written}")
    assert str(settings.ingest.day_starts_at) == "18:30:00"


def test_the_most_questions_fit_in_a_settings_file():
    phrases = MOST_QUESTIONS * MOST_PHRASES
    longest_line = len(f"      - '{'𠮷' * LONGEST_PHRASE}'\r\n".encode())
    # At worst each phrase is an answer of its own, with a name and a list.
    assert 3 * phrases < MAX_VALUES / 2
    assert phrases * (longest_line + 100) < MAX_MEGABYTES * 10**6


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
