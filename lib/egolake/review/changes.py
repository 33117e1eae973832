"""The requests that change the lake. Each stores one entry, and returns its id."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, Field

from egolake.core.errors import EgolakeError
from egolake.review import entries, history, people
from egolake.review.editing import DayEditor
from egolake.review.people import Status
from egolake.review.wearer import Wearer
from egolake.study.labels.rows import Label


class Change(BaseModel):
    def store(self, wearer: Wearer, day: date) -> str:
        raise NotImplementedError


class OnPhotos(Change):
    first: str
    last: str


class Exclude(OnPhotos):
    def store(self, wearer: Wearer, day: date) -> str:
        return entries.exclude(wearer, self.first, self.last)


class LabelPhotos(OnPhotos):
    kind: str
    value: str = Field(max_length=200)
    only_open: bool = False

    def store(self, wearer: Wearer, day: date) -> str:
        return entries.label_span(
            wearer, self.kind, self.value, self.first, self.last, self.only_open
        )


class LabelTrack(Change):
    track: str
    value: Literal["yes", "no"]
    only_open: bool = False

    def store(self, wearer: Wearer, day: date) -> str:
        return entries.label_track(wearer, self.value, self.track, self.only_open)


class Edit(Change):
    version: str
    """Of the day's interactions, as the page shows them."""

    def store(self, wearer: Wearer, day: date) -> str:
        editor = DayEditor(wearer, day)
        if editor.results.version != self.version:
            raise EgolakeError("This day's interactions were changed elsewhere; look again.")
        return entries.store(wearer, self.labels(editor))

    def labels(self, editor: DayEditor) -> list[Label]:
        raise NotImplementedError


class Add(Edit, OnPhotos):
    def labels(self, editor: DayEditor) -> list[Label]:
        return editor.add(*editor.usable_span(self.first, self.last))


class Finish(Edit):
    models_are_right: bool

    def labels(self, editor: DayEditor) -> list[Label]:
        return editor.finish(self.models_are_right)


class OfInteraction(Edit):
    interaction: str


class Move(OfInteraction, OnPhotos):
    def labels(self, editor: DayEditor) -> list[Label]:
        span = editor.usable_span(self.first, self.last)
        return editor.move(editor.interaction(self.interaction), *span)


class Cut(OfInteraction, OnPhotos):
    """The photos are the second part."""

    def labels(self, editor: DayEditor) -> list[Label]:
        at, _ = editor.usable_span(self.first, self.last)
        return editor.split(editor.interaction(self.interaction), at)


class Join(OfInteraction):
    def labels(self, editor: DayEditor) -> list[Label]:
        return editor.join(editor.interaction(self.interaction))


class Confirm(OfInteraction):
    def labels(self, editor: DayEditor) -> list[Label]:
        return editor.confirm(editor.interaction(self.interaction))


class Attend(OfInteraction):
    people: list[str]

    def labels(self, editor: DayEditor) -> list[Label]:
        return editor.attend(editor.interaction(self.interaction), self.people)


class Mark(Change):
    kind: Status
    person: str
    track: str | None = None

    def store(self, wearer: Wearer, day: date) -> str:
        return people.mark(wearer, self.person, self.kind, self.track)


class Merge(Change):
    people: list[str]
    status: Status | None = None

    def store(self, wearer: Wearer, day: date) -> str:
        return people.merge(wearer, self.people, self.status)


class Split(Change):
    person: str
    others: list[str]

    def store(self, wearer: Wearer, day: date) -> str:
        return people.split(wearer, self.person, self.others)


class Undo(Change):
    entry: str

    def store(self, wearer: Wearer, day: date) -> str:
        history.undo(wearer, self.entry)
        return ""


CHANGES: dict[str, type[Change]] = {
    "label": LabelPhotos,
    "track": LabelTrack,
    "exclude": Exclude,
    "add": Add,
    "move": Move,
    "cut": Cut,
    "join": Join,
    "attend": Attend,
    "confirm": Confirm,
    "finish": Finish,
    "mark": Mark,
    "merge": Merge,
    "split": Split,
    "undo": Undo,
}
