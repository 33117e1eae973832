"""Dates, times and time zones as people and spreadsheets spell them."""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from typing import Literal
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser

DateOrder = Literal["day_first", "month_first"]

# Some locales end a date with a dot, or with their abbreviation for "year".
_DATE_END = r"(?:\.(?!\d)| ?[\u0433\u0440r]\.)?"
_YEAR_LAST = re.compile(rf"(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{{4}}|\d\d)(?![\d:]){_DATE_END}(.*)")
_YEAR_FIRST = re.compile(rf"(\d{{4}})([/.:-]) ?(\d\d?)\2 ?(\d\d?)(?!\d){_DATE_END}(.*)")
_EAST_ASIAN_DATE = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일] ?")
# What Windows and Excel write for AM and PM, in the locales that use a 12-hour clock.
_HALVES_OF_THE_DAY = {
    "오전": "오후",
    "上午": "下午",
    "午前": "午後",
    "πμ": "μμ",
    "ص": "م",
    "قظ": "بظ",
    "पूर्वाह्न": "अपराह्न",
    "sa": "ch",
    "pd": "md",
    "pg": "ptg",
    "vm": "nm",
    "öö": "ös",
    "de": "du",
    "dop": "odp",
}
_AM_OR_PM = dict.fromkeys(["am", *_HALVES_OF_THE_DAY], "am") | dict.fromkeys(
    ["pm", *_HALVES_OF_THE_DAY.values()], "pm"
)
_CLOCK_AND_WORD = re.compile(r"[ ,]+([^\d]*?) ?(\d\d?[:.]\d\d[\d:.]*) ?([^\d]*)")
_BUDDHIST_ERA = 543
_MONTH_NAME = re.compile(
    r"(.*?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec).*?\d)(,? \d\d?:\d\d.*)?", re.I
)
_CLOCK = re.compile(
    r"[T ,]+(\d\d?)[:.](\d\d)(?:[:.](\d\d)(?:[.,](\d+))?)? ?(?:([ap])\.? ?m\.?)? ?(.*)", re.I
)
_TIME_OF_DAY = re.compile(r"(\d\d?)(?:[:.h](?:00|([0-5]\d))(?::00)?)? ?(?:([ap])\.? ?m\.?)?", re.I)
_SERIAL = re.compile(r"[3-6]\d{4}([.,]\d+)?")
_OFFSET = re.compile(r"(?:utc|gmt)?_?([+-])(\d\d?)(?::?([0-5]\d))?")
YEARS = range(1900, 2200)


class AmbiguousDate(ValueError):
    """The text is one date with the day first, and another with the month first."""


class AmbiguousZone(ValueError):
    """The name is used both with and without summer time."""


def parse_datetime(text: str, order: DateOrder | None = None) -> date | datetime:
    """A date, or a time that has an offset only if the text gives one.

    Like the other parsers here, it raises a ValueError whose text is meant for the user.
    """
    # Right-to-left locales put invisible marks between the numbers.
    plain = re.sub("[\u200e\u200f\u061c]", "", unicodedata.normalize("NFKC", text))
    try:
        when = _parse(_EAST_ASIAN_DATE.sub(r"\1-\2-\3 ", plain).strip(), order)
    except (AmbiguousDate, AmbiguousZone):
        raise
    except (ValueError, OverflowError):
        when = date.min
    if when.year not in YEARS:
        raise ValueError(f"{text!r} is not a date such as 2024-01-31 or 2024-01-31 14:30")
    # A year of two digits that is far in the future is of the last century, as in a date of birth.
    if when.year > date.today().year + 10 and not re.search(r"\d{4}", plain):
        return when.replace(year=when.year - 100)
    return when


def parse_time_of_day(text: str) -> time:
    """A clock time in whole minutes, such as 18:30, 6:30 PM or 18."""
    found = _TIME_OF_DAY.fullmatch(unicodedata.normalize("NFKC", text).strip())
    if not found or int(found[1]) > (12 if found[3] else 24) or (found[1] == "24" and found[2]):
        raise ValueError(f"{text!r} is not a time of day such as 04:00 or 18:30")
    return time(hour_of_24(int(found[1]), found[3]) % 24, int(found[2] or 0))


def hour_of_24(hour: int, half: str | None) -> int:
    """`half` is the a of AM or the p of PM, if the time has one."""
    return hour % 12 + (12 if half.lower() == "p" else 0) if half else hour


