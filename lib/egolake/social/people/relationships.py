"""The words for what a person is to the wearer."""

import unicodedata
from collections.abc import Collection

from egolake.core.errors import EgolakeError

RELATIONSHIPS = ("partner", "family", "friend", "colleague", "carer", "acquaintance", "stranger")
NONE = "none"
"""Takes a relationship away."""
RESERVED = ("not_given", "unidentified")
"""The views' words for people with no relationship, and for those who were not identified."""
MAX_LENGTH = 30


def relationship_word(text: str, in_use: Collection[str] = ()) -> str | None:
    """The relationship as it is stored, or None to take it away.

    A word that is new to the study must be in lower case, so that a name is not stored by mistake.
    """
    typed = " ".join(unicodedata.normalize("NFC", text).split())
    word = typed.lower()
    if word in (NONE, *RELATIONSHIPS, *in_use):
        return None if word == NONE else word
    choices = f"Use {', '.join(RELATIONSHIPS)}, {NONE}, or a word of the study's own"
    is_spelt = all(unicodedata.category(each)[0] in "LM" or each in " -_'" for each in word)
    if not (word[:1].isalpha() and is_spelt and len(word) <= MAX_LENGTH):
        raise EgolakeError(f"{choices}, of up to {MAX_LENGTH} letters.")
    if word.replace(" ", "_") in RESERVED:
        raise EgolakeError(f"The results give '{word}' a meaning of their own. {choices}.")
    if typed != word:
        raise EgolakeError(
            f"{choices} in lower case, such as neighbour. Do not enter anyone's name."
        )
    return word
