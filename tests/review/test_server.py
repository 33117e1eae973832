import io
import subprocess
import sys
from datetime import date
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pandas as pd
from PIL import Image
from support.lakes import FIRST, ODD_ID
from support.nightly import run_in_process
from support.reviewing import (
    FRIDAY,
    SATURDAY,
    THURSDAY,
    madrid,
    night,
    people_at,
    photo_at,
    session_of,
)

from egolake.cli import main
from egolake.demo.staging import Scene, stage_day, write_participants
from egolake.lake.store import Lake
from egolake.review.app import create_app
from egolake.study.exclusions import excluded_files, exclusion_rows, file_exclusion, span_exclusion
from egolake.study.labels.rows import REVIEW, Label, label_rows

WHERE = {"participant": "p01", "day": THURSDAY}


def get(client, path, **query):
    return client.get(f"/token/{path}", query_string=WHERE | query)


def post(client, name, body):
    return client.post(f"/token/api/{name}", query_string=WHERE, json=body)


def day_after(client, name, body):
    assert (reply := post(client, name, body)).status_code == 200, reply.json
    return get(client, "api/day").json


def client_of(lake, *who):
    return create_app(lake, "token", session_of(lake, *who)).test_client()


def lunch(lake):
    return {"first": photo_at(lake, THURSDAY, "13:50"), "last": photo_at(lake, THURSDAY, "14:15")}


