"""Review stores what the coder entered and nothing else, and its messages say what was stored."""

import shutil

from playwright.sync_api import expect
from support.browsing import (
    answer,
    choose_person,
    drag_across,
    go_to,
    open_day,
    press,
    settle,
    shown_interactions,
)
from support.reviewing import THURSDAY, madrid, night, people_at, photo_at, stored

from egolake.nightly.settings import Settings

MEETING, LUNCH = ("09:30", "09:50", "formal", 2), ("13:50", "14:15", "informal", 1)
DETAILS = ("category", "n_people")


def bar(page, index):
    return page.locator("#timeline .interaction").nth(index)


def message(page):
    return page.locator("#message")


def test_a_category_and_a_head_count_go_to_the_interaction_that_was_clicked(page, link, demo_lake):
    open_day(page, link, THURSDAY)
    bar(page, 1).click()
    press(page, "f", "h", "4", "Enter")
    bar(page, 0).click()
    page.get_by_role("button", name="head count").click()
    page.locator("dialog").get_by_role("button", name="3").click()
    settle(page)
    assert shown_interactions(page) == [(*MEETING[:3], 3), (*LUNCH[:2], "formal", 4)]
    assert len(demo_lake.read("labels")) == 3


def test_begin_and_end_away_from_an_interaction_make_a_new_one(page, link, demo_lake):
    open_day(page, link, THURSDAY)
    go_to(page, demo_lake, "09:04")
    press(page, "e")
    expect(message(page)).to_contain_text("first press b")
    press(page, "b")
    assert demo_lake.read("labels").empty
    press(page, "ArrowRight", "ArrowRight", "e")
    new, *others = shown_interactions(page)
    assert (new[:2], others) == (("09:04", "09:08"), [MEETING, LUNCH])


def test_confirming_every_item_changes_no_result(page, link, demo_lake):
    def results():
        contexts = demo_lake.read("moments", "p01").social_context.tolist()
        encounters = stored(demo_lake, THURSDAY, "encounters", ["person_id", "minutes"])
        return stored(demo_lake, THURSDAY, columns=DETAILS), sorted(encounters), contexts

    before = results()
    # As on real days, the detection model takes a passer-by for a partner.
    scores = demo_lake.read("track_scores", "p01")
    demo_lake.replace("track_scores", ["p01"], scores.assign(probability=0.9, is_interacting=True))
    open_day(page, link, THURSDAY)
    for item in page.locator("#timeline :is(.track, .interaction)").all():
        item.click()
        press(page, "Enter")
        expect(message(page)).to_contain_text("Saved")
    answer(page, "d")
    assert shown_interactions(page) == [MEETING, LUNCH]
    demo_lake.replace("track_scores", ["p01"], scores)
    night(demo_lake)
    assert results() == before


def test_finishing_does_not_confirm_an_interaction_with_someone_marked_not_a_person(
    page, link, demo_lake
):
    open_day(page, link, THURSDAY)
    choose_person(page, *people_at(demo_lake, THURSDAY, "13:50"))
    answer(page, "p")
    bar(page, 1).click()
    press(page, "Enter")
    expect(message(page)).to_contain_text("the next run will redo it")
    answer(page, "d")
    expect(message(page)).to_contain_text("is not done yet")
    night(demo_lake)
    assert stored(demo_lake, THURSDAY) == [(*MEETING, "coder")]


def test_a_whole_day_can_be_excluded_and_that_is_what_undo_undoes(page, link, demo_lake):
    rows = demo_lake.read("photos", "p01")[["participant_id", "day", "photo_id", "taken_at"]]
    said = {"question": "setting", "answer": "indoors", "model_answer": "indoors"}
    demo_lake.replace("answers", ["p01"], rows.assign(**said, source="model"))
    open_day(page, link, THURSDAY)
    bar(page, 1).click()
    press(page, "f", "Home", "Shift+End", "x")
    expect(message(page)).to_contain_text("Saved: excluded")
    expect(page.locator("main img")).to_have_count(0)
    press(page, "u")
    assert (len(demo_lake.read("labels")), len(demo_lake.read("exclusions"))) == (1, 0)


