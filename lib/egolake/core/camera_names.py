"""The cameras that egolake knows, however their names are spelt."""

import re

_SPELLINGS = {
    "narrative2": r"narrative(clip)?2",
    "narrative": r"narrative|memoto",
    "autographer": r"autographer|omglife",
    "revue": r"revue",
    "sensecam": r"sensecam",
}


def profile_name(text: str | None) -> str | None:
    """The profile that a study's or EXIF's name for a camera stands for."""
    squashed = re.sub(r"[\W_]", "", (text or "").lower())
    return next((name for name, form in _SPELLINGS.items() if re.search(form, squashed)), None)
