"""Edits against a plain list of spans, and review's results against the nightly job's."""

import random
from datetime import date

from support.reviewing import THURSDAY, night, stored, wearer_of

from egolake.review import confirming, editing, entries
from egolake.review.day import current_day
from egolake.social.window_labels import track_values

DAY = date.fromisoformat(THURSDAY)


def spans(day):
    return [(it.first, it.last) for it in day.interactions]


def edited(day, labels):
    entries.store(day.wearer, labels)
    return current_day(day.wearer, DAY)


def without(others, first, last):
    parts = [((a, min(b, first - 1)), (max(a, last + 1), b)) for a, b in others]
    return [(a, b) for both in parts for a, b in both if a <= b]


def random_edit(day, rng):
    """Its labels, and the spans that it should leave."""
    now, ids = spans(day), day.photos.index
    first, last = sorted(rng.choices(range(len(ids)), k=2))
    last = min(last, first + 15)
    met = [end for a, b in now if a <= last and first <= b for end in (a, b)]
    kind = rng.choice(["add", "remove", "move", "move", "cut", "join"]) if now else "add"
    if kind == "add":
        whole = min([first, *met]), max([last, *met])
        return editing.add(day, ids[first], ids[last]), [*without(now, *whole), whole]
    if kind == "remove":
        labels = editing.label(day, ids[first], ids[last], "interacting", "no")
        return labels, without(now, first, last)
    index = rng.randrange(len(now))
    one, (a, b) = day.interactions[index].id, now.pop(index)
    if kind == "cut" and a < b:
        at = rng.randint(a + 1, b)
        return editing.cut(day, one, ids[at], ids[b]), [*now, (a, at - 1), (at, b)]
    if kind == "join" and index < len(now):
        return editing.join(day, one), [(a, now.pop(index)[1]), *now]
    span = (min(first, b), b) if rng.random() < 0.5 else (a, max(last, a))
    return editing.move(day, one, *ids[list(span)]), [*without(now, *span), span]


def test_random_edits_give_the_spans_meant_and_the_next_run_agrees(demo_lake):
    day, rng = current_day(wearer_of(demo_lake, "Ana"), DAY), random.Random(3)
    for _ in range(20):
        labels, expected = random_edit(day, rng)
        day = edited(day, labels)
        assert spans(day) == sorted(expected)

    assert confirming.finish(edited(day, confirming.finish(day, "as_shown")), "as_shown") == []
    night(demo_lake)
    clocks = day.times.dt.tz_convert("Europe/Madrid").dt.strftime("%H:%M").tolist()
    assert stored(demo_lake, THURSDAY) == [
        (
            clocks[it.first],
            clocks[it.last],
            it.details["category"],
            int(it.details["people"]),
            "coder",
        )
        for it in day.interactions
    ]


def test_finishing_as_alone_keeps_only_the_interactions_that_were_coded(demo_lake):
    wearer = wearer_of(demo_lake)
    day = current_day(wearer, DAY)
    _, lunch = day.interactions
    day = edited(day, editing.move(day, lunch.id, *day.photos.index[[lunch.first, -1]]))
    day = edited(day, confirming.finish(day, "alone"))
    assert spans(day) == [(lunch.first, len(day.photos) - 1)]
    assert set(wearer.labels.kind) == {"interacting", "social_context", "split"}

    # It now reaches over a bystander, whom confirming it must not make a partner for training.
    entries.store(wearer, confirming.confirm(day, day.interactions[0].id))
    windows = day.stored("track_windows").sort_values("started_at")
    labels = wearer.labels.query("kind == 'interacting'")
    values = track_values(windows, day.photos.reset_index(), wearer.faces, labels)
    assert values[-2:] == ["yes", "no"]
