"""From a browser's annotations to our kinds and values."""

import fnmatch
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from egolake.core.spreadsheets import read_sheet
from egolake.study.labels.rows import KINDS, label_value

_UNCODED = {"", "<unknown>", "undefined", "uncodeable"}


class _Rule(NamedTuple):
    letters: int
    pattern: re.Pattern[str]
    kind: str
    value: str


class Mapping:
    """A rule covers its annotation and all below it; `*` stands for any text."""

    def __init__(self, path: Path) -> None:
        sheet = read_sheet(path, ["annotation", "kind", "value"], aliases={"label": "annotation"})
        self._rules = []
        self._fitting: dict[str, list[_Rule]] = {}
        said: dict[tuple[str, str], str] = {}
        for line, annotation, kind, value in zip(
            sheet.lines,
            sheet.text("annotation", required=True).map(_tidy),
            sheet.choices("kind", {kind: kind for kind in KINDS}, required=True),
            sheet.text("value"),
            strict=True,
        ):
            try:
                value = value and label_value(kind, value)
            except ValueError as error:
                raise sheet.error(line, str(error)) from None
            if said.setdefault((annotation, kind), value) != value:
                raise sheet.error(line, f"{annotation!r} has an earlier {kind} that differs")
            pattern = fnmatch.translate(re.sub(r"([?\[])", r"[\1]", annotation) + ";*")
            letters = len(annotation.replace("*", ""))
            self._rules.append(_Rule(letters, re.compile(pattern), kind, value))

    def values(self, annotations: Iterable[str]) -> dict[str, str] | None:
        """By kind, from the longest rule that fits; None if no rule does."""
        rules = [rule for annotation in annotations for rule in self._rules_for(annotation)]
        rules.sort(key=lambda rule: (rule.letters, rule.value))
        longest = {rule.kind: rule.value for rule in rules}
        return {kind: value for kind, value in longest.items() if value} if rules else None

    def _rules_for(self, annotation: str) -> list[_Rule]:
        if annotation not in self._fitting:
            levels = f"{_tidy(annotation)};"
            self._fitting[annotation] = [r for r in self._rules if r.pattern.match(levels)]
        return self._fitting[annotation]


def is_uncoded(annotation: str) -> bool:
    """The browsers' words for time in which nothing could be seen."""
    return _tidy(annotation).partition(";")[0] in _UNCODED


def _tidy(annotation: str) -> str:
    return ";".join(" ".join(level.split()) for level in annotation.lower().strip(" ;").split(";"))