def test_a_tiny_drag_is_a_click_and_a_double_click_acts_once(page, link, demo_lake):
    open_day(page, link, THURSDAY)
    box = bar(page, 1).bounding_box()
    page.mouse.move(box["x"] + 0.5, box["y"] + 9)
    page.mouse.down()
    page.mouse.move(box["x"] - 1.5, box["y"] + 9)
    page.mouse.up()
    settle(page)
    assert demo_lake.read("labels").empty

    for name in ("informal", "exclude"):
        # The second click comes after the first has been saved.
        page.locator("footer button", has_text=name).hover()
        for clicks in (1, 2):
            page.mouse.down(click_count=clicks)
            page.mouse.up(click_count=clicks)
            settle(page)
    assert (len(demo_lake.read("labels")), len(demo_lake.read("exclusions"))) == (1, 1)


def test_confirming_leaves_two_blind_coders_answers_as_they_were(serve, browser, demo_lake):
    page = browser()
    for coder, details in [("Ana", "informal, with 1"), ("Ben", "formal, with 3")]:
        open_day(page, serve(coder, is_blind=True), THURSDAY, view="grid")
        drag_across(page, 2, 6)
        page.get_by_role("button", name=details, exact=True).click()
        settle(page)
    before = demo_lake.read("labels")
    assert before.is_blind.all()

    open_day(page, serve("Ana"), THURSDAY)
    bar(page, 0).click()
    press(page, "Enter")
    expect(message(page)).to_have_text("Already answered, and kept.")
    answer(page, "d")
    added = demo_lake.read("labels").query("label_id not in @before.label_id")
    assert len(added)
    assert not added.is_blind.any()
    is_apart = added.ended_at.lt(before.started_at.min()) | added.started_at.gt(
        before.ended_at.max()
    )
    assert is_apart.all()


def test_a_category_needs_an_interaction_and_the_head_count_stays_the_models(page, link, demo_lake):
    open_day(page, link, THURSDAY)
    go_to(page, demo_lake, "09:04", until="09:08")
    press(page, "f")
    expect(message(page)).to_contain_text("There is no interaction here")
    assert demo_lake.read("labels").empty

    press(page, "y", "i")
    expect(bar(page, 0)).to_have_text("✎ informal 1?")
    answer(page, "d", "ArrowDown")
    expect(message(page)).to_contain_text("1 interaction and is not done yet")
    open_day(page, link, THURSDAY, view="grid")
    expect(page.locator("#step")).to_contain_text("at 09:04 still needs")
    night(demo_lake)
    sources = stored(demo_lake, THURSDAY, columns=("category_source", "n_people_source"))
    assert sources == [("09:04", "09:08", "coder", "model")]


def test_messages_say_what_happened(page, link, demo_lake):
    open_day(page, link, THURSDAY)
    press(page, "Home", "Shift+ArrowRight", "x")
    answer(page, "d")
    expect(message(page)).to_contain_text("The day has 2 interactions and is done.")
    finished = page.locator("#history .row", has_not_text="excluded")
    expect(finished).to_contain_text("several answers")
    night(demo_lake)
    press(page, "u", "u")
    expect(message(page)).to_contain_text("2 of its photos are still hidden")


def test_an_open_page_drops_photos_that_the_study_s_files_withhold(page, link, demo_lake, tmp_path):
    folder = tmp_path / "photos"
    shutil.copytree(demo_lake.photos_root, folder)
    demo_lake.record_inputs(str(folder), demo_lake.last_settings(Settings))
    first, second = (photo_at(demo_lake, THURSDAY, clock) for clock in ("09:00", "09:02"))
    page.clock.install()
    open_day(page, link, THURSDAY, view="grid")
    expect(page.locator("nav a").first).to_be_visible()
    expect(page.locator(".tile[data-index='0']")).to_have_attribute("data-photo", first)

    at = madrid(THURSDAY, "09:00").isoformat()
    (folder / "exclusions.csv").write_text(f"participant_id,start,end\np01,{at},{at}\n")
    assert page.request.get(f"{link}photo/{first}?participant=p01").status == 409
    page.clock.fast_forward(10_000)
    shown = page.locator(".tile[data-index='0']")
    expect(shown).to_have_attribute("data-photo", second, timeout=30_000)

    (folder / "participants.csv").write_text(
        "participant_id,timezone,hold\np01,Europe/Madrid,yes\n"
    )
    assert page.request.get(f"{link}photo/{second}?participant=p01").status == 409
    page.goto(link)
    expect(page.locator("#problems")).to_contain_text("now excluded, on hold", timeout=30_000)
