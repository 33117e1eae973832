import shutil

import pandas as pd
import pytest
from study.staged import Study

from egolake.cli import main
from egolake.lake.store import Lake
from egolake.study.labels.spans import label_at

OWN = "participant_id,start,end,kind,value\n"
FACES = "participant_id,photo,x,y,kind,value\n"
OXFORD = "startTime,endTime,duration,annotation\n"
MAPPING = """annotation,kind,value
leisure,activity,leisure
Leisure; Eating,activity,Eating
leisure;eating;social,interacting,yes
*talking*,interacting,yes
occupation,activity,working
occupation;interruption,activity,
"""


@pytest.fixture(scope="module")
def ingested(tmp_path_factory):
    """007 wears a Narrative; p2's Autographer stayed on UTC in a London summer."""
    study = Study(tmp_path_factory.mktemp("labels") / "photos")
    study.put(
        "participants.csv", "participant_id,timezone\n007,Europe/Madrid\np2,Europe/London\np3,"
    )
    study.put("timezones.csv", "participant_id,start,timezone\n007,2024-07-20,Asia/Tokyo\n")
    study.put("007/2024/07/20/100000.jpg")
    log = []
    for minute in range(6):
        study.put(f"007/2024/07/14/100{minute}00.jpg")
        name = f"B0000000{minute}_21I88H_20140623_105{minute}1{minute}"
        study.put(f"p2/{name}E.jpg")
        log.append(f"2014-06-23T10:5{minute}:1{minute}+0000,{name}")
    study.put("p2/image_table.txt", "\n".join(log))
    lake = study.lake(study.root.parent / "lake")
    photo = lake.read("files", "007").iloc[1]
    face = {"face_id": "f", "x": 10, "y": 10, "width": 20, "height": 20, "identity_model": "m"}
    face |= dict.fromkeys(("confidence", "distance_cm", "yaw", "pitch", "roll"), 1.0)
    face |= {
        **photo[["participant_id", "day", "photo_id"]],
        "embedding": [1.0],
        "appearance": [1.0],
    }
    lake.replace("faces", ["007"], pd.DataFrame([face]))
    return lake


@pytest.fixture
def lake(ingested, tmp_path):
    return Lake.open(shutil.copytree(ingested.root.path, tmp_path / "lake"))


@pytest.fixture
def labels(lake, tmp_path, capsys):
    def labels(text, *options, name="labels.csv", mapping=None):
        (tmp_path / name).write_text(text, "utf-8")
        if mapping:
            (tmp_path / "mapping.csv").write_text(mapping, "utf-8")
            options += ("--mapping", str(tmp_path / "mapping.csv"))
        code = main(["labels", str(tmp_path / name), "--lake", str(lake.root), *options])
        return code, "".join(capsys.readouterr())

    return labels


def per_photo(lake, participant_id, kind):
    times = lake.read("files", participant_id).taken_at.dropna().sort_values()
    rows = lake.read("labels", participant_id)
    return label_at(times, rows[rows.kind == kind]).tolist()


def test_spans_are_in_the_participants_local_time_and_import_once(lake, labels):
    text = OWN + (
        "007,2024-07-14 12:01,2024-07-14 12:01,Activity,Eating\n"
        "7,2024-07-14T10:00:00Z,2024-07-14T10:02:00Z,activity,walking\n"
        "007,2024-07-20 19:00,2024-07-20 19:05,activity,reading\n"
        "007,2024-07-14 10:00,2024-07-14 10:05,interacting,TRUE\n"
        "p3,2024-07-14 12:00,2024-07-14 12:05,category,formal\n"
        "p9,2024-07-14 12:00,2024-07-14 12:05,category,formal\n"
    )
    code, output = labels(text)
    assert code == 0
    assert output.splitlines() == [
        "3 of 6 rows matched.",
        "3 did not match:",
        "  lines 5, 6: no photo in this span",
        "  line 7: the lake has no participant 'p9'",
        "Labels added: 3.",
    ]
    expected = ["walking", "eating", "walking", None, None, None, "reading"]
    assert per_photo(lake, "007", "activity") == expected
    version = lake.version("labels")
    assert "Labels added: 0." in labels(text.replace(",", ";"), name="labels.csv")[1]
    assert lake.version("labels") == version


def test_a_social_context_is_read_as_people_type_it_and_an_import_is_blind(lake, labels):
    rows = ["Social context,Among others", "social_context,ALONE", "social-context,accompanied"]
    spans = [f"007,2024-07-14 12:0{n},2024-07-14 12:0{n},{row}\n" for n, row in enumerate(rows)]
    assert labels(OWN + "".join(spans))[0] == 0
    assert per_photo(lake, "007", "social_context")[:3] == ["among_others", "alone", "accompanied"]
    assert lake.read("labels").is_blind.all()
    code, output = labels(OWN + "007,2024-07-14 12:00,2024-07-14 12:00,social_context,crowd\n")
    assert code == 1
    assert "not interacting, accompanied, among_others or alone" in output


