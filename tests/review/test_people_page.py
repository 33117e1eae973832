"""The page of a wearer's people."""

from datetime import date

from playwright.sync_api import expect
from support.browsing import press, settle
from support.reviewing import FRIDAY, SATURDAY, THURSDAY, night, people_at, session_of, wearer_of

from egolake.review import people
from egolake.review.app import create_app
from egolake.review.gallery import list_people


def listed(lake):
    return list_people(wearer_of(lake))["people"]


def test_people_are_listed_by_time_with_faces_of_several_days(demo_lake):
    minutes = demo_lake.read("encounters", "p01").groupby("person_id").minutes.sum()
    rows = listed(demo_lake)
    assert [row["minutes"] for row in rows[: len(minutes)]] == sorted(minutes, reverse=True)
    assert rows[0]["id"] == people_at(demo_lake, THURSDAY, "13:50")[0]
    assert [tile["caption"][:6] for tile in rows[0]["typical"]] == ["15 May", "16 May", "17 May"]


def test_the_faces_of_someone_else_come_first(demo_lake):
    (friend,), (left, _) = (people_at(demo_lake, THURSDAY, at) for at in ("13:50", "09:35"))
    wearer = wearer_of(demo_lake)
    theirs = set(wearer.faces_of(left).face_id)
    people.merge(wearer, [friend, left])
    assert {tile["id"] for tile in listed(demo_lake)[0]["least_alike"]} <= theirs


def test_a_duplicate_is_suggested_unless_a_coder_split_it_off(demo_lake):
    (friend,) = people_at(demo_lake, THURSDAY, "13:50")
    wearer = wearer_of(demo_lake)
    split = people.split(wearer, friend, days=[date.fromisoformat(FRIDAY)])
    night(demo_lake)
    (duplicate,) = people_at(demo_lake, FRIDAY, "18:35")
    assert duplicate not in [tile["id"] for tile in listed(demo_lake)[0]["suggestions"]]
    demo_lake.remove("corrections", "p01", "correction_id", [split])
    assert listed(demo_lake)[0]["suggestions"][0]["id"] == duplicate


def test_a_blind_coder_sees_no_people(demo_lake):
    client = create_app(demo_lake, "token", session_of(demo_lake, is_blind=True)).test_client()
    assert client.get("/token/api/people?participant=p01").status_code == 409
    links = client.get("/token/").text
    assert ('href="./moments"' in links, 'href="./people"' in links) == (True, False)


def test_sorting_people_with_the_mouse_and_the_keys(page, link, demo_lake):
    (friend,), (left, right) = (people_at(demo_lake, THURSDAY, at) for at in ("13:50", "09:35"))
    _, second, third = people_at(demo_lake, SATURDAY, "11:40")
    page.goto(f"{link}people?participant=p01")
    settle(page)

    def click(person, selector):
        page.click(f"[data-person='{person}'] {selector}")
        settle(page)

    press(page, "ArrowRight", " ", "x", "1")  # Takes out the first face, and names the partner.
    click(second, "button:has-text('The wearer')")
    click(left, "input")
    click(right, "h2 small")
    press(page, "m")
    expect(page.locator("#message")).to_contain_text("seen in one photo")
    click(third, "button:has-text('Merge with 1')")
    press(page, "o", *"niece", "Enter", "4", "z")
    expect(page.locator("#message")).to_contain_text("Undone: colleague")
    click(friend, ".face-tile >> nth=1")
    press(page, "d")
    expect(page.locator(f"[data-person='{friend}'] h2")).to_contain_text("on 2 days")
    press(page, "z")

    before = demo_lake.read("people").set_index("person_id")
    night(demo_lake)
    after = demo_lake.read("people").set_index("person_id")
    (merged,) = {left, third} - set(after.index[after.status == "retired"])
    assert after.relationship.dropna().to_dict() == {friend: "partner", merged: "niece"}
    assert after.n_faces[friend] == before.n_faces[friend] - 1
    assert after.status[second] == "wearer"
