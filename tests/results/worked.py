"""A small cohort whose statistics are easy to work out, written straight into a lake."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta

import pandas as pd

from egolake.lake.store import Lake
from egolake.lifestyle.totals import STEP as TOTALS
from egolake.lifestyle.totals import totals
from egolake.nightly.settings import Settings

MONDAY = date(2025, 3, 3)
ONEIL = "O'Neil é 100%"
MARKUP = "<img src=x onerror=alert(1)>"
FORMULA = '=HYPERLINK("x")'
MEAL, DESK = ("eating", "eating", "outdoors"), ("screen", "sedentary", "indoors")


@dataclass
class Talk:
    hour: float
    minutes: float
    people: str
    category: str = "informal"
    cohesion: float | None = None
    unidentified: int = 0
    stays: dict[str, tuple[float, float]] = field(default_factory=dict)
    """The first minute and the length of each stay that does not last throughout."""


@dataclass
class Day:
    number: int
    talks: list[Talk] = field(default_factory=list)
    hours: float = 10
    start: float = 8
    offset: int = 60
    lifestyle: float | None = None
    third_file: str = "duplicate"
    meals: list[float] | None = None
    """The hours at which half an hour's eating outdoors starts; the rest is a screen indoors."""
    contexts: dict[int, str] = field(default_factory=dict)
    """The social context of whole hours with no interaction, where it is not `alone`."""