@pytest.mark.parametrize("hour", ["10", "11"])
def test_times_copied_from_photos_label_those_photos_in_utc_as_in_local_time(lake, labels, hour):
    _, output = labels(
        OWN + f"p2,2014-06-23 {hour}:50:10,2014-06-23 {hour}:51:11,interacting,yes\n"
        f"p2,2014-06-23 {hour}:53:13,2014-06-23 {hour}:55:15,interacting,no\n"
    )
    assert ("Read as UTC" in output) == (hour == "10")
    assert per_photo(lake, "p2", "interacting") == ["yes", "yes", None, "no", "no", "no"]


def test_a_diarys_whole_minutes_stay_local_though_a_steady_camera_meets_them_in_utc(lake, labels):
    rows = (f"007,2024-07-14 10:0{n},2024-07-14 10:0{n + 1},interacting,yes\n" for n in (0, 2, 4))
    assert labels(OWN + "".join(rows))[0] == 1
    assert lake.read("labels").empty


def test_a_later_file_wins_and_replace_drops_a_files_old_rows(lake, labels):
    labels(OWN + "007,2024-07-14,2024-07-14,interacting,no\n")
    labels(OWN + "007,2024-07-14 12:00,2024-07-14 12:01,interacting,yes\n", name="second.csv")
    assert per_photo(lake, "007", "interacting")[:4] == ["yes", "yes", "no", "no"]
    output = labels(OWN + "007,2024-07-14 12:03,2024-07-14 12:03,interacting,0\n", "--replace")[1]
    assert "Labels added: 1; removed: 1." in output
    assert per_photo(lake, "007", "interacting")[:4] == ["yes", "yes", None, "no"]


def test_faces_are_named_by_photo_and_point(lake, labels):
    photo = lake.read("files", "007").iloc[1]
    _, output = labels(
        FACES + "007,100100.jpg,15,15,interacting,yes\n"
        f"007,{photo.photo_id},50,15,interacting,no\n"
        "007,2024/07/14/100100.jpg,,,cohesion,2.0\n"
        "007,100000.jpg,15,15,interacting,yes\n"
        "007,none.jpg,15,15,interacting,yes\n"
    )
    assert "2 of 5 rows matched" in output
    assert "line 3: no face was found" in output
    assert "line 5: '100000.jpg' could be" in output
    assert "line 6: there is no photo 'none.jpg'" in output
    rows = lake.read("labels").sort_values("value")
    assert rows.value.tolist() == ["2", "no", "yes"]
    assert rows.photo_id.tolist() == [None, photo.photo_id, photo.photo_id]
    assert rows.point_x.tolist()[1:] == [50, 15]
    assert {*rows.started_at, *rows.ended_at} == {photo.taken_at}


def oxford(hour):
    return OXFORD + (
        f"2014-06-23T{hour}:50:10.001Z,2014-06-23T{hour}:51:11.002Z,61,leisure;eating;social;13030\n"
        f"2014-06-23T{hour}:52:12.003Z,2014-06-23T{hour}:52:12.003Z,0,uncodeable;0002 image dark\n"
        f"2014-06-23T{hour}:53:13.004Z,2014-06-23T{hour}:53:13.004Z,0,leisure;sitting, talking\n"
        f"2014-06-23T{hour}:54:14.005Z,2014-06-23T{hour}:54:14.005Z,0,leisurely\n"
        f"2014-06-23T{hour}:55:15.006Z,2014-06-23T{hour}:55:15.006Z,0,occupation;interruption;a\n"
    )


@pytest.mark.parametrize(
    ("hour", "options"), [("09", []), ("14", ["--coder-timezone", "America/New_York"])]
)
def test_oxford_labels_land_on_the_photos_that_the_coder_saw(lake, labels, hour, options):
    code, output = labels(oxford(hour), *options, name="p2.csv", mapping=MAPPING)
    assert code == 0
    assert "2 of 5 rows matched.\n2 left out" in output
    assert "line 5: the mapping has no rule for 'leisurely'" in output
    assert per_photo(lake, "p2", "activity") == ["eating", "eating", None, "leisure", None, None]
    assert per_photo(lake, "p2", "interacting") == ["yes", "yes", None, "yes", None, None]


def test_oxford_times_from_another_zone_are_not_imported_an_hour_off(lake, labels):
    code, output = labels(oxford("10"), "--participant", "p2", mapping=MAPPING)
    assert (code, len(lake.read("labels"))) == (1, 0)
    assert "moved by -1 h; give --coder-timezone" in output


