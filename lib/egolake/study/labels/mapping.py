"""Translates a browser's annotations into kinds and values of labels."""

import fnmatch
import re
from collections.abc import Iterable
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from egolake.core.label_kinds import LabelKind, LabelKinds, find_kind
from egolake.core.spreadsheets import read_sheet

_NOTHING_VISIBLE = re.compile(
    r"""(un|non|not|cannot|can\ t)\ ?(be\ )?(cod(e?able|ed?)|classifi(able|ed))\b.*
    | (un|not\ )(known|defined|clear|sure|annotated|label+ed|identifiable|usable)
    | (not|nothing)\ visible | (can\ t|cannot)\ (tell|see) | missing | n\ ?a | nan | null
    | non\ ?wear(\ time)? | (camera\ )?not\ worn | camera\ ((taken|turned|or)\ )*off
    | camera\ (start|stop)\ time
    | ((image|photo|camera|lens|too|or|and)\ )*
      ((dark|blurred|blurry|obscured|blocked|covered)(\ (or|and|image|photo))*\ ?)+
    |""",
    re.VERBOSE,
)


class _Rule(NamedTuple):
    length: int
    pattern: re.Pattern[str]
    kind: str
    value: str


class AnnotationMapping:
    """The rules of a mapping file, which turn a browser's annotations into labels.

    A rule covers its annotation and all below it; `*` stands for any text.
    """

    def __init__(self, path: Path, kinds: LabelKinds) -> None:
        sheet = read_sheet(path, ["annotation", "kind", "value"], aliases={"label": "annotation"})
        self._rules: dict[tuple[str, str], _Rule] = {}
        self._rules_for = cache(self._find_rules)
        for row in sheet.records(
            sheet.text("annotation", required=True).map(_tidy),
            sheet.text("kind", required=True),
            sheet.text("value"),
        ):
            with sheet.errors_at(row.line):
                kind = find_kind(row.kind, kinds)
                pattern = fnmatch.translate(re.sub(r"([?\[])", r"[\1]", row.annotation) + ";*")
                length, value = len(row.annotation.replace("*", "")), coded_value(kind, row.value)
                rule = _Rule(length, re.compile(pattern), kind.name, value)
                if self._rules.setdefault((row.annotation, kind.name), rule) != rule:
                    raise ValueError(f"{row.annotation!r} has an earlier {kind.name} that differs")

    def values(self, annotations: Iterable[str]) -> dict[str, str] | None:
        """The value of each kind, from its longest matching rule. None if no rule matches."""
        annotations = [_tidy(annotation) for annotation in annotations]
        rules = [rule for annotation in annotations for rule in self._rules_for(annotation)]
        if not rules and any(map(_is_fully_coded, annotations)):
            return None
        rules.sort(key=lambda rule: (rule.length, rule.value))
        longest = {rule.kind: rule.value for rule in rules}
        return {kind: value for kind, value in longest.items() if value}

    def _find_rules(self, annotation: str) -> list[_Rule]:
        """`leisure;unknown` matches the rules for `leisure`, but not the catch-all rule `*`."""
        seen = "".join(f"{level};" for level in _levels_seen(annotation))
        return [
            rule
            for rule in (self._rules.values() if seen not in ("", "root;") else ())
            if rule.pattern.match(seen) and (rule.length or _is_fully_coded(annotation))
        ]


def coded_value(kind: LabelKind, written: str) -> str:
    """As `LabelKind.value`, but empty where the coder could not see."""
    is_an_answer = written.lower() in map(str.lower, kind.answers)
    if not is_an_answer and not _levels_seen(_tidy(written)):
        return ""
    return kind.value(written)


def _is_fully_coded(annotation: str) -> bool:
    return len(_levels_seen(annotation)) > annotation.count(";")


def _levels_seen(annotation: str) -> list[str]:
    return list(takewhile(_is_visible, annotation.split(";")))


def _is_visible(level: str) -> bool:
    """Schemas number their levels and punctuate them freely."""
    words = " ".join(re.findall(r"[^\W\d_]+", level))
    return not _NOTHING_VISIBLE.fullmatch(words) or (not words and any(map(str.isdigit, level)))


def _tidy(annotation: str) -> str:
    return ";".join(" ".join(level.split()) for level in annotation.lower().strip(" ;").split(";"))
