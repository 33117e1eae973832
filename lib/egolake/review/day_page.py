"""The two pages of a day, the grid and the timeline, and the requests that they share."""

from datetime import date
from typing import Literal

from flask import request
from pydantic import Field, PrivateAttr

from egolake.core.errors import EgolakeError
from egolake.review import confirming, entries, history, pages, people
from egolake.review.day import day_view, progress
from egolake.review.editing import DayEditor
from egolake.review.pages import Change, Page, WearerQuery
from egolake.review.people import Status
from egolake.review.subjects import known_activity
from egolake.review.wearer import Wearer
from egolake.study.labels.rows import Label

Rest = Literal["accompanied", "among_others", "alone", "not_interacting"]

page = Page("day", shows_models=False)
grid_page = Page("day-grid", path="grid", shows_models=False)


class DayQuery(WearerQuery):
    """A request about one day of one wearer."""

    day: date


@page.get("/api/day")
def day() -> dict:
    return day_view(pages.wearer(), pages.query(DayQuery).day)


@page.get("/api/activity")
def activity() -> dict:
    return {"known": known_activity(pages.wearer(), request.args["name"])}


@page.get("/api/acquaintances")
def acquaintances() -> list[dict]:
    return people.acquaintances(pages.wearer(), request.args["photo"])


@page.get("/api/lookalikes")
def lookalikes() -> list[dict]:
    return people.lookalikes(pages.wearer(), request.args["person"])


@page.get("/api/parts")
def parts() -> list[dict]:
    return people.parts_of(pages.wearer(), request.args["person"], request.args.get("track"))


@page.get("/api/reach")
def reach() -> dict:
    return people.reach(pages.wearer(), request.args["person"], request.args.get("track"))


class OnPhotos(Change):
    """A change to the photos from one photo id to another."""

    first: str
    last: str


@page.change("exclude")
class Exclude(OnPhotos):
    """Withholds the photos from review at once, and from the results with the next run."""

    def store(self, wearer: Wearer) -> str:
        return entries.exclude(wearer, self.first, self.last)


class DayChange(Change):
    """A change that is stored as labels of one day."""

    day: date
    blind: bool | None = None
    """Whether the page was blind. Its day may have been sampled since it was loaded."""

    def store(self, wearer: Wearer) -> str:
        editor = DayEditor(wearer, self.day)
        self.check(editor)
        return entries.store(wearer, self.labels(editor))

    def check(self, editor: DayEditor) -> None:
        if self.blind is False and editor.wearer.session.is_blind:
            raise EgolakeError("This day is now in the sample, so it is coded blind; look again.")

    def labels(self, editor: DayEditor) -> list[Label]:
        raise NotImplementedError


@page.change("label")
class LabelPhotos(DayChange, OnPhotos):
    """Labels the photos. A category or a head count goes to the interactions among them."""

    kind: str
    value: str = Field(max_length=200)

    def labels(self, editor: DayEditor) -> list[Label]:
        chosen = editor.between(self.first, self.last)
        if self.kind in ("category", "people"):
            return editor.describe(chosen, self.kind, self.value)
        if self.kind == "social_context" and self.value != "interacting":
            return editor.not_interacting(chosen, self.value)
        return entries.on_photos(editor.wearer, self.kind, self.value, editor.times, chosen)


@page.change("track")
class LabelTrack(DayChange):
    """Says whether the person in one track is interacting."""

    track: str
    value: Literal["yes", "no"]

    def labels(self, editor: DayEditor) -> list[Label]:
        return editor.on_faces(self.value, editor.track_faces(self.track))


class Edit(DayChange):
    """A change that depends on the day's results, and is refused if the page showed others."""

    version: str

    def check(self, editor: DayEditor) -> None:
        super().check(editor)
        if editor.results.version != self.version:
            raise EgolakeError("This day's interactions were changed elsewhere; look again.")


@page.change("add")
class Add(Edit, OnPhotos):
    """Makes the photos an interaction, perhaps with its category and head count."""

    category: str | None = None
    count: int | None = None

    def labels(self, editor: DayEditor) -> list[Label]:
        given = {"category": self.category, "people": self.count}
        details = {kind: str(value) for kind, value in given.items() if value is not None}
        return editor.add(*editor.usable_span(self.first, self.last), details)


