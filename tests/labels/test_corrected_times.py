"""Labels stay on their photos when the photos' times are corrected."""

import pytest
from support.lakes import FIRST, ODD_ID, SECOND
from support.nightly import run_in_process

from egolake.cli import main
from egolake.nightly import run
from egolake.review import entries, history
from egolake.review.wearer import Wearer

LABELS = f"""participant_id,start,end,kind,value
007,{FIRST} 08:59:30,{FIRST} 09:02,activity,eating
007,{SECOND} 09:01,{SECOND} 09:03,activity,resting
{ODD_ID},{FIRST} 09:00,{FIRST} 09:01,activity,working
"""


def import_labels(lake, text, *options):
    (file := lake.root.parent / "labels.csv").write_text(text, "utf-8")
    assert main(["labels", str(file), "--lake", str(lake.root), *options]) == 0


def correct_clock(photos, seconds, folder=""):
    rows = [f"{name},{folder},{seconds}" for name in ("007", ODD_ID)]
    text = "\n".join(["participant_id,folder,add_seconds", *rows])
    (photos / "clock_corrections.csv").write_text(text, "utf-8")


def activities(lake):
    return lake.read("activities").set_index("photo_id").activity.to_dict()


@pytest.fixture
def labelled(study):
    photos, lake = study
    import_labels(lake, LABELS)
    wearer = Wearer(lake, "007")
    entries.label_span(wearer, "activity", "walking", *wearer.photos.index[3:5])
    run_in_process(photos, lake)
    assert len(activities(lake)) == 10
    return photos, lake, activities(lake)


def test_labels_move_with_a_clock_and_back_and_can_still_be_undone(labelled):
    photos, lake, expected = labelled
    before = lake.read("labels")
    correct_clock(photos, -3600, f"{FIRST:%Y/%m/%d}")
    assert "Moved 3 labels" in " ".join(run_in_process(photos, lake).notes)
    assert activities(lake) == expected
    assert not run_in_process(photos, lake).step_units

    [entry] = history.entries_among(Wearer(lake, "007"), lake.read("labels"))
    history.undo(Wearer(lake, "007"), entry.id)
    (photos / "clock_corrections.csv").unlink()
    run_in_process(photos, lake)
    assert lake.read("labels").equals(before[before.source != "review"].reset_index(drop=True))


def test_a_crash_before_the_move_and_a_deleted_first_photo_lose_no_label(labelled, monkeypatch):
    photos, lake, expected = labelled
    first = lake.read("photos", "007").sort_values("taken_at").iloc[0]
    (photos / first.path).unlink()
    del expected[first.photo_id]
    correct_clock(photos, 7200)
    with monkeypatch.context() as patch:
        patch.setattr(run, "follow_photos", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            run_in_process(photos, lake)
    run_in_process(photos, lake)
    assert activities(lake) == expected


def test_importing_again_adds_nothing_new_and_replace_holds_to_the_files_times(labelled, capsys):
    photos, lake, _ = labelled
    correct_clock(photos, 60)
    run_in_process(photos, lake)
    import_labels(lake, f"{LABELS.split()[0]}\n007,{SECOND} 09:02,{SECOND} 09:04,activity,resting")
    assert "Labels added: 0." in capsys.readouterr().out
    import_labels(lake, LABELS, "--replace")
    assert "Labels added: 3; removed: 3." in capsys.readouterr().out