def order_shown(text: str) -> DateOrder | None:
    """The order of day and month, for a date such as 31/01/2024 that allows only one."""
    if found := _YEAR_LAST.fullmatch(text):
        if int(found[1]) > 12 >= int(found[3]):
            return "day_first"
        if int(found[3]) > 12 >= int(found[1]):
            return "month_first"
    return None


def _parse(text: str, order: DateOrder | None) -> date | datetime:
    if found := _YEAR_FIRST.fullmatch(text):
        return _with_clock(date(int(found[1]), int(found[3]), int(found[4])), found[5])
    if found := _YEAR_LAST.fullmatch(text):
        day, month, year = int(found[1]), int(found[3]), int(found[4])
        # No locale writes the month first with dots.
        order = "day_first" if found[2] == "." else order or order_shown(text)
        if order is None and day != month and max(day, month) <= 12:
            raise AmbiguousDate(
                f"{text!r} could have the day or the month first; write dates as 2024-01-31"
            )
        if order == "month_first":
            day, month = month, day
        if year - _BUDDHIST_ERA in range(1990, 2100):  # As in Thailand.
            year -= _BUDDHIST_ERA
        return _with_clock(date(year + 2000 if year < 100 else year, month, day), found[5])
    if _SERIAL.fullmatch(text):
        seconds = round(float(text.replace(",", ".")) * 86400)
        when = datetime(1899, 12, 30) + timedelta(seconds=seconds)
        return when.date() if text.isdigit() else when
    if len(text) < 60 and (found := _MONTH_NAME.fullmatch(text)):
        # dateutil fills in what is missing, which two different defaults reveal.
        one, other = (
            parser.parse(found[1], default=datetime(year, month, month), ignoretz=True)
            for year, month in ((2000, 1), (2004, 3))
        )
        if one != other:
            raise ValueError(text)
        return _with_clock(one.date(), found[2] or "")
    if len(text) == 8:
        return date.fromisoformat(text)
    return datetime.fromisoformat(text.replace("_", "T"))


def _with_clock(day: date, text: str) -> date | datetime:
    if not text:
        return day
    found = _CLOCK.fullmatch(_with_am_or_pm(text))
    if not found:
        raise ValueError(text)
    hour, minute, second = int(found[1]), int(found[2]), int(found[3] or 0)
    hour = hour_of_24(hour, found[5])
    if (hour, minute, second) == (24, 0, 0):
        day, hour = day + timedelta(days=1), 0
    microsecond = int((found[4] or "")[:6].ljust(6, "0"))
    wall = datetime(day.year, day.month, day.day, hour, minute, second, microsecond)
    if found[6].lower() == "gmt" and not is_british_summer(wall):
        return wall.replace(tzinfo=UTC)
    return wall.replace(tzinfo=parse_zone(found[6])) if found[6] else wall


def _with_am_or_pm(clock: str) -> str:
    """Replaces another language's word for the half of the day, before or after the time."""
    if found := _CLOCK_AND_WORD.fullmatch(clock):
        word = re.sub("[. ]", "", found[1] + found[3]).lower()
        if word in _AM_OR_PM:
            return f" {found[2]} {_AM_OR_PM[word]}"
    return clock


def is_british_summer(wall: datetime) -> bool:
    """Whether "GMT" is ambiguous at this time: people in Britain also use it for summer time."""
    return bool(ZoneInfo("Europe/London").dst(wall))


@cache
def parse_zone(text: str) -> tzinfo:
    """A zone such as Europe/Madrid, in any letter case, or a fixed offset such as +01:00."""
    key = "_".join(text.lower().split())
    if key in ("z", "utc"):
        return UTC
    if key == "gmt":
        raise AmbiguousZone(f"{text!r} may mean British time; write Europe/London or UTC")
    if (found := _OFFSET.fullmatch(key)) and int(found[2]) <= 14:
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(-offset if found[1] == "-" else offset)
    if key in _zone_names():
        return ZoneInfo(_zone_names()[key])
    raise ValueError(f"{text!r} is not a time zone such as Europe/Madrid or UTC+01:00")


def zone_name(text: str) -> str:
    """The zone's canonical name."""
    return str(parse_zone(text))


@cache
def _zone_names() -> dict[str, str]:
    # EST and MST have no summer time, which those who write them seldom mean.
    misleading = {"EST", "MST", "localtime", "Factory"}
    return {name.lower(): name for name in available_timezones() - misleading}
