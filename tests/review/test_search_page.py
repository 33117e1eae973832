"""Search, the photos behind a number, and teaching, in review."""

from datetime import UTC, date, datetime
from functools import partial
from urllib.parse import urlencode

import pandas as pd
import pytest
from playwright.sync_api import expect
from support.browsing import settle
from support.reviewing import session_of
from support.temples import DAYS, QUESTION, places

from egolake.cli import main
from egolake.review.app import create_app


def client_of(lake, **session):
    return create_app(lake, "token", session_of(lake, **session)).test_client()


def bouts(lake, **query):
    return client_of(lake).get("/token/api/search/bouts", query_string=query).json


def draw_day(lake, participant_id, day):
    drawn = {
        "participant_id": participant_id,
        "day": day,
        "seed": 0,
        "entered_at": datetime.now(UTC),
    }
    lake.add("sampled_days", pd.DataFrame([drawn]))


def test_a_coder_searches_and_then_teaches_by_clicking(temple_lake, serve, browser):
    lake, page = temple_lake, browser()
    link = serve(make_app=partial(create_app, lake, session=session_of(lake, "ana")))
    times = lake.read("photos").set_index("photo_id")["taken_at"]

    def shown():
        settle(page)
        ids = page.eval_on_selector_all(".card", "cards => cards.map(it => it.dataset.photo)")
        return dict(zip(ids, places(times[ids]), strict=True))

    page.goto(f"{link}search?{urlencode({'text': 'a pagoda <b>'})}")
    assert list(shown().values())[:4] == ["park"] * 4
    page.locator("text=Similar").last.click()
    page.wait_for_url("**like=**")
    assert len(set(list(shown().values())[:4])) == 1

    page.click("#views >> text=Teach")
    page.wait_for_url("**question=**")
    screen = shown()
    unclear, *asked = screen
    page.select_option(f"[data-photo='{unclear}'] select", "")
    for photo_id in asked:
        if screen[photo_id] == "park":
            page.click(f"[data-photo='{photo_id}'] img")
    page.click("text=Confirm these answers")
    expect(page.locator("#taught")).to_contain_text(f"{len(asked)} labelled", timeout=30_000)
    labels = lake.read("labels")
    assert set(labels["first_photo_id"]) == set(asked)
    assert (labels["value"] == "yes").tolist() == (labels["started_at"].dt.hour == 9).tolist()
    assert labels[["kind", "coder", "is_blind"]].eq([QUESTION, "ana", False]).all(axis=None)
    following = shown()
    assert not following.keys() & screen.keys()
    guesses = page.eval_on_selector_all(".card select", "all => all.map(it => it.value)")
    assert "yes" in guesses
    assert guesses == ["yes" if place == "park" else "no" for place in following.values()]

    page.click("text=Undo the last screen")
    expect(page.locator("#taught")).to_contain_text("0 labelled", timeout=30_000)
    assert lake.read("labels").empty

    page.goto(f"{link}search?kind=setting&value=outdoors&participant=b")
    assert set(shown().values()) >= {"park"}


def test_teaching_keeps_off_the_sample_and_withheld_photos(temple_lake):
    lake, client = temple_lake, client_of(temple_lake)
    ask = partial(client.post, "/token/api/search/screen", json={"question": QUESTION})
    before = [photo | {"value": "no"} for photo in ask().json["photos"]]
    draw_day(lake, "a", DAYS[0])
    assert main(["exclude", "b", "b/2025/05/14", f"--lake={lake.root}"]) == 0
    assert {photo["day"] for photo in ask().json["photos"]} == {str(DAYS[1])}
    for name in "ab":
        own = [photo for photo in before if photo["participant"] == name]
        reply = client.post("/token/api/search/answers", json={"question": QUESTION, "photos": own})
        assert "withheld or drawn for validation" in reply.json["error"]
    assert lake.read("labels").empty


@pytest.mark.parametrize(
    ("kind", "table", "column"),
    [
        ("activity", "activities", "activity"),
        ("place", "answers", "answer"),
        ("social_context", "moments", "social_context"),
    ],
)
def test_the_bouts_hold_exactly_the_photos_of_the_number(finished_temple_lake, kind, table, column):
    lake = finished_temple_lake
    rows = lake.read(table)
    rows = rows[rows["question"] == kind] if table == "answers" else rows
    rows = rows[["photo_id", column]].merge(lake.read("moments", columns=["photo_id", "minutes"]))
    found = bouts(lake, kind=kind)
    totals = {total["value"]: total["minutes"] for total in found["totals"]}
    assert totals == pytest.approx(rows.groupby(column)["minutes"].sum().to_dict())
    shown = sorted(photo["id"] for bout in found["bouts"] for photo in bout["photos"])
    assert shown == sorted(rows["photo_id"][rows[column] == found["value"]])


def test_a_person_s_bouts_leave_out_sampled_and_excluded_days(demo_lake):
    lake = demo_lake
    faces = lake.read("person_faces", "p01")
    person = faces.groupby("person_id")["day"].nunique().idxmax()
    faces = faces[faces["person_id"] == person]

    def shown():
        found = bouts(lake, kind="person", value=person, participant="p01")
        return {photo["id"] for bout in found["bouts"] for photo in bout["photos"]}

    assert shown() == set(faces["photo_id"])
    sampled, excluded, *_ = sorted(set(faces["day"]))
    draw_day(lake, "p01", sampled)
    span = f"--start={excluded}", f"--end={excluded}"
    assert main(["exclude", "p01", *span, f"--lake={lake.root}"]) == 0
    assert shown() == set(faces["photo_id"][faces["day"] > excluded])
    found = bouts(lake, kind="social_context", participant="p01")
    assert found["n_sampled_days"] == 1
    assert not {date.fromisoformat(bout["day"]) for bout in found["bouts"]} & {sampled, excluded}


@pytest.mark.parametrize("path", ["search", "api/search?text=dog", "api/search/bouts?kind=place"])
def test_a_blind_coder_is_refused(finished_temple_lake, path):
    client = client_of(finished_temple_lake, coder="ana", is_blind=True)
    assert "blind coder cannot see it" in client.get(f"/token/{path}").json["error"]
