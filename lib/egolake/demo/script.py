"""What the demo's six wearers do."""

from dataclasses import dataclass
from datetime import date

from egolake.demo.staging import Scene

THURSDAY, FRIDAY, SATURDAY = (date(2025, 5, day) for day in (15, 16, 17))


@dataclass(frozen=True)
class StagedWearer:
    """One of the demo's participants, with the scenes of each of their days."""

    participant_id: str
    timezone: str
    arm: str
    days: dict[date, list[Scene]]


def _alone(start: str, minutes: int, place: str, portrait: str | None = None) -> Scene:
    # Half as many photos when nobody is there keeps the demo short.
    return Scene(start, minutes, place, portrait=portrait, every_seconds=120)


WEARERS = [
    StagedWearer(
        "p01",
        "Europe/Madrid",
        "intervention",
        {
            THURSDAY: [
                _alone("09:00", 30, "office"),
                Scene("09:30", 21, "meeting_room", talking="BC"),
                _alone("13:30", 20, "park"),
                Scene("13:50", 26, "cafe", talking="A"),
                Scene("14:16", 10, "park", bystanders="K"),
            ],
            FRIDAY: [
                Scene("10:00", 16, "meeting_room", talking="B"),
                _alone("10:16", 60, "office", portrait="L"),
                Scene("18:30", 16, "garden", talking="A"),
                Scene("18:46", 6, "pocket"),
            ],
            SATURDAY: [
                _alone("11:00", 14, "park"),
                Scene("11:14", 1, "park", passing="J", every_seconds=30),
                _alone("11:15", 15, "park"),
                Scene("11:30", 31, "cafe", talking="ADE"),
                _alone("12:01", 20, "garage"),
            ],
        },
    ),
    StagedWearer(
        "p02",
        "Europe/London",
        "intervention",
        {
            FRIDAY: [
                _alone("08:30", 20, "park"),
                Scene("08:50", 16, "meeting_room", talking="F"),
                _alone("09:06", 20, "office"),
                Scene("12:30", 21, "cafe", talking="GH"),
                Scene("12:51", 10, "park", bystanders="A"),
            ],
            SATURDAY: [
                _alone("15:00", 24, "garage"),
                Scene("15:24", 26, "garden", talking="G"),
                _alone("15:50", 24, "park"),
            ],
        },
    ),
    StagedWearer(
        "p03",
        "America/New_York",
        "intervention",
        {
            FRIDAY: [
                _alone("14:00", 24, "office"),
                Scene("14:24", 21, "meeting_room", talking="CI"),
                Scene("20:00", 10, "park", bystanders="G"),
                Scene("20:10", 16, "cafe", talking="D"),
                _alone("20:26", 20, "garden"),
            ],
            SATURDAY: [
                _alone("09:30", 30, "garden"),
                Scene("10:00", 16, "park", talking="D"),
                _alone("10:16", 24, "garage"),
            ],
        },
    ),
    StagedWearer(
        "p04",
        "Europe/Madrid",
        "control",
        {
            THURSDAY: [
                _alone("10:00", 40, "office"),
                Scene("10:40", 11, "meeting_room", talking="E"),
                Scene("17:00", 10, "park", bystanders="A"),
                _alone("17:10", 20, "garden"),
            ],
            FRIDAY: [
                _alone("13:00", 30, "office"),
                Scene("13:30", 11, "cafe", talking="H"),
                _alone("13:41", 30, "park"),
            ],
            SATURDAY: [_alone("10:00", 40, "garage"), _alone("10:40", 40, "garden")],
        },
    ),
    StagedWearer(
        "p05",
        "Europe/London",
        "control",
        {
            FRIDAY: [
                _alone("11:00", 36, "office"),
                Scene("11:36", 13, "meeting_room", talking="J"),
                Scene("16:30", 10, "park", bystanders="G"),
                _alone("16:40", 20, "garage"),
            ],
            SATURDAY: [
                _alone("12:00", 30, "park"),
                Scene("12:30", 13, "cafe", talking="A"),
                _alone("12:43", 30, "garden"),
            ],
        },
    ),
    StagedWearer(
        "p06",
        "America/New_York",
        "control",
        {
            # The camera goes into a pocket, so this day is too short to count.
            THURSDAY: [_alone("08:00", 16, "garden"), Scene("08:16", 8, "pocket")],
            FRIDAY: [
                _alone("09:00", 40, "office"),
                Scene("09:40", 11, "meeting_room", talking="BF"),
                _alone("09:51", 24, "office"),
            ],
            SATURDAY: [
                _alone("17:00", 36, "garage"),
                Scene("17:36", 11, "garden", talking="I"),
                Scene("17:47", 10, "park", bystanders="G"),
                _alone("17:57", 16, "cafe"),
            ],
        },
    ),
]
