"""Driving the pages of review in a browser."""

from datetime import date

from playwright.sync_api import expect
from support.reviewing import THURSDAY, madrid


def settle(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false", timeout=30_000)


def open_day(page, link, day, wearer="p01", view="day"):
    page.goto(f"{link}{view}?participant={wearer}&day={day}")
    settle(page)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    settle(page)


def open_dialog(page, key):
    page.keyboard.press(key)
    expect(page.locator("dialog")).to_be_visible(timeout=30_000)


def choose_person(page, person):
    page.click(f"#people [data-person='{person}']")


def answer(page, key, *keys):
    open_dialog(page, key)
    press(page, *keys, "Enter")


def spot(page, lake, clock):
    """How far across the timeline a photo of Thursday lies."""
    times = lake.read("photos", "p01", day=date(2025, 5, 15)).taken_at
    axis = page.locator("#axis").bounding_box()
    return axis["x"] + axis["width"] * ((times < madrid(THURSDAY, clock)).sum() + 0.5) / len(times)


def go_to(page, lake, clock, until=None):
    y = page.locator("#axis").bounding_box()["y"] + 5
    page.mouse.move(spot(page, lake, clock), y)
    page.mouse.down()
    if until:
        page.mouse.move(spot(page, lake, until), y)
    page.mouse.up()
    settle(page)


def tile(page, index):
    """A photo of the grid, which must be in view."""
    return page.locator(f".tile[data-index='{index}'] img")


def drag_across(page, first, last):
    tile(page, first).hover()
    page.mouse.down()
    tile(page, last).hover()
    page.mouse.up()


def click_button(page, name):
    page.get_by_role("button", name=name).click()
    settle(page)


def shown_interactions(page):
    """From the timeline, as `stored` gives them: start, end, category and head count."""
    found = []
    for bar in page.locator("#timeline .interaction").all():
        clocks = bar.get_attribute("title").split()[0].split("\N{EN DASH}")
        category, count = bar.text_content().replace("?", "").split()[-2:]
        found.append((clocks[0], clocks[-1], category, int(count)))
    return found