def test_the_command_prints_a_loopback_link_that_works(finished_demo_lake):
    command = [sys.executable, "-m", "egolake", "review", "--lake", str(finished_demo_lake.root)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = server.stdout.readline().strip()
            assert link.startswith("http://127.0.0.1:")
            assert b"Choose a day" in build_opener(ProxyHandler({})).open(link).read()
        finally:
            server.terminate()


def test_a_port_in_use_gets_one_sentence(link, demo_lake, capsys):
    port = link.split(":")[2].split("/")[0]
    assert main(["review", "--lake", str(demo_lake.root), "--port", port]) == 1
    assert f"Cannot listen on port {port}" in capsys.readouterr().err


def test_nothing_is_served_or_stored_without_the_token_or_under_another_host(client, demo_lake):
    photo = f"photo/{photo_at(demo_lake, THURSDAY, '13:50')}"
    for path in ["", "day", "static/day.js", "api/days", "api/day", photo]:
        with get(client, path) as allowed:
            assert allowed.status_code == 200
            assert allowed.headers["Cache-Control"] == "no-store"
        for wrong in ["", "/tokem", "/tokén"]:
            assert client.get(f"{wrong}/{path}", query_string=WHERE).status_code == 403
        renamed = client.get(f"/token/{path}", query_string=WHERE, headers={"Host": "other.test"})
        assert renamed.status_code == 400
    refused = client.post("/tokem/api/exclude", query_string=WHERE, json=lunch(demo_lake))
    assert refused.status_code == 403
    assert demo_lake.read("exclusions").empty


def test_a_photo_is_served_only_by_its_id_and_under_its_own_wearer(client, demo_lake):
    photo = demo_lake.read("photos", "p01").iloc[0]
    small = get(client, f"photo/{photo.photo_id}", size="small")
    assert Image.open(io.BytesIO(small.data)).size == (320, 240)
    assert get(client, f"photo/{photo.path}").status_code == 404
    assert get(client, f"photo/{photo.photo_id}", participant="p02").status_code == 409
    assert photo.path not in get(client, "api/day", day=photo.day).text


def test_what_another_command_excludes_or_withdraws_is_hidden_at_once(client, demo_lake):
    by_span, by_file = (photo_at(demo_lake, THURSDAY, clock) for clock in ("13:55", "09:35"))
    path = demo_lake.read("photos").set_index("photo_id").path[by_file]
    assert get(client, f"photo/{by_span}").status_code == 200
    span = span_exclusion("p01", madrid(THURSDAY, "13:50"), madrid(THURSDAY, "13:55"))
    demo_lake.add("exclusions", exclusion_rows([span, file_exclusion("p01", path, [])], "command"))

    day = get(client, "api/day")
    for photo_id in (by_span, by_file):
        assert get(client, f"photo/{photo_id}").status_code == 409
        assert photo_id not in day.text
    assert len(day.json["photos"]) == 82 - 7
    assert post(client, "undo", {"entry": span["exclusion_id"]}).status_code == 409
    assert len(demo_lake.read("exclusions")) == 2

    demo_lake.record_withdrawal("p01")
    assert get(client, f"photo/{day.json['photos'][0]['id']}").status_code == 409
    assert get(client, "api/day").status_code == 409
    assert "p01" not in get(client, "api/days").text


def test_an_exclusion_of_a_wearers_only_day_can_be_undone_after_a_run(study):
    _, lake = study
    where = {"participant": ODD_ID, "day": FIRST}
    client = client_of(lake)
    photos = get(client, "api/day", **where).json["photos"]
    span = {"first": photos[0]["id"], "last": photos[-1]["id"]}
    client.post("/token/api/exclude", query_string=where, json=span)
    night(lake)

    restarted = client_of(lake)
    days = get(restarted, "api/days").json["days"]
    assert [day["n_photos"] for day in days if day["participant_id"] == ODD_ID] == [0]
    emptied = get(restarted, "api/day", **where).json
    assert emptied["photos"] == emptied["items"] == emptied["people"] == []
    restarted.post(
        "/token/api/undo", query_string=where, json={"entry": emptied["history"][0]["id"]}
    )
    night(lake)
    assert len(lake.read("photos", ODD_ID)) == len(photos)


def test_an_exclusion_after_midnight_is_marked_on_the_day_that_it_belongs_to(client, demo_lake):
    span = span_exclusion("p01", madrid(FRIDAY, "01:00"), madrid(FRIDAY, "02:00"))
    demo_lake.add("exclusions", exclusion_rows([span], "command"))
    marks = [get(client, "api/day", day=day).json["excluded"] for day in (THURSDAY, FRIDAY)]
    assert marks == [[{"before": 82, "text": "Excluded: 01:00 to 02:00"}], []]


def test_an_excluded_frame_stays_excluded_when_its_video_is_sampled_again(client, demo_lake):
    files, start = demo_lake.read("files", "p01"), madrid(THURSDAY, "13:50")
    seconds = (files.taken_at - start).dt.total_seconds()
    is_frame = seconds.between(0, 120)
    files.loc[is_frame, "content_id"], files.loc[is_frame, "video_seconds"] = "video", seconds
    demo_lake.replace("files", ["p01"], files)
    post(
        client, "exclude", dict.fromkeys(("first", "last"), photo_at(demo_lake, THURSDAY, "13:51"))
    )

    frames = pd.DataFrame({"video_seconds": range(0, 121, 20), "content_id": "video", "path": "v"})
    frames["photo_id"] = frames.video_seconds.astype(str)
    frames["taken_at"] = start + pd.to_timedelta(frames.video_seconds, "s")
    is_excluded = excluded_files(frames, demo_lake.read("exclusions"))
    assert frames.video_seconds[is_excluded].tolist() == [60, 80, 100]


def test_an_entry_stays_listed_and_is_its_coders_to_undo(demo_lake):
    ana, ben = client_of(demo_lake, "Ana"), client_of(demo_lake, "Ben")
    entry = post(ana, "exclude", lunch(demo_lake)).json
    at = madrid(THURSDAY, "09:30")
    later = label_rows([Label("p01", "activity", "eating", at, at, coder="Ana")] * 60, REVIEW)
    demo_lake.add("labels", later)

    assert not any(each["is_own"] for each in get(ben, "api/day").json["history"])
    assert "another coder's" in post(ben, "undo", entry).json["error"]
    assert get(ana, "api/day").json["history"][60]["id"] == entry["entry"]
    assert day_after(ana, "undo", entry)["excluded"] == []


def test_a_track_s_label_and_a_span_s_label_overrule_each_other_in_order(client, demo_lake):
    (friend,) = people_at(demo_lake, THURSDAY, "13:50")

    def track(day):
        return next(item for item in day["items"] if item["person"] == friend)

    span = "label", {"kind": "interacting", **lunch(demo_lake)}
    face = "track", {"track": track(get(client, "api/day").json)["id"]}
    for (name, label), value in [(span, "no"), (face, "yes"), (span, "no")]:
        assert track(day_after(client, name, label | {"value": value}))["answer"] == value
    assert track(day_after(client, "label", span[1] | {"value": "yes"}))["answer"] == "yes"


def test_confirming_an_event_keeps_what_was_answered_and_what_else_the_model_found(
    client, demo_lake
):
    span, photos = lunch(demo_lake), demo_lake.read("photos", "p01").sort_values("taken_at")
    photos = photos[photos.taken_at.between(madrid(THURSDAY, "13:50"), madrid(THURSDAY, "14:15"))]
    found = ["drinking"] * 2 + ["eating"] * 24
    rows = photos[["participant_id", "day", "photo_id", "taken_at", "utc_offset_minutes"]]
    rows = rows.assign(activity=found, model_activity=found, source="model")
    demo_lake.replace("activities", ["p01"], rows)
    day = day_after(
        client, "label", span | {"kind": "activity", "value": "reading", "first": span["last"]}
    )
    event = next(item for item in day["items"] if item["guess"] == "eating")

    day = day_after(client, "confirm", {"item": event["id"], "version": day["version"]})
    runs = [
        (it["value"], it["last"] + 1 - it["first"], it["coded"])
        for it in day["subjects"][1]["runs"]
    ]
    assert runs == [("drinking", 2, False), ("eating", 23, True), ("reading", 1, True)]


def test_a_correction_that_stops_applying_is_listed_first(client, demo_lake):
    _, visitor = people_at(demo_lake, THURSDAY, "09:35")
    post(client, "mark", {"status": "wearer", "person": visitor})
    first, last = (photo_at(demo_lake, THURSDAY, clock) for clock in ("09:30", "09:50"))
    history = day_after(client, "exclude", {"first": first, "last": last})["history"]
    assert [(entry["text"], entry["problem"]) for entry in history] == [
        ("the wearer", "its faces are no longer found"),
        ("excluded", None),
    ]


def test_a_correction_is_noted_until_a_run_has_applied_it_to_this_wearer(client, demo_lake):
    def notes():
        people = get(client, "api/day").json["people"]
        return {it["id"]: it["pending"] for it in people if it["pending"]}

    (friend,) = people_at(demo_lake, THURSDAY, "13:50")
    post(client, "people/relationship", {"person": friend, "value": "friend"})
    assert notes() == {friend: "next run: friend"}
    night(demo_lake, participants=["p02"])
    assert notes() == {friend: "next run: friend"}
    night(demo_lake, participants=["p01"])
    assert notes() == {}
    post(client, "people/relationship", {"person": friend, "value": "family"})
    assert notes() == {friend: "next run: family"}


def test_a_blind_coder_is_sent_nothing_of_the_models_or_of_another_coder(client, demo_lake):
    def pages():
        return [get(blind, f"api/{page}").json for page in ("days", "day")]

    blind, span = client_of(demo_lake, "Ana", True), lunch(demo_lake)
    (friend,) = people_at(demo_lake, THURSDAY, "13:50")
    before = pages()
    day = before[1]
    assert day["items"] == day["people"] == day["models"] == []
    assert not any(photo["faces"] or photo["guesses"] for photo in day["photos"])
    assert {(it["certainty"], it["n_interactions"]) for it in before[0]["days"]} == {(None, None)}
    for path in ("lookalikes", "parts", "scope"):
        assert get(blind, f"api/{path}", person=friend).status_code == 409
    assert get(blind, "api/acquaintances", photo=span["first"]).json == []

    post(client, "label", {"kind": "interacting", "value": "yes", **span})
    post(client, "label", {"kind": "activity", "value": "Juggling (moving)", **span})
    post(client, "mark", {"status": "wearer", "person": friend})
    night(demo_lake)
    assert pages() == before
    assert get(blind, "api/activity", name="Juggling").json == {"known": None}
    assert get(client, "api/activity", name="Juggling").json == {"known": "juggling (moving)"}

    (item,) = day_after(blind, "add", {"version": day["version"], **span})["items"]
    assert [item[name] for name in ("guess", "certainty", "count", "people")] == [None] * 3 + [[]]


def test_blind_needs_a_name(finished_demo_lake, capsys):
    assert main(["review", "--blind", "--lake", str(finished_demo_lake.root)]) == 1
    assert "--blind needs --coder" in capsys.readouterr().err


def test_a_day_on_which_the_camera_was_never_worn_shows_no_social_context(client, demo_lake):
    company = demo_lake.read("company", "p01")
    demo_lake.replace("company", ["p01"], company[company.day.astype(str) != THURSDAY])
    day = get(client, "api/day").json
    assert day["subjects"][0]["runs"] == day["models"] == []


def test_a_portrait_has_no_answer_to_confirm(client, demo_lake):
    (portrait,), (colleague,) = (people_at(demo_lake, FRIDAY, at) for at in ("10:20", "10:05"))
    items = get(client, "api/day", day=FRIDAY).json["items"]
    guesses = {item["person"]: item["guess"] for item in items}
    assert (guesses[portrait], guesses[colleague]) == (None, "yes")


def test_days_come_least_certain_first_and_last_once_labelled(client, demo_lake):
    days = get(client, "api/days").json["days"]
    certainties = [day["certainty"] for day in days if day["certainty"] is not None]
    assert len(days) == 15
    assert len(certainties) > 10
    assert certainties == sorted(certainties)
    post(client, "label", {"kind": "category", "value": "formal", **lunch(demo_lake)})
    last = get(client, "api/days").json["days"][-1]
    assert (last["participant_id"], last["day"], last["labels"]) == ("p01", THURSDAY, 1)
    post(client, "label", {"kind": "interacting", "value": "yes", **lunch(demo_lake)})
    last = get(client, "api/days").json["days"][-1]
    assert (last["labels"], last["coded"]) == (2, 26 / 82)


def test_an_answer_to_a_sampled_moment_leaves_its_day_where_it_is_in_the_list(client, demo_lake):
    photo, taken_at = photo_at(demo_lake, THURSDAY, "13:55"), madrid(THURSDAY, "13:55")
    moment = {"participant_id": "p01", "photo_id": photo, "taken_at": taken_at, "position": 1}
    draw = {"subject": "interacting", "inclusion_probability": 0.1, "seed": 1, "n_valid_days": 3}
    demo_lake.add("sampled_moments", pd.DataFrame([moment | draw]).assign(entered_at=taken_at))
    blind = client_of(demo_lake, None, True)
    before = [get(each, "api/days").json for each in (client, blind)]
    post(client, "moment", {"photo": photo, "kind": "interacting", "value": "yes"})
    assert len(demo_lake.read("labels")) == 1
    assert [get(each, "api/days").json for each in (client, blind)] == before


def test_sampled_days_come_first_as_drawn_until_this_coder_has_finished_them(demo_lake):
    def first_days(client):
        days = get(client, "api/days").json["days"][:3]
        return [(day["sampled"] and day["day"], day["coded"]) for day in days]

    drawn = pd.DataFrame({"day": [date(2025, 5, 15), date(2025, 5, 17)], "seed": 1})
    drawn["entered_at"] = pd.date_range("2025-06-01", periods=2, tz="UTC")
    demo_lake.add("sampled_days", drawn.assign(participant_id="p01"))
    ana = client_of(demo_lake, "Ana")
    version = get(ana, "api/day").json["version"]
    assert day_after(ana, "finish", {"version": version, "rest": "alone"})["progress"]["done"]
    assert first_days(ana) == [(SATURDAY, None), (THURSDAY, 1), (False, None)]
    assert first_days(client_of(demo_lake, "Ben"))[:2] == [(THURSDAY, None), (SATURDAY, None)]
    days = demo_lake.read("participant_days", "p01")
    demo_lake.replace("participant_days", ["p01"], days.assign(is_valid=False))
    assert not any(sampled for sampled, _ in first_days(ana))


def test_bad_entries_get_a_sentence_and_store_nothing(client, demo_lake):
    span, together = lunch(demo_lake), people_at(demo_lake, SATURDAY, "11:40")
    for name, body, sentence in [
        ("label", {"kind": "category", "value": "cosy", **span}, "not formal or informal"),
        ("label", {"kind": "activity", "value": " ", **span}, "empty"),
        ("label", {"kind": "activity", "value": "a" * 201, **span}, "at most 200"),
        ("label", {"kind": "mood", "value": "good", **span}, "kind is 'mood'"),
        ("track", {"value": "no", "track": "old"}, "no longer"),
        ("exclude", span | {"last": "gone"}, "no longer"),
        ("add", span | {"version": "old"}, "changed elsewhere"),
        ("mark", {"status": "wearer", "person": "nobody"}, "no person nobody"),
        ("merge", {"people": together}, "seen in one photo"),
        ("split", {"person": together[0], "others": []}, "leaves some"),
        ("merge", together, "must be a JSON object"),
    ]:
        assert sentence in post(client, name, body).json["error"]
    assert all(demo_lake.read(table).empty for table in ("labels", "corrections", "exclusions"))


def test_entries_are_taken_while_the_nightly_job_holds_the_lake(client, demo_lake):
    with demo_lake.lock():
        post(client, "label", {"kind": "category", "value": "formal", **lunch(demo_lake)})
    assert len(demo_lake.read("labels")) == 1


def test_a_sideways_photo_of_an_awkwardly_named_wearer_is_shown_upright(tmp_path):
    wearer, photos = "O'Neil é 100%", tmp_path / "photos"
    write_participants(photos, [{"participant_id": wearer}])
    (path,) = stage_day(photos, wearer, date(2025, 5, 15), [Scene("09:00", 1, talking="A")])
    upright, exif = Image.open(path).copy(), Image.Exif()
    exif[0x0112] = 6
    upright.transpose(Image.Transpose.ROTATE_90).save(path, exif=exif)
    run_in_process(photos, tmp_path / "lake")
    client = client_of(Lake.open(tmp_path / "lake"))
    files_before = set(tmp_path.rglob("*"))

    (photo,) = get(client, "api/day", participant=wearer).json["photos"]
    shown = Image.open(io.BytesIO(get(client, f"photo/{photo['id']}", participant=wearer).data))
    assert not shown.getexif()
    assert np.abs(np.asarray(shown, int) - np.asarray(upright)).mean() < 5
    assert set(tmp_path.rglob("*")) == files_before

    path.unlink()
    assert "Cannot read" in get(client, f"photo/{photo['id']}", participant=wearer).json["error"]
