"""Coding a sample with the mouse: whole days in the grid, and single moments."""

from datetime import date

import pandas as pd
from playwright.sync_api import expect
from support.browsing import click_button, drag_across, press, settle, tile
from support.reviewing import THURSDAY, madrid, night, photo_at, session_of, stored

from egolake.review.app import create_app
from egolake.review.wearer import CodingSession
from egolake.study.exclusions import exclusion_rows, span_exclusion

DAY, NOW = date.fromisoformat(THURSDAY), pd.Timestamp.now("UTC")


def sample_thursday(lake):
    row = {"participant_id": "p01", "day": DAY, "seed": 1, "entered_at": NOW}
    lake.add("sampled_days", pd.DataFrame([row]))


def test_a_sampled_day_is_coded_blind_with_the_mouse_alone(page, link, demo_lake):
    sample_thursday(demo_lake)
    page.goto(link)
    page.get_by_role("link", name="Code the next sampled day").click()
    settle(page)
    expect(page.locator("#step")).to_contain_text("Drag across photos")
    expect(page.locator(".run:not(.none)")).to_have_count(0)

    drag_across(page, 15, 35)
    page.get_by_role("button", name="formal, with 2", exact=True).click()
    drag_across(page, 3, 0)
    click_button(page, "accompanied")
    tile(page, 4).click()
    tile(page, 7).click(modifiers=["Shift"])
    click_button(page, "among others")
    # A drag that is held at the bottom edge scrolls to the end of the day.
    tile(page, 40).hover()
    page.mouse.down()
    page.mouse.move(1040, 767)
    expect(page.locator("#selected")).to_contain_text("42 photos", timeout=30_000)
    page.mouse.up()
    page.get_by_role("button", name="informal, with more").click()
    page.locator("dialog").get_by_role("button", name="7").click()
    expect(page.locator("#step")).to_contain_text("11 photos left", timeout=30_000)
    page.get_by_role("button", name="Finish the day").click()
    page.locator("dialog").get_by_text("alone").click()
    click_button(page, "Save")
    expect(page.locator("#step")).to_have_text("This day is done, with 2 interactions.")

    assert demo_lake.read("labels").is_blind.all()
    night(demo_lake)
    assert stored(demo_lake, THURSDAY) == [
        ("09:30", "09:50", "formal", 2, "coder"),
        ("13:38", "14:25", "informal", 7, "coder"),
    ]
    contexts = demo_lake.read("moments", "p01", day=DAY).social_context.value_counts().to_dict()
    assert contexts == {"interacting": 63, "alone": 11, "accompanied": 4, "among_others": 4}

    page.locator(".tile[data-index='81']").dblclick()
    expect(page.locator(".enlarged img")).to_have_js_property("naturalWidth", 800, timeout=30_000)
    expect(page.locator(".enlarged")).to_contain_text("14:25:00")


def test_a_sampled_day_hides_the_models_and_labels_made_in_sight_of_them(demo_lake):
    def get(client, path):
        return client.get(f"/token/api/{path}", query_string=where).json

    where, session = {"participant": "p01", "day": THURSDAY}, session_of(demo_lake, "Ana")
    client = create_app(demo_lake, "token", session).test_client()
    body = {"version": get(client, "day")["version"], "rest": "as_shown", "blind": False}
    client.post("/token/api/finish", query_string=where, json=body)
    assert demo_lake.read("labels").is_blind.unique().tolist() == [False]

    sample_thursday(demo_lake)
    day, listed = get(client, "day"), get(client, "days")["days"][0]
    assert (day["blind"], day["items"], day["progress"]["uncoded"]) == (True, [], 82)
    assert [listed[name] for name in ("sampled", "n_interactions", "coded")] == [True, None, None]
    refused = client.post("/token/api/finish", query_string=where, json=body)
    assert "now in the sample" in refused.json["error"]

    unblinded = CodingSession("Ana", settings=session.settings, unblinds_sample=True)
    day = get(create_app(demo_lake, "token", unblinded).test_client(), "day")
    assert (day["blind"], day["progress"]["done"]) == (False, True)


def test_each_sampled_moment_takes_one_click_or_key(page, link, demo_lake):
    clocks = ["13:55", "09:10", "09:40", "09:00", "14:20"]
    ids, times = zip(
        *((photo_at(demo_lake, THURSDAY, at), madrid(THURSDAY, at)) for at in clocks), strict=True
    )
    rows = pd.DataFrame({"photo_id": ids, "taken_at": times, "position": range(1, 6)})
    rows = rows.assign(participant_id="p01", subject="interacting", entered_at=NOW)
    demo_lake.add("sampled_moments", rows.assign(inclusion_probability=0.1, seed=1, n_valid_days=3))
    demo_lake.add("exclusions", exclusion_rows([span_exclusion("p01", *[times[1]] * 2)], "command"))
    shown = page.locator("#moment img")
    page.goto(f"{link}moments")
    settle(page)
    expect(shown).to_have_attribute("data-photo", ids[0])
    expect(page.locator("#around img")).to_have_count(7)

    press(page, "n")
    expect(shown).to_have_attribute("data-photo", ids[2])
    press(page, "u")
    expect(shown).to_have_attribute("data-photo", ids[0])
    page.dblclick("[data-value=yes]")
    settle(page)
    press(page, "s")
    expect(page.locator("#around img")).to_have_count(4)
    press(page, "n")
    press(page, "n")
    expect(page.locator("#question")).to_have_text("You have reached the end.")
    expect(page.locator("#count")).to_have_text("3 of 4 moments coded")

    labels = demo_lake.read("labels").sort_values("entered_at")
    assert labels[["value", "started_at", "ended_at", "is_blind"]].to_numpy().tolist() == [
        [value, times[at], times[at], True] for at, value in [(0, "yes"), (3, "no"), (4, "no")]
    ]
    page.reload()
    expect(shown).to_have_attribute("data-photo", ids[2], timeout=30_000)
