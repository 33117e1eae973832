"""What a coder can be asked about a photo, and the answers to offer."""

from collections.abc import Iterable

from egolake.lifestyle.activity.groups import (
    GROUPS,
    ActivityGroups,
    class_name,
    given_groups,
    without_group,
)
from egolake.lifestyle.activity.phrases import PHRASES
from egolake.nightly.settings import Settings
from egolake.review.wearer import Wearer

PROMPTS = {
    "social_context": "Who is the wearer with?",
    "interacting": "Is the wearer interacting with someone?",
    "category": "Is the interaction formal or informal?",
    "people": "How many people is the wearer interacting with?",
    "activity": "What is the wearer doing?",
    "place": "Where is the wearer?",
    "setting": "Is the wearer indoors or outdoors?",
    "cohesion": "How cohesive is the group?",
}
DEFINITIONS = {
    "social_context": {
        "interacting": "Engaged with someone, as in talking or eating together",
        "accompanied": "With a companion but not visibly engaged, as when walking side by side",
        "among_others": "Others are near but no companion, as in a shop, train or office",
        "alone": "Nobody is near",
    },
    "interacting": {
        "yes": "Engaged with someone, as in talking or eating together",
        "no": "Alone, among strangers, or only walking beside someone",
    },
    "category": {
        "informal": "With friends or family, or a casual chat",
        "formal": "A meeting, a class or an appointment",
    },
    "people": dict.fromkeys("123456789", ""),
    "cohesion": {"0": "None", "1": "Weak", "2": "Fair", "3": "Strong"},
}
"""The answers of the built-in kinds of label, each with what it means."""
NOTES = {"place": {"home": "Any dwelling"}}
"""What some answers mean, for the questions whose answers a study may change."""


def kinds_of_photos(settings: Settings) -> list[str]:
    """The kinds of label for which every observed photo has an answer."""
    return ["social_context", "activity", *settings.questions.asked()]


def subject(settings: Settings, kind: str, activities: Iterable[str] = ()) -> dict[str, object]:
    """A kind of label as a page asks it. `activities` are further names that coders have used."""
    if kind == "activity":
        answers = dict.fromkeys(sorted({*PHRASES, *settings.lifestyle.groups, *activities}))
    elif kind in DEFINITIONS:
        answers = {**DEFINITIONS[kind]}
    else:
        notes = NOTES.get(kind, {})
        answers = {it: notes.get(it) for it in settings.label_kinds()[kind].answers}
    return {
        "kind": kind,
        "title": kind.replace("_", " "),
        "question": PROMPTS.get(kind, f"Which answer to “{kind}” fits?"),
        "answers": [
            {"value": value, "text": without_group(value).replace("_", " "), "meaning": meaning}
            for value, meaning in answers.items()
        ],
    }


def known_activity(wearer: Wearer, name: str) -> str | None:
    """The name to store, if the lifestyle score knows it or a coder has given it a group."""
    if ActivityGroups(wearer.settings.lifestyle.groups).group(name):
        return name
    # Someone may have given it a group while coding another wearer.
    labels = wearer.lake.read("labels", columns=["kind", "value", "coder", "source", "is_blind"])
    labels = wearer.session.visible("labels", labels[labels["kind"] == "activity"])
    given, name = given_groups(labels["value"]), class_name(name)
    return f"{name} ({given[name]})" if name in given else None


def look_up_activity(wearer: Wearer, name: str) -> dict[str, str | None]:
    return {"known": known_activity(wearer, name)}


def used_activities(wearer: Wearer) -> set[str]:
    return set(wearer.labels["value"][wearer.labels["kind"] == "activity"])


def activity_groups(wearer: Wearer) -> dict[str, str | None]:
    """The names to offer while a coder types, each with its group."""
    own = wearer.settings.lifestyle.groups
    names, groups = {*PHRASES, *GROUPS, *own, *used_activities(wearer)}, ActivityGroups(own)
    return {without_group(name): groups.group(name) for name in sorted(names)}
