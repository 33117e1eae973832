"""Edits against a plain list of spans, and review's results against the night's."""

import random
from datetime import date

from support.reviewing import THURSDAY, night, session_of, stored

from egolake.review import confirming, entries
from egolake.review.editing import DayEditor
from egolake.review.wearer import Wearer
from egolake.social.window_labels import track_values

DAY = date.fromisoformat(THURSDAY)


def spans(editor):
    return [(it.first, it.last) for it in editor.results.interactions]


def without(others, first, last):
    parts = [((a, min(b, first - 1)), (max(a, last + 1), b)) for a, b in others]
    return [(a, b) for both in parts for a, b in both if a <= b]


def random_edit(editor, rng):
    """Its labels, and the spans that it should leave."""
    now = spans(editor)
    first, last = sorted(rng.choices(range(len(editor.photos)), k=2))
    last = min(last, first + 15)
    met = [end for a, b in now if a <= last and first <= b for end in (a, b)]
    kind = rng.choice(["add", "remove", "move", "move", "split", "join"]) if now else "add"
    if kind == "add":
        whole = min([first, *met]), max([last, *met])
        return editor.add(first, last), [*without(now, *whole), whole]
    if kind == "remove":
        times = editor.times.iloc[first : last + 1]
        return entries.on_photos(editor.wearer, "interacting", "no", times), without(
            now, first, last
        )
    index = rng.randrange(len(now))
    one, (a, b) = editor.results.interactions[index], now.pop(index)
    if kind == "split" and a < b:
        at = rng.randint(a + 1, b)
        return editor.split(one, at), [*now, (a, at - 1), (at, b)]
    if kind == "join" and index < len(now):
        return editor.join(one), [(a, now.pop(index)[1]), *now]
    span = (min(first, b), b) if rng.random() < 0.5 else (a, max(last, a))
    return editor.move(one, *span), [*without(now, *span), span]


def test_random_edits_give_the_spans_meant_and_the_night_agrees(demo_lake):
    wearer, rng = Wearer(demo_lake, "p01", session_of(demo_lake, "Ana")), random.Random(3)
    for _ in range(20):
        labels, expected = random_edit(DayEditor(wearer, DAY), rng)
        entries.store(wearer, labels)
        assert spans(DayEditor(wearer, DAY)) == sorted(expected)

    editor = DayEditor(wearer, DAY)
    entries.store(wearer, confirming.finish_as_shown(editor))
    assert confirming.finish_as_shown(DayEditor(wearer, DAY)) == []
    night(demo_lake)
    clocks = editor.times.dt.tz_convert("Europe/Madrid").dt.strftime("%H:%M").tolist()
    assert stored(demo_lake, THURSDAY) == [
        (clocks[it.first], clocks[it.last], it.category, it.n_people, "coder")
        for it in editor.results.interactions
    ]


def test_the_rest_alone_keeps_only_what_a_coder_spoke_of(demo_lake):
    wearer = Wearer(demo_lake, "p01", session_of(demo_lake))
    editor = DayEditor(wearer, DAY)
    _, lunch = editor.results.interactions
    entries.store(wearer, editor.move(lunch, lunch.first, len(editor.photos) - 1))
    entries.store(wearer, confirming.finish_with_rest(DayEditor(wearer, DAY), "alone"))
    editor = DayEditor(wearer, DAY)
    assert spans(editor) == [(lunch.first, len(editor.photos) - 1)]
    assert set(wearer.labels.kind) == {"interacting", "social_context", "split"}

    # It now reaches over a bystander, whom confirming it must not make a partner for training.
    entries.store(wearer, confirming.confirm(editor, editor.results.interactions[0].id))
    windows = wearer.read("track_windows", DAY).sort_values("started_at")
    labels = wearer.labels.query("kind == 'interacting'")
    values = track_values(windows, editor.photos.reset_index(), wearer.faces, labels)
    assert values[-2:] == ["yes", "no"]
