"""A participant looks through their own photos before anyone else does."""

from functools import partial

import pytest
from playwright.sync_api import expect
from support.browsing import click_button, drag_across, settle, tile
from support.lakes import ODD_ID, stage_study
from support.nightly import run_in_process
from support.reviewing import session_of

from egolake.cli import main
from egolake.demo.staging import write_participants
from egolake.lake.store import Lake
from egolake.nightly.participant_reviews import unreleased_reviews
from egolake.review.app import create_app
from egolake.review.own_photos import OwnPhotos
from egolake.review.participant_app import create_participant_app
from egolake.study.exclusions import exclusion_rows, span_exclusion


def test_held_photos_are_seen_removed_and_released(serve, browser, tmp_path, capsys):
    photos, name = stage_study(tmp_path / "photos"), "007"

    def run(**cells):
        rows = [{"participant_id": name, **cells}, {"participant_id": ODD_ID, "hold": "yes"}]
        write_participants(photos, rows)
        run_in_process(photos, tmp_path / "lake")

    run(hold="yes")
    lake = Lake.open(tmp_path / "lake")
    own = OwnPhotos(lake, name)
    ids, last_day = list(own.listed.index), own.listed.day.max()
    page = browser()
    page.set_viewport_size({"width": 390, "height": 900})
    page.goto(serve(make_app=partial(create_participant_app, own)))
    settle(page)
    expect(tile(page, 0)).to_have_js_property("naturalWidth", 320, timeout=30_000)
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    drag_across(page, 0, 2)
    click_button(page, "Remove 3 photos")
    expect(page.locator(".removed")).to_have_count(3)
    tile(page, 1).click()
    click_button(page, "Put back 1 photo")
    click_button(page, "Select the whole day")
    click_button(page, "Remove")
    click_button(page, "Undo")
    expect(page.locator(".removed")).to_have_count(2)

    tile(page, 3).click()
    page.get_by_role("button", name="I have finished").click()
    page.locator("dialog").get_by_role("button", name="Remove 1 photo").click()
    expect(page.locator("dialog")).to_contain_text("You have not opened 1 day", timeout=30_000)
    click_button(page, "Yes, I have finished")
    expect(page.locator("#summary")).to_have_text(f"You have removed 3 of {len(ids)} photos.")
    assert lake.read("photos").empty, "showing a held photo analyses nothing"
    assert f"{last_day} under `reviewed_until`" in capsys.readouterr().err
    assert len(unreleased_reviews(lake)) == 1

    run(hold="no", reviewed_until=last_day)
    assert set(lake.read("photos").photo_id) == {ids[1], *ids[4:]}
    assert unreleased_reviews(lake) == []
    assert own.restore(ids) == [ids[0], ids[2], ids[3]], "also after a run"


def test_their_application_has_no_results_and_nobody_else_s_photos(demo_lake):
    own = OwnPhotos(demo_lake, "p01")
    app = create_participant_app(own, "token")
    client, theirs = app.test_client(), demo_lake.read("photos", "p02").photo_id[0]
    names = {rule.rule.split("/", 2)[2] for rule in app.url_map.iter_rules()}
    assert names == {
        *("", "static/<path:filename>", "photo/<photo_id>"),
        *(f"api/{name}" for name in ("days", "photos", "exclude", "restore", "finish")),
    }
    assert client.get(f"/token/photo/{theirs}?participant=p02").status_code == 409
    assert client.post("/token/api/exclude", json={"photos": [theirs]}).status_code == 409
    assert client.post("/token/api/exclude", json=[theirs]).status_code == 400
    assert client.get("/tokem/api/days").status_code == 403

    first, second = own.listed.index[:2]
    at, day = own.listed.loc[first, ["taken_at", "day"]]
    demo_lake.add("exclusions", exclusion_rows([span_exclusion("p01", at, at)], "command"))
    client.post("/token/api/exclude", json={"photos": [second]})
    shown = client.get(f"/token/api/photos?day={day}").json
    assert shown[0] == {"id": second, "caption": shown[0]["caption"], "excluded": True}
    assert client.post("/token/api/restore", json={"photos": [first]}).status_code == 409
    assert client.get(f"/token/photo/{second}").status_code == 409

    for _ in range(2):
        client.post("/token/api/finish", json={"day": str(day)}, headers={"Idempotency-Key": "1"})
    assert len(demo_lake.read("participant_reviews")) == 1

    coder = create_app(demo_lake, "token", session_of(demo_lake)).test_client()
    assert coder.get(f"/token/photo/{second}?participant=p01").status_code == 409
    entry = demo_lake.read("exclusions").query("source == 'participant'").exclusion_id.item()
    assert coder.post("/token/api/undo?participant=p01", json={"entry": entry}).status_code == 409


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        (["--participant", "p99"], "has no participant 'p99'"),
        (["--participant", ""], "has no participant ''"),
        (["--participant", "p01", "--coder", "Ana"], "cannot be combined"),
    ],
)
def test_a_wrong_participant_never_opens_the_coders_view(
    finished_demo_lake, capsys, options, sentence
):
    assert main(["review", "--lake", str(finished_demo_lake.root), *options]) == 1
    assert sentence in capsys.readouterr().err


def test_the_researcher_is_told_of_photos_that_arrived_after_the_run(study):
    photos, lake = study
    own = OwnPhotos(lake, ODD_ID)
    assert own.warnings() == []
    (photos / ODD_ID / "late.jpg").write_bytes((photos / own.listed.path.iloc[0]).read_bytes())
    assert own.warnings()[0].startswith(f"1 file of {ODD_ID} arrived after the last run")
