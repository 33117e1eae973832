"""From a key or a click in Chromium to the tables, and on to the next run's results."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect
from support.browsing import (
    answer,
    choose_person,
    go_to,
    open_day,
    open_dialog,
    press,
    settle,
    spot,
)
from support.reviewing import FRIDAY, SATURDAY, THURSDAY, madrid, night, people_at, photo_at, stored

from egolake.lifestyle.questions.settings import QuestionsSettings
from egolake.nightly.settings import Settings


def test_edits_are_seen_at_once_and_the_next_run_makes_them_the_results(page, link, demo_lake):
    models = stored(demo_lake, THURSDAY, "model_interactions", ["category"])
    open_day(page, link, THURSDAY)
    activity = "<b>fixing</b> a bike"
    press(page, "Home", "Shift+PageDown")
    open_dialog(page, "a")
    expect(page.locator("option[value=transport]")).to_have_text("sedentary")
    page.keyboard.type(f"{activity.upper()}\n")
    expect(page.locator("dialog")).to_contain_text("Which group is it in?", timeout=30_000)
    press(page, "m", "Enter")
    expect(page.locator("#timeline .label")).to_have_text(activity)

    bars = page.locator("#timeline .interaction")
    bars.first.click()
    press(page, "n")
    expect(bars).to_have_count(1)

    bars.first.locator(".handle.first").hover()
    page.mouse.down()
    page.mouse.move(spot(page, demo_lake, "13:44"), 0)
    page.mouse.up()
    go_to(page, demo_lake, "14:18")
    press(page, "e")
    expect(page.locator("#prompt")).to_contain_text("13:44\N{EN DASH}14:18")
    go_to(page, demo_lake, "14:00")
    press(page, "c")
    answer(page, "h", "4")
    answer(page, "q", "ArrowDown")
    press(page, "f")

    go_to(page, demo_lake, "09:04", until="09:08")
    press(page, "y")
    go_to(page, demo_lake, "09:16", until="09:20")
    press(page, "y")
    bars.first.click()
    press(page, "g")
    answer(page, "v", "Space")
    press(page, "i")
    shown = bars.all_text_contents()

    night(demo_lake)
    assert shown == ["✎ informal 1?", "✎ informal? 1?", "✎ formal 4"]
    assert stored(demo_lake, THURSDAY) == [
        ("09:04", "09:20", "informal", 1, "coder"),
        ("13:44", "13:59", "informal", 1, "coder"),
        ("14:00", "14:18", "formal", 4, "coder"),
    ]
    added = stored(demo_lake, THURSDAY, "encounters", ["person_id"])[0]
    assert added[:2] == ("09:04", "09:20")
    assert added[2] in people_at(demo_lake, THURSDAY, "09:35")
    assert stored(demo_lake, THURSDAY, "model_interactions", ["category"]) == models
    assert set(demo_lake.read("answers").query("source == 'label'").answer) == {"outdoors"}
    found = demo_lake.read("activities", "p01")[["activity", "activity_group"]]
    assert found.to_numpy().tolist() == [[activity, "moving"]] * 11


def test_a_blind_coder_codes_a_whole_day(serve, browser, demo_lake):
    asked = QuestionsSettings(**{"Green space": {"yes": ["a park"], "no": ["a room"]}})
    settings = demo_lake.last_settings(Settings).model_copy(update={"questions": asked})
    demo_lake.record_inputs(str(demo_lake.photos_root), settings)
    page = browser()
    open_day(page, serve("Ana", is_blind=True), THURSDAY)
    expect(page.locator("#timeline .bar, .box, #people .row")).to_have_count(0)
    go_to(page, demo_lake, "09:34", until="09:40")
    press(page, "y", "f")
    go_to(page, demo_lake, "13:32", until="13:36")
    press(page, "y", "i")
    answer(page, "o", "2")
    answer(page, "q", "g")
    answer(page, "d")

    expect(page.locator("#coder")).to_have_text("Coding as Ana, blind · 100% coded")
    boxes = [bar.bounding_box() for bar in page.locator("#entered .bar").all()]
    assert len({box["y"] for box in boxes}) == 3
    assert set(demo_lake.read("labels").coder) == {"Ana"}
    night(demo_lake)
    meeting, walk = stored(demo_lake, THURSDAY, columns=("category", "n_people", "cohesion"))
    assert meeting[:4] == ("09:34", "09:40", "formal", 2)
    assert walk == ("13:32", "13:36", "informal", 1, 2), "no face is in view"
    answers = demo_lake.read("answers")[["question", "answer"]]
    assert answers.to_numpy().tolist() == [["green space", "yes"]] * 3


def test_two_tabs_undo_only_their_own_entries_and_a_stale_edit_is_refused(link, browser, demo_lake):
    first, second = browser(), browser()
    for page in (first, second):
        open_day(page, link, THURSDAY)
        page.click("#timeline .interaction[data-value=informal]")
    press(first, "n")
    press(second, "Enter")
    expect(second.locator("#message")).to_contain_text("Not saved. This day's interactions were")
    expect(second.locator("#timeline .interaction")).to_have_count(1)
    press(second, "u")
    expect(second.locator("#message")).to_contain_text("This tab has entered nothing")

    press(second, "Home", "x")
    press(first, "u")
    assert (len(demo_lake.read("labels")), len(demo_lake.read("exclusions"))) == (0, 1)


def test_clicks_lead_to_an_interaction_s_photos_on_pages_that_fit_a_phone(page, link, demo_lake):
    def assert_fits_a_phone():
        expect(page.locator("#timeline .bar, .tile, #days a").first).to_be_visible(timeout=30_000)
        expect(page.locator("html")).to_have_js_property("scrollWidth", 360)

    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(link)
    settle(page)
    expect(page.locator("main")).to_contain_text(
        "not covered: the image-text model is switched off"
    )
    assert_fits_a_phone()
    page.select_option("#participant", "p01")
    page.get_by_role("link", name="Thu, 15 May 2025").click()
    settle(page)
    assert_fits_a_phone()
    page.get_by_role("link", name="Timeline").click()
    settle(page)
    assert_fits_a_phone()
    page.click("#timeline .interaction[data-value=informal]")

    first = photo_at(demo_lake, THURSDAY, "13:50")
    expect(page.locator("#stage figure")).to_have_attribute("data-photo", first)
    expect(page.locator("#stage img")).to_have_js_property("naturalWidth", 800)
    expect(page.locator("#prompt")).to_contain_text("26 photos")
    expect(page.locator(f".thumb.selected[data-photo='{first}']")).to_contain_text("13:50:00")
    expect(page.locator(".box")).to_contain_text(people_at(demo_lake, THURSDAY, "13:50"))

    page.goto(link[:-1] + "old/day")
    expect(page.locator("body")).to_have_text(
        "This link is out of date. Open the one that egolake review last printed."
    )


def test_keys_typed_ahead_answer_the_least_certain_items_in_turn(page, link, demo_lake):
    items = page.request.get(f"{link}api/day?participant=p01&day={THURSDAY}").json()["items"]
    certainties = [item["certainty"] for item in items if item["kind"] != "event"]
    assert certainties == sorted(certainties)
    open_day(page, link, THURSDAY)
    press(page, "Enter", "Enter", "Enter")

    labels = demo_lake.read("labels").sort_values(["entered_at", "kind"])
    labels = labels.drop_duplicates("entered_at")
    assert list(labels.value) == [item["guess"] for item in items[:3]]
    assert set(labels.source) == {"review"}
    page.reload()
    settle(page)
    expect(page.locator("#queue .answered")).to_have_count(3)
    expect(page.locator("#queue .selected")).to_have_attribute("data-item", items[3]["id"])


def test_the_latest_answer_holds_and_undo_brings_back_the_one_before(page, link, demo_lake):
    open_day(page, link, THURSDAY)
    lunch = page.locator("#timeline .interaction").last
    for key in "fif":
        lunch.click()
        press(page, key)
    expect(lunch).to_have_attribute("data-value", "formal")
    labels = demo_lake.read("labels").sort_values("entered_at")
    assert list(labels.value) == ["formal", "informal", "formal"]
    assert set(labels.started_at) == {madrid(THURSDAY, "13:50")}
    assert set(labels.ended_at) == {madrid(THURSDAY, "14:15")}

    lunch.click()
    press(page, "Enter")
    expect(lunch).to_have_attribute("data-value", "formal")
    page.click("#timeline .interaction >> nth=0")
    press(page, "2", "n")
    on_faces = demo_lake.read("labels").dropna(subset="photo_id")
    assert set(zip(on_faces.kind, on_faces.value, strict=True)) == {("interacting", "no")}
    faces = demo_lake.read("faces", "p01")
    for label in on_faces.itertuples():
        right = faces[faces.photo_id == label.photo_id].sort_values("x").iloc[1]
        assert right.x < label.point_x < right.x + right.width
        assert right.y < label.point_y < right.y + right.height
    expect(page.locator("#timeline .track.answered")).to_have_count(1)
    page.click("#timeline .track.answered")
    press(page, "Enter")
    expect(page.locator("#timeline .track.answered")).to_have_attribute("data-value", "no")

    page.reload()
    settle(page)
    press(page, "u", "u", "u")
    expect(lunch).to_have_attribute("data-value", "informal")
    assert len(demo_lake.read("labels")) == 2


def test_an_excluded_span_vanishes_at_once_and_is_not_observed_time(page, link, demo_lake):
    def thursday():
        return demo_lake.read("participant_days", "p01", day=date(2025, 5, 15)).iloc[0]

    before, hidden = thursday(), photo_at(demo_lake, THURSDAY, "14:00")
    open_day(page, link, THURSDAY)
    page.click("#timeline .interaction[data-value=informal]")
    press(page, "x")

    expect(page.locator("#timeline .interaction")).to_have_count(1)
    expect(page.locator("#timeline .excluded")).to_have_count(1)
    assert page.request.get(f"{link}photo/{hidden}?participant=p01").status == 409
    night(demo_lake)
    assert thursday().n_interactions == 1
    assert thursday().usable_hours == pytest.approx(before.usable_hours - 26 / 60, abs=2 / 60)

    press(page, "u")
    night(demo_lake)
    pd.testing.assert_series_equal(thursday(), before)


def test_a_mark_and_a_split_hold_until_they_are_reversed(page, link, demo_lake):
    def colleague_on_both_days():
        return people_at(demo_lake, THURSDAY, "09:35")[0], people_at(demo_lake, FRIDAY, "10:05")[0]

    (friend,), (colleague, again) = (
        people_at(demo_lake, THURSDAY, "13:50"),
        colleague_on_both_days(),
    )
    assert colleague == again
    open_day(page, link, THURSDAY)
    choose_person(page, friend)
    open_dialog(page, "w")
    expect(page.locator("label:has(:checked)")).to_contain_text("on 3 days, in 3 interactions")
    press(page, "Enter")
    expect(page.locator("#people .pending")).to_have_count(1)
    choose_person(page, colleague)
    answer(page, "s", "ArrowRight", "Space")

    night(demo_lake)
    assert demo_lake.read("people").set_index("person_id").status[friend] == "wearer"
    assert friend not in set(demo_lake.read("encounters").person_id)
    one, other = colleague_on_both_days()
    assert one != other

    open_day(page, link, THURSDAY)
    expect(page.locator("#people .pending")).to_have_count(0)
    choose_person(page, one)
    open_dialog(page, "m")
    beside = people_at(demo_lake, THURSDAY, "09:35")[1]
    expect(page.locator("dialog .choices")).not_to_contain_text(beside)
    press(page, "Enter")
    expect(page.locator("#people .pending")).to_have_text("next run: merged")
    choose_person(page, friend)
    open_dialog(page, "m")
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_contain_text(f"{friend} is the wearer.")
    press(page, "Escape")
    answer(page, "r")

    night(demo_lake)
    assert len(set(colleague_on_both_days())) == 1
    assert (demo_lake.read("encounters").person_id == friend).sum() == 3


def test_a_mark_after_a_split_covers_only_what_was_split_off(page, link, demo_lake):
    def statuses():
        return demo_lake.read("people", "p01").groupby("status").n_faces.sum()

    (friend,), before = people_at(demo_lake, THURSDAY, "13:50"), statuses()
    open_day(page, link, THURSDAY)
    choose_person(page, friend)
    answer(page, "t", "Space")
    open_dialog(page, "p")
    expect(page.locator("dialog label")).to_contain_text(["1 face on 1 day, in 1 interaction"])
    press(page, "Enter")
    night(demo_lake)
    assert (statuses()["not_a_person"], statuses()["person"]) == (1, before["person"] - 1)
    assert people_at(demo_lake, THURSDAY, "13:51") == [friend]
    assert (demo_lake.read("encounters").person_id == friend).sum() == 3


def test_a_dismissed_or_refused_entry_stores_nothing(page, link, demo_lake):
    open_day(page, link, SATURDAY)
    open_dialog(page, "a")
    press(page, "Escape")
    demo_lake.record_withdrawal("p01")
    press(page, "n")
    expect(page.locator("#message.error")).to_have_text("Not saved. Participant p01 has withdrawn.")
    expect(page.locator("img")).to_have_count(0)
    assert demo_lake.read("labels").empty


def test_a_lost_or_slow_reply_stores_each_entry_once_and_in_order(page, link, demo_lake):
    def lose_the_reply(route):
        lost.append(route.fetch().status)
        route.abort()

    held, lost = [], []
    open_day(page, link, THURSDAY)
    page.route("**/api/label?*", lose_the_reply, times=2)
    page.route("**/api/day?*", lose_the_reply, times=1)
    page.click("#timeline .interaction[data-value=informal]")
    page.route("**/api/label?*", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/label?*"):
        page.keyboard.press("f")
    page.keyboard.type("aeating\ni")
    expect(page.locator("#message")).to_have_text("Saving…")
    expect(page.locator("#waiting")).to_have_text("9 keys waiting")
    held[0].fallback()
    settle(page)

    assert lost == [200] * 3
    expect(page.locator("#message")).to_contain_text("Saved: informal")
    labels = demo_lake.read("labels").sort_values("entered_at")
    assert list(labels.value) == ["formal", "eating", "informal"]
    assert set(labels.started_at) == {madrid(THURSDAY, "13:50")}
    assert demo_lake.read("exclusions").empty


def test_the_picture_that_is_saved_is_the_one_shown_with_what_was_dragged(page, link, monkeypatch):
    monkeypatch.setattr("egolake.review.blurring.heads", lambda *_: np.empty((0, 4)))

    def drag_over(start, end):
        box = page.locator(".picture").bounding_box()
        page.mouse.move(box["x"] + start * box["width"] + 1, box["y"] + 1)
        page.mouse.down()
        page.mouse.move(box["x"] + end * box["width"], box["y"] + box["height"])
        with page.expect_response("**/picture/*"):
            page.mouse.up()
        expect(page.locator("form[inert]")).to_have_count(0)

    def saved():
        with page.expect_download() as download:
            page.click("dialog button[value=save]")
        return np.asarray(Image.open(download.value.path()).convert("L"), float)

    open_day(page, link, THURSDAY)
    page.click("#timeline .interaction[data-value=formal]")
    open_dialog(page, "z")
    plain = saved()
    open_dialog(page, "z")
    drag_over(0, 0.5)
    drag_over(0.5, 1)
    with page.expect_response("**/picture/*"):
        page.get_by_role("button", name="Undo the last drag").click()
    expect(page.locator("form[inert]")).to_have_count(0)
    more = saved()

    assert 4 * np.abs(np.diff(more[5:, 5:390])).max() < np.abs(np.diff(plain[5:, 5:390])).max()
    assert np.array_equal(more[:, 420:], plain[:, 420:])


def lengthen_thursday(lake, copies):
    """Repeats the day's rows under new ids and quicker times, which spares analysing them."""
    tables = ["files", "photos", "faces", "events", "track_scores", "person_faces"]
    start = madrid(THURSDAY, "04:00")
    for table in [*tables, "company"]:
        rows = lake.read(table, "p01", day=date(2025, 5, 15))
        repeated = []
        for copy in range(copies):
            changed = {name: rows[name] + f"-{copy}" for name in rows if name.endswith("_id")}
            for name in rows.select_dtypes("datetimetz"):
                changed[name] = start + (rows[name] - start) / 10 + pd.Timedelta(minutes=35 * copy)
            if table == "files":
                changed["path"] = rows.path + f"-{copy}"
            repeated.append(rows.assign(**changed).assign(participant_id="p01"))
        lake.replace(table, ["p01"], pd.concat(repeated))


def test_a_day_of_2500_photos_draws_and_fetches_only_what_is_in_view(page, link, demo_lake):
    lengthen_thursday(demo_lake, 31)
    photos = demo_lake.read("photos", "p01").sort_values("taken_at")
    assert len(photos) >= 2500
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    open_day(page, link, THURSDAY)
    press(page, "End")

    expect(page.locator("#stage figure")).to_have_attribute("data-photo", photos.photo_id.iloc[-1])
    expect(page.locator("#stage img")).to_have_js_property("naturalWidth", 800, timeout=30_000)
    assert page.locator("img").count() < 25
    assert page.locator("*").count() < 1000  # A bar for each span, and none for a photo.
    assert len(fetched) < 60

    shown = {url for url in fetched if "size=" in url}
    del fetched[:]
    press(page, "n")
    assert len(demo_lake.read("labels")) == 1
    assert shown.isdisjoint(fetched)
