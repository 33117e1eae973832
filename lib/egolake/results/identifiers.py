"""Finds the columns of participants.csv that could identify someone."""

import re
import unicodedata
from collections.abc import Collection
from datetime import date

import pandas as pd

from egolake.results.study_columns import cells, headings

_NAME = "name|names|nombre|nom|nome|naam|navn|namn"
_NOT_A_PERSON = (
    "site|arm|group|study|camera|device|cohort|condition|event|cent(re|er)|wave|country|region|team"
)
# Each pattern is matched against whole words of the heading, in lower case and without accents.
_BY_HEADING = {
    "a name": (
        rf"^(?!.*\b({_NOT_A_PERSON})\b).*\b({_NAME})|(first|last|full|sur|fore|nick|user|f|l)name"
        r"|(vor|nach)name|apellidos?|prenom|cognome|initials|next of kin|(emergency )?contact$"
    ),
    "contact details": (
        r"e ?mail|mail|correo|courriel|(tele|cell )?phone( (number|no|nr))?( \d)?$|tele?fono?|tel"
        r"|mobile( (number|no|nr))?$|whatsapp"
    ),
    "an address": (
        r"add?ress?e?|direccion|street|post ?code|postal|zip|zipcode|plz|latitude|longitude|lat"
        r"|lon|gps"
    ),
    "a date of birth": (
        r"dob|d o b|birth ?(date|day)|date ?of ?birth|born|geburtsdatum|geboortedatum"
        r"|(fecha|date|data) (de |di )?(nacimiento|naissance|nascita|nascimento)"
    ),
    "an official number": (
        r"ssn|mrn|nhs|chi|bsn|dni|passport|iban|social security"
        r"|(hospital|patient|insurance|national|medical record|student|staff) (number|no|id)"
    ),
    "free text": r"notes?|comments?|remarks?",
}
_ANY_CELL = {"contact details": r"[^@\s]+@[^@\s]+\.\w|https?://"}
_MOST_CELLS = {
    "a telephone number or an official number": r"\+?[ ()-]*(?:\d[ ()-]*){9,15}",
    "an address": r"(?i)[a-z]{1,2}\d[a-z\d]? \d[a-z]{2}|(?:\d{1,3}\.){3}\d{1,3}",
}
_DATE = r"(\d{4})[-/.]\d\d?[-/.]\d\d?.*|\d\d?[-/. ]+\w+[-/. ]+(\d{4})\b.*"
_OLDEST_STUDY_DATE_YEARS = 15
_FEWEST_TO_CALL_UNIQUE = 6


def identifying_columns(participants: pd.DataFrame, allowed: Collection[str]) -> dict[str, str]:
    """What each seems to hold, by its key in `attributes`. Headings in `allowed` are skipped."""
    listed = {name.casefold() for name in allowed}
    found = {}
    for key, heading in headings(participants).items():
        kind = _by_heading(heading) or _by_cells(cells(participants, key).dropna())
        if kind and not {key.casefold(), heading.casefold()} & listed:
            found[key] = kind
    return found


def _by_heading(heading: str) -> str | None:
    plain = unicodedata.normalize("NFKD", heading).encode("ascii", "ignore").decode()
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", plain)
    words = " ".join(re.findall(r"[a-z\d]+", spaced.lower()))
    kinds = (kind for kind, form in _BY_HEADING.items() if re.search(rf"\b(?:{form})\b", words))
    return next(kinds, None)


def _by_cells(texts: pd.Series) -> str | None:
    """For headings in other languages, and for those that say nothing."""
    if texts.empty:
        return None
    for kind, form in _ANY_CELL.items():
        if texts.str.contains(form).any():
            return kind
    for kind, form in _MOST_CELLS.items():
        if texts.str.fullmatch(form).mean() >= 0.5:
            return kind
    years = texts.str.extract(f"^(?:{_DATE})$").astype(float).max(axis=1)
    if years.notna().mean() >= 0.5:
        is_old = years.median() < date.today().year - _OLDEST_STUDY_DATE_YEARS
        return "a date of birth" if is_old else None
    # Words that differ for nearly everyone are names or notes, since groups are shared.
    has_words = texts.str.contains(r"^\D+$|\s").mean() >= 0.5
    is_unique = len(texts) >= _FEWEST_TO_CALL_UNIQUE and texts.nunique() > 0.8 * len(texts)
    return "names or free text" if has_words and is_unique else None
