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
