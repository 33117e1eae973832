"""The tables of contacts and time by relationship."""

from typing import Any

import pandas as pd

from egolake.social.people.relationships import RELATIONSHIPS, RESERVED

LABELS = {"not_given": "No relationship entered", "unidentified": "Nobody identified"}


def relationship_order(word: str) -> tuple[bool, int, str]:
    """A sort key: the built-in words, the study's own, and then the rest of the time."""
    place = RELATIONSHIPS.index(word) if word in RELATIONSHIPS else len(RELATIONSHIPS)
    return word in RESERVED, place, word


def relationship_rows(rows: pd.DataFrame) -> list[dict[str, Any]]:
    """The means of rows of `contacts_by_relationship`, over the `n` participants who have them."""
    figures = ["n_contacts", "minutes_per_day", "minutes_per_hour"]
    known = rows.dropna(subset="minutes").astype(dict.fromkeys(figures, float))
    return [
        {"label": LABELS.get(word, word.capitalize()), "n": len(own), **own[figures].mean()}
        for word, own in sorted(
            known.groupby("relationship"), key=lambda p: relationship_order(p[0])
        )
    ]