@page.change("confirm")
class Confirm(Edit):
    """Agrees with an interaction, a track or an event as it is shown."""

    item: str

    def labels(self, editor: DayEditor) -> list[Label]:
        return confirming.confirm(editor, self.item)

    def message(self, wearer: Wearer, entry_id: str) -> str:
        return super().message(wearer, entry_id) if entry_id else "Already answered, and kept."


@page.change("finish")
class Finish(Edit):
    """Codes all the photos that are left, as they are shown or with one social context."""

    rest: Literal["as_shown"] | Rest

    def labels(self, editor: DayEditor) -> list[Label]:
        if self.rest == "as_shown":
            return confirming.finish_as_shown(editor)
        return confirming.finish_with_rest(editor, self.rest)

    def message(self, wearer: Wearer, entry_id: str) -> str:
        count = len(DayEditor(wearer, self.day).results.interactions)
        rest = f"the uncoded photos are {self.rest.replace('_', ' ')}"
        saved = f"Saved: {rest}." if entry_id else "Nothing to change."
        state = "is done" if progress(wearer, self.day).is_done else "is not done yet"
        return f"{saved} The day has {count} interaction{'s' * (count != 1)} and {state}."


class OfInteraction(Edit):
    """An edit to one interaction."""

    interaction: str


@page.change("move")
class Move(OfInteraction, OnPhotos):
    """Gives the interaction a new first and last photo."""

    def labels(self, editor: DayEditor) -> list[Label]:
        span = editor.usable_span(self.first, self.last)
        return editor.move(editor.interaction(self.interaction), *span)


@page.change("cut")
class Cut(OfInteraction, OnPhotos):
    """Cuts the interaction in two. The photos are the second part."""

    def labels(self, editor: DayEditor) -> list[Label]:
        at, _ = editor.usable_span(self.first, self.last)
        return editor.split(editor.interaction(self.interaction), at)


@page.change("join")
class Join(OfInteraction):
    """Joins the interaction to the next one."""

    def labels(self, editor: DayEditor) -> list[Label]:
        return editor.join(editor.interaction(self.interaction))


@page.change("attend")
class Attend(OfInteraction):
    """Says which of the wearer's people were in the interaction."""

    people: list[str]

    def labels(self, editor: DayEditor) -> list[Label]:
        return editor.attend(editor.interaction(self.interaction), self.people)


@page.change("mark")
class Mark(Change):
    """Says that a person, or one of their tracks, is real, is the wearer or is not a person."""

    kind: Status
    person: str
    track: str | None = None

    def store(self, wearer: Wearer) -> str:
        return people.mark(wearer, self.person, self.kind, self.track)


@page.change("merge")
class Merge(Change):
    """Says that several people are one."""

    people: list[str]
    status: Status | None = None

    def store(self, wearer: Wearer) -> str:
        return people.merge(wearer, self.people, self.status)


@page.change("split")
class Split(Change):
    """Says that some of a person's tracks or faces show someone else."""

    person: str
    others: list[str]

    def store(self, wearer: Wearer) -> str:
        return people.split(wearer, self.person, self.others)


@page.change("undo")
class Undo(Change):
    """Takes back one of this coder's entries."""

    entry: str
    _undone: str = PrivateAttr("")
    _span: tuple | None = PrivateAttr(None)

    def store(self, wearer: Wearer) -> str:
        table, rows = history.rows_of(wearer, self.entry)
        self._undone = str(history.find(wearer, self.entry))
        if table == "exclusions":
            self._span = rows["started_at"].min(), rows["ended_at"].max()
        history.undo(wearer, self.entry)
        return ""

    def message(self, wearer: Wearer, entry_id: str) -> str:
        if self._span:
            files = wearer.files[wearer.files["taken_at"].between(*self._span)]
            if hidden := len(set(files["photo_id"].dropna()) - set(wearer.photos.index)):
                return (
                    f"The exclusion is lifted, but {hidden} of its photos are still hidden. They "
                    "come back with the next run, unless something else withholds them."
                )
        return f"Undone: {self._undone}"