@pytest.mark.parametrize(("day", "noon"), [("23/06/2014", ""), ("6/23/2014", " AM")])
def test_doherty_rows_are_ragged_and_in_the_pcs_locale(lake, labels, day, noon):
    text = (
        "participant,startTime,endTime,source,annotations(comma-separated)\n"
        f"Study 2,{day} 10:50:10{noon},{day} 10:51:11{noon},images,occupation;desk,talking\n"
        f"Study 2,{day} 10:51:12{noon},{day} 10:54:13{noon},nonWear, <unknown>\n"
        f"Study 2,{day} 10:54:14{noon},{day} 10:55:15{noon},images,leisure;tv"
    )
    assert "2 of 3 rows matched" in labels(text, "--participant", "p2", mapping=MAPPING)[1]
    assert per_photo(lake, "p2", "activity") == [*["working"] * 2, None, None, *["leisure"] * 2]
    assert per_photo(lake, "p2", "interacting") == ["yes", "yes", None, None, None, None]


def test_a_browsers_file_that_has_lost_its_seconds_is_refused(lake, labels):
    text = (
        "participant,startTime,endTime,source,annotations\n"
        "p2,23/06/2014 10:50,23/06/2014 10:51,images,talking\n"
        "p2,23/06/2014 10:54,23/06/2014 10:55,images,leisure"
    )
    code, output = labels(text, mapping=MAPPING)
    assert (code, len(lake.read("labels"))) == (1, 0)
    assert "have lost their seconds" in output


GOOD = "007,2024-07-14 12:00,2024-07-14 12:05,category,formal\n"


@pytest.mark.parametrize(
    ("text", "mapping", "message"),
    [
        (OWN + GOOD + GOOD.replace("category", "mood"), None, "line 3: kind is 'mood'"),
        (OWN + GOOD + GOOD.replace("formal", "casual"), None, "line 3: category is 'casual'"),
        (OWN + GOOD + GOOD.replace("formal", "informal"), None, "line 3: line 2 says 'formal'"),
        (OWN + GOOD + GOOD.replace("12:05", "11:00"), None, "line 3: end is before start"),
        (OWN + GOOD + GOOD.replace("12:05", "25:00"), None, "line 3: end '2024-07-14 25:00' is"),
        (OWN + GOOD + "007,2024-07-14,2024-07-14,cohesion,4", None, "line 3: cohesion is '4'"),
        (OWN + GOOD + "007,2024-07-14,,cohesion,1", None, "line 3: give either a start and an end"),
        (OWN + GOOD.replace("2024", "2023"), None, "nothing was stored"),
        (OWN, None, "has no rows"),
        ("participant_id,start,end,value\n", None, "has no column kind"),
        (FACES + "007,100100.jpg,15,,interacting,yes", None, "line 2: a face needs"),
        (oxford("09"), None, "give --mapping"),
        (oxford("09"), MAPPING, "give --participant"),
        (oxford("09"), MAPPING + "home,category,cosy\n", "mapping.csv, line 8: category is"),
    ],
)
def test_a_bad_file_changes_nothing_and_names_the_cause(lake, labels, text, mapping, message):
    version = lake.version("labels")
    code, output = labels(text, mapping=mapping)
    assert (code, lake.version("labels")) == (1, version)
    assert message in output


def test_a_withdrawn_participants_labels_are_refused(lake, labels):
    lake.record_withdrawal("p2")
    code, output = labels(OWN + GOOD + GOOD.replace("007", "P2"))
    assert (code, len(lake.read("labels"))) == (1, 0)
    assert "line 3: participant p2 has withdrawn" in output


def lunch(value, coder=""):
    return f"007,2024-07-14 12:00,2024-07-14 12:02,interacting,{value}{coder and ','}{coder}\n"


def said(lake):
    rows = lake.read("labels").sort_values("entered_at")
    return list(zip(rows.coder, rows.value, strict=True))


def test_two_coders_are_both_kept_and_replace_removes_only_ones_own(lake, labels):
    with_coder = OWN.replace("value", "value,Coder")
    assert labels(with_coder + lunch("yes", "Ana") + lunch("no", "Ben"))[0] == 0
    assert labels(OWN + lunch("yes"), "--coder", "Cy")[0] == 0
    assert said(lake) == [("Ana", "yes"), ("Ben", "no"), ("Cy", "yes")]

    assert "removed: 1" in labels(OWN + lunch("no"), "--coder", " ana", "--replace")[1]
    assert said(lake) == [("Ben", "no"), ("Cy", "yes"), ("Ana", "no")]
    assert per_photo(lake, "007", "interacting")[:3] == ["no"] * 3
    assert "leave out --coder" in labels(with_coder + lunch("no", "Ben"), "--coder", "Ana")[1]


