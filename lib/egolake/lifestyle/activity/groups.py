"""From a study's names for activities to the five groups that the lifestyle score knows."""

import re
from collections.abc import Iterable, Mapping

BUILT_IN = {
    "eating": """eat, meal, breakfast, brunch, lunch, dinner, supper, snack, snacking,
        eating alone, eating together, drinking/eating alone, eating/drinking, drinking/eating,
        eating and drinking, having breakfast, having lunch, having dinner""",
    "drinking": """drink, drinking alone, drinking together, drinking water, drinking coffee,
        drinking tea, coffee, tea""",
    "resting": """rest, break, relaxing, sleep, sleeping, nap, napping, lying, lying down""",
    "sedentary": """sedentary work, sitting, work, working, desk work, office work, computer,
        using computer, using a computer, mobile, phone, using phone, using a phone, reading,
        writing, studying, tv, television, watching tv, watching television, gaming, talking,
        socializing, socialising, meeting, class, attending class, lecture, seminar,
        attending a seminar, laboratory work, driving, car, bus, train, plane, public transport,
        transport, screen, screen time, crafts, knitting, sewing, games, other""",
    "moving": """move, motion, walk, walking, walking indoor, walking indoors, walking outdoor,
        walking outdoors, run, running, jogging, hiking, stairs, biking, cycling, bicycling,
        swimming, dancing, exercise, exercising, sport, sports, gym, shopping, cooking, cleaning,
        chores, cleaning and chores, housework, gardening, manual work, diy, personal care""",
}
GROUPS = tuple(BUILT_IN)
_WITH_GROUP = re.compile(rf"(?P<name>.+) \((?P<group>{'|'.join(GROUPS)})\)")


def class_name(label: str) -> str:
    """In lower case with single spaces, so that coders' spellings agree."""
    return " ".join(label.casefold().split())


def without_group(label: str) -> str:
    """`commuting` for `commuting (sedentary)`. A model's class keeps the long form."""
    return given["name"] if (given := _WITH_GROUP.fullmatch(label)) else label


def given_groups(labels: Iterable[str]) -> dict[str, str]:
    """The names that these labels give a group."""
    matches = map(_WITH_GROUP.fullmatch, sorted(map(class_name, set(labels))))
    return {given["name"]: given["group"] for given in matches if given}


class ActivityGroups:
    """Finds an activity's group, in the study's settings first and then in the built-in names."""

    def __init__(self, study: Mapping[str, str]) -> None:
        self._study = {_words(name): group for name, group in study.items()}
        self._built_in = {
            _words(name): group
            for group, names in BUILT_IN.items()
            for name in [group, *names.split(",")]
        }

    def group(self, activity: str) -> str | None:
        """A hierarchy such as `home;eating;soup` takes the group of its deepest known level."""
        if given := _WITH_GROUP.fullmatch(class_name(activity)):
            return self._study.get(_words(given["name"]), given["group"])
        levels = activity.split(";")
        names = [
            _words(name)
            for depth in range(len(levels), 0, -1)
            for name in (" ".join(levels[:depth]), levels[depth - 1])
        ]
        known = (
            table[name]
            for table in (self._study, self._built_in)
            for name in names
            if name in table
        )
        return next(known, None)


def _words(name: str) -> str:
    return re.sub(r"[\s_;/-]+", " ", name.casefold()).strip()
