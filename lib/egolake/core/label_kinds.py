"""Kinds of label, and the values that each allows."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from egolake.core.spreadsheets import YES_NO
from egolake.core.words import listed


@dataclass(frozen=True)
class LabelKind:
    """Something that coders can label. With neither `answers` nor `parse`, any text is a value."""

    name: str
    answers: tuple[str, ...] = ()
    parse: Callable[[str], str] | None = None
    """Takes lower-case text and returns the stored value. Its ValueError says what is allowed."""
    applies_to_faces: bool = False
    """Whether a label may be on one face, and not only on a time span or a photo."""

    def value(self, written: str) -> str:
        """The value as it is stored. Raises ValueError, whose text says what is allowed."""
        if not (text := _normalised(written)):
            raise ValueError("value is empty")
        if self.answers:
            return _one_of(self.name, written, self.answers)
        try:
            return self.parse(text) if self.parse else text
        except ValueError as allowed:
            raise ValueError(f"{self.name} is {written!r}, not {allowed}") from None


LabelKinds = Mapping[str, LabelKind]
"""By name."""


def find_kind(written: str, kinds: LabelKinds) -> LabelKind:
    """Ignores letter case and spacing. Raises ValueError, whose text lists the kinds."""
    return kinds[_one_of("kind", written, kinds)]


def yes_or_no(text: str) -> str:
    if text not in YES_NO:
        raise ValueError("yes or no")
    return "yes" if YES_NO[text] else "no"


def unsigned_number(text: str) -> float | None:
    """With a decimal point or a decimal comma. None for any other text."""
    text = text.replace(",", ".")
    return float(text) if text.replace(".", "", 1).isdecimal() else None


def _normalised(text: str) -> str:
    return " ".join(text.lower().split())


def _as_words(text: str) -> str:
    """People type `among others` for `among_others`."""
    return _normalised(re.sub(r"_|(?<=[a-z])-(?=[a-z])", " ", text.lower()))


def _one_of(name: str, written: str, allowed: Collection[str]) -> str:
    for simplify in (_normalised, _as_words):
        for each in allowed:
            if simplify(each) == simplify(written):
                return each
    raise ValueError(f"{name} is {written!r}, not {listed(allowed)}")