def paper_days():
    """Table 5: 25 formal and 75 informal in 30 days; ana 1 and 4 of them, on 4 days."""
    days = [Day(number) for number in range(30)]
    for number in range(100):
        person = "ana" if number in (24, 25, 26, 27, 55) else f"other{number // 3}"
        category = "formal" if number < 25 else "informal"
        days[number % 30].talks.append(Talk(9 + number // 30, 24, person, category))
    return [*days, Day(30, hours=0.1)]


DAYS = {
    "paper": paper_days(),
    # An hour a day with three friends for two weeks, then six minutes with one.
    "007": [Day(number, [Talk(12.5, 60, "a b c")]) for number in range(14)]
    + [Day(number, [Talk(12.5, 6, "a")]) for number in range(14, 21)],
    ONEIL: [Day(0, [Talk(9, 10, "a", cohesion=1), Talk(10, 20, "a b", cohesion=2)], hours=4)],
    "alone": [Day(0), Day(1), Day(2, hours=1), Day(3, hours=0, third_file="outside_study")],
    "weekender": [
        Day(
            3,
            lifestyle=0.5,
            meals=[],
            contexts={14: "accompanied", 15: "accompanied", 16: "among_others"},
        ),
        Day(4, [Talk(9, 30, "a", "formal", cohesion=3)], lifestyle=0.6, meals=[9, 13]),
        Day(5, [Talk(9, 60, "b")], lifestyle=0.7),
        Day(6, [Talk(9, 60, "c", unidentified=2)], hours=2, lifestyle=0.1),
        Day(14, [Talk(9, 10, "a")]),
    ],
    "night": [Day(0, [Talk(23.5, 60, "a")], hours=8, start=19, offset=-270)],
    "reset": [Day(-9000, hours=1), Day(0, hours=0)],
    "absent": [],
}
ATTRIBUTES = {
    "paper": {"arm": "control", "Site name": "Leeds", "age": "71", "diversity": "high"},
    "007": {"arm": "control", "Site name": FORMULA, "age": "65", "code": "01"},
    ONEIL: {"arm": "walking", "Site name": MARKUP, "a.b`c": "odd"},
    "alone": {"arm": "control", "Site name": "Leeds", "age": "9", "bmi": "24,5", "On_Hold": "no"},
    "weekender": {"arm": "walking", "Site name": "York"},
    "night": {"arm": "walking", "Site name": MARKUP},
    "reset": {},
    "absent": {"arm": "walking"},
}
RELATIONSHIPS = {"007": {"a": "friend", "b": "friend", "c": "carer"}, "weekender": {"a": "friend"}}


def build(path, days=DAYS, attributes=ATTRIBUTES, relationships=RELATIONSHIPS):
    lake = Lake.create(path)
    lake.record_inputs("photos", Settings())
    tables = defaultdict(list)
    for participant_id in days:
        who = {"participant_id": participant_id}
        details = {"timezone": "Europe/Madrid", "timezone_assumed": False, "on_hold": False}
        tables["participants"].append(
            who | details | {"attributes": attributes.get(participant_id, {})}
        )
        for day in days[participant_id]:
            for table, row in rows_of(participant_id, day):
                tables[table].append(who | {"day": MONDAY + timedelta(day.number)} | row)
        tables["people"] += [
            who | {"person_id": person, "status": "person", "n_faces": 1, "relationship": word}
            for person, word in relationships.get(participant_id, {}).items()
        ]
    tables["model_interactions"] = [
        {name: row[name] for name in row if name != "n_unidentified"}
        for row in tables["interactions"]
    ]
    for table, rows in tables.items():
        lake.replace(table, list(days), pd.DataFrame(rows))
    store_totals(lake)
    return lake


def store_totals(lake):
    """As the nightly step would, from the moments, activities and answers in the lake."""
    read = {table: lake.read(table) for table in TOTALS.reads}
    ids, found = list(read["moments"]["participant_id"].unique()), defaultdict(list)
    for each in ids:
        own = {
            table: rows.loc[rows["participant_id"] == each, list(TOTALS.reads[table])]
            for table, rows in read.items()
        }
        for table, rows in totals(own).items():
            found[table].append(rows.assign(participant_id=each))
    for table, parts in found.items():
        lake.replace(table, ids, pd.concat([part for part in parts if len(part)] or parts))


def context_at(day, hour):
    """Outside interactions."""
    return day.contexts.get(int(hour), "alone")


def rows_of(participant_id, day):
    offset = {"utc_offset_minutes": day.offset}
    midnight = pd.Timestamp(MONDAY, tz="UTC") + timedelta(day.number, minutes=-day.offset)

    def span(hour, minutes):
        start = midnight + timedelta(hours=hour)
        return {"started_at": start, "ended_at": start + timedelta(minutes=minutes)}

    def name(talk):
        return f"{participant_id} {day.number} {talk.hour}"

    social_minutes = sum(talk.minutes for talk in day.talks) if day.hours else None
    hours = Counter(day.contexts.values())
    others = {f"{name}_minutes": 60 * hours[name] for name in ("accompanied", "among_others")}
    others["alone_minutes"] = day.hours * 60 - (social_minutes or 0) - sum(others.values())
    yield (
        "participant_days",
        (others if day.hours else {})
        | {
            "n_photos": 2,
            "usable_hours": day.hours,
            "is_valid": day.hours >= 8,
            "n_interactions": len(day.talks) if day.hours else None,
            "social_minutes": social_minutes,
            "model_social_minutes": social_minutes,
            "lifestyle_score": day.lifestyle,
            "lifestyle_coverage": day.lifestyle and day.hours / 16,
        },
    )
    for number, status in enumerate(["accepted", "accepted", day.third_file]):
        path = f"{participant_id}/{day.number}/{number}.jpg"
        yield "files", {"path": path, "size_bytes": 1, "change_token": "", "status": status}
    if day.hours:
        yield (
            "wear_periods",
            span(day.start, day.hours * 60) | offset | {"usable_minutes": day.hours * 60},
        )
    # A photo every two minutes, so that some reach from one epoch into the next.
    for minute in range(round(day.start * 60), round((day.start + day.hours) * 60), 2):
        photo = {
            "photo_id": f"{day.number} {minute}",
            "taken_at": midnight + timedelta(minutes=minute),
        }
        during = (name(talk) for talk in day.talks if 0 <= minute - talk.hour * 60 < talk.minutes)
        ids = dict.fromkeys(["interaction_id", "model_interaction_id"], next(during, None))
        context = "interacting" if ids["interaction_id"] else context_at(day, minute / 60)
        yield "moments", photo | offset | ids | {"minutes": 2, "social_context": context}
        if day.meals is not None:
            eats = any(0 <= minute - hour * 60 < 30 for hour in day.meals)
            activity, group, setting = MEAL if eats else DESK
            photo["source"] = "model"
            doing = {"activity": activity, "model_activity": activity, "activity_group": group}
            yield "activities", photo | offset | doing
            where = {"question": "setting", "answer": setting, "model_answer": setting}
            yield "answers", photo | where
            place = "cafe_or_restaurant" if eats else "home"
            yield "answers", photo | {"question": "place", "answer": place, "model_answer": place}
    for hour in day.meals or ():
        talk = next((talk for talk in day.talks if talk.hour == hour), None)
        company = {
            "social_context": "interacting" if talk else "alone",
            "social_minutes": min(30, talk.minutes) if talk else 0,
            "interaction_id": talk and name(talk),
        }
        meal = {"activity": MEAL[0], "activity_group": MEAL[1], "place": "cafe_or_restaurant"}
        yield "episodes", span(hour, 30) | offset | meal | company | {"minutes": 30}
    for talk in day.talks:
        shared = span(talk.hour, talk.minutes) | {
            "interaction_id": name(talk),
            "minutes": talk.minutes,
        }
        yield (
            "interactions",
            shared
            | offset
            | {
                "category": talk.category,
                "n_people": len(talk.people.split()) + talk.unidentified,
                "n_unidentified": talk.unidentified,
                "probability": 0.9,
                "formal_probability": float(talk.category == "formal"),
                "cohesion": talk.cohesion,
                "detection_version": 1,
                "category_version": 1,
            },
        )
        for person in talk.people.split():
            before, minutes = talk.stays.get(person, (0, talk.minutes))
            stay = span(talk.hour + before / 60, minutes) | {"minutes": minutes}
            yield "encounters", shared | stay | {"person_id": person, "minutes_before": before}


def rows(frame, participant_id=None):
    """Tuples to compare with, rounded to three places, with None for NULL and days as text."""
    if participant_id:
        frame = frame[frame["participant_id"] == participant_id].drop(columns="participant_id")

    def plain(cell):
        if pd.isna(cell):
            return None
        if isinstance(cell, date):
            return str(cell)
        return round(cell, 3) if isinstance(cell, float) else cell

    return [tuple(map(plain, row)) for row in frame.itertuples(index=False)]