@pytest.mark.parametrize("names", ["abc", "aba", "aaa"])
def test_the_latest_import_applies_even_if_it_repeats_an_earlier_one(lake, labels, names):
    for name, value in zip(names, ["yes", "no", "yes"], strict=True):
        labels(OWN + lunch(value), name=f"{name}.csv")
        assert per_photo(lake, "007", "interacting")[0] == value


def test_head_counts_who_was_there_and_the_studys_questions_are_read(lake, labels, tmp_path):
    (tmp_path / "study.yaml").write_text("questions: {Pet: {dog: a dog, none: a room}}")
    span = "007,2024-07-14 12:00,2024-07-14 12:05"
    text = "participant_id,start,end,kind,value,photo,x,y\n" + (
        f"{span},people,3.0,,,\n{span},pet,None,,,\n{span},setting,Outdoors,,,\n"
        f"{span},present,yes,100100.jpg,15,15\n"
        "007,2024-07-14 12:02:30,2024-07-14 12:05,split,yes,,,\n"
    )
    assert "line 3: kind is 'pet'" in labels(text)[1]
    assert labels(text, "--config", str(tmp_path / "study.yaml"))[0] == 0
    rows = lake.read("labels").set_index("kind")
    expected = {"people": "3", "pet": "none", "setting": "outdoors", "present": "yes"}
    assert rows.value.to_dict() == expected | {"split": "yes"}
    assert per_photo(lake, "007", "split")[2:5] == [None, "yes", None]


EVERYTHING = "annotation,kind,value\n*,interacting,no\n*talking*,interacting,yes\n"


def test_no_way_of_saying_that_nothing_was_visible_gives_a_label(lake, labels):
    at = "2014-06-23T09:50:10.001Z"
    unseen = ["uncodable;camera taken off", "Uncodeable;0001 x", "unknown", "<unknown>", ""]
    unseen += ["undefined", "can't tell", "N/A", "non-wear", "0002 image dark/blurred/obscured"]
    text = OXFORD + "".join(f"{at},{at},0,{annotation}\n" for annotation in unseen)
    code, output = labels(text, name="p2.csv", mapping=EVERYTHING)
    assert (code, len(lake.read("labels"))) == (1, 0)
    assert f"{len(unseen)} left out" in output

    labels(text + f"{at},{at},0,dark room;sitting\n", name="p2.csv", mapping=EVERYTHING)
    assert per_photo(lake, "p2", "interacting")[:2] == ["no", None]


def test_the_last_row_of_oxfords_converter_needs_no_end(lake, labels):
    text = (
        "participant,startTime,endTime,source,annotation\n"
        "p2,23/06/2014 10:50:10,23/06/2014 10:52:59,images,talking\n"
        "p2,23/06/2014 10:53:00,,images,sitting\n"
    )
    assert labels(text, mapping=EVERYTHING)[0] == 0
    assert per_photo(lake, "p2", "interacting") == ["yes"] * 3 + ["no"] * 3


@pytest.mark.parametrize("is_card_in_before_import", [False, True])
def test_a_browsers_row_leaves_out_a_card_that_came_after_the_coding(
    tmp_path, is_card_in_before_import
):
    def put(*times):
        for number, time in enumerate(times):
            study.put(f"p1/B0000000{number}_21AAAA_202401{time}E.jpg")
        return study.lake(tmp_path / "lake")

    study = Study(tmp_path / "photos")
    study.put("participants.csv", "participant_id,timezone\np1,UTC\n")
    lake = put("14_100000", "14_100030", "15_052000", "15_052030")
    if is_card_in_before_import:
        put("14_150000", "14_150100")
    file, mapping = tmp_path / "p1.csv", tmp_path / "mapping.csv"
    file.write_text(OXFORD + "2024-01-14T10:00:00.000Z,2024-01-15T05:20:30.003Z,1,sitting\n")
    mapping.write_text(EVERYTHING)
    assert main(["labels", str(file), "--mapping", str(mapping), "--lake", str(lake.root)]) == 0
    if not is_card_in_before_import:
        put("14_150000", "14_150100")
    assert per_photo(lake, "p1", "interacting") == ["no", "no", None, None, "no", "no"]


@pytest.mark.parametrize(
    "text",
    [
        '{"annotations": [{"start": 1, "end": 2, "label": "a, b"}]}',
        '<?xml version="1.0"?>\n<ANNOTATION_DOCUMENT AUTHOR="a,b">\n</ANNOTATION_DOCUMENT>',
        "Observation id:,one\n\nTime,Media file path,Subject,Behavior,Status\n1.5,a,b,c,START\n",
    ],
)
def test_another_tools_file_is_told_that_its_format_is_not_read(labels, text):
    code, output = labels(text)
    assert code == 1
    assert " a format that " in output
