"""Random actions in the browser, after which the page, the entries and the next run must agree.

EGOLAKE_REVIEW_SEEDS=0-20 runs more sequences.
"""

import os
import random
from datetime import date

import pytest
from support.browsing import open_day, press, settle, shown_interactions
from support.reviewing import THURSDAY, night, stored

FIRST, LAST = map(int, os.environ.get("EGOLAKE_REVIEW_SEEDS", "0-0").split("-"))
DAY = date.fromisoformat(THURSDAY)
AGREEING = [["Enter"], ["d", "Enter"]]
EDITS = [
    *([key] for key in "yynfibecgu"),
    ["b", "ArrowRight", "ArrowRight", "e"],
    ["h", "3", "Enter"],
    ["l", " ", "Enter"],
    ["l", "ArrowDown", "Enter"],
    *AGREEING,
    ["Enter"],
]


def entry_count(lake):
    tables = ("labels", "corrections", "exclusions")
    return sum(lake.read(table, "p01").entered_at.nunique() for table in tables)


def shown_contexts(page, photos):
    """For each photo, the social context that is drawn over it on the timeline."""
    bars = page.locator("#contexts .run").evaluate_all(
        "bars => bars.map(({ dataset, style }) => [dataset.value, parseFloat(style.width)])"
    )
    return [value for value, percent in bars for _ in range(round(percent * photos / 100))]


def select_at_random(page, rng):
    items = page.locator("#timeline :is(.interaction, .track)")
    if rng.random() < 0.5 and items.count():
        items.nth(rng.randrange(items.count())).dispatch_event("click")
        return press(page, *["ArrowRight"] * rng.randrange(4))
    axis = page.locator("#axis").bounding_box()
    start = axis["x"] + rng.uniform(0.01, 0.85) * axis["width"]
    page.mouse.move(start, axis["y"] + 5)
    page.mouse.down()
    page.mouse.move(start + rng.uniform(0, 0.14) * axis["width"], axis["y"] + 5)
    page.mouse.up()
    return settle(page)


def act(page, lake, keys, earlier):
    """`earlier` has what the page showed before each entry that still stands."""
    before, count = shown_interactions(page), entry_count(lake)
    page.locator("#message").evaluate("node => node.replaceChildren()")
    # Typed ahead of a key that does nothing, so that a refusal drops the keys that follow it.
    page.evaluate(
        "keys => keys.forEach(key => document.body.dispatchEvent("
        "new KeyboardEvent('keydown', { key, bubbles: true, cancelable: true })))",
        ["9", *keys],
    )
    settle(page)
    said, after = page.locator("#message").text_content(), shown_interactions(page)
    added = entry_count(lake) - count
    assert "failed" not in said
    if keys[0] == "b" and len(keys) > 1:  # It is two edits if it begins inside an interaction.
        earlier += [before, None][:added]
    elif said.startswith("Saved"):
        assert added == 1, said
        earlier.append(before)
    elif said.startswith("Undone"):
        assert added == -1
        assert earlier.pop() in (after, None)
    else:
        assert (added, after) == (0, before), said
    if keys in AGREEING:
        assert after == before, said


def assert_next_run_agrees(page, lake):
    night(lake)
    assert stored(lake, THURSDAY, columns=("category", "n_people")) == shown_interactions(page)
    contexts = lake.read("moments", "p01", day=DAY).sort_values("taken_at").social_context
    for shown, found in zip(shown_contexts(page, len(contexts)), contexts, strict=True):
        assert found != "interacting" if shown == "not_interacting" else found == shown


@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
def test_the_page_the_entries_and_the_next_run_agree(page, link, demo_lake, seed):
    rng, earlier = random.Random(seed), []
    open_day(page, link, THURSDAY)
    for _ in range(16):
        select_at_random(page, rng)
        act(page, demo_lake, rng.choice(EDITS), earlier)
    assert len(earlier) >= 3
    assert_next_run_agrees(page, demo_lake)

    # The models may answer differently without the excluded photos, unless the day is finished.
    for keys in (["x"], rng.choice(EDITS), ["d", "Enter"]):
        select_at_random(page, rng)
        act(page, demo_lake, keys, earlier)
    assert_next_run_agrees(page, demo_lake)
