"""What coders can say about social interactions."""

from egolake.core.label_kinds import LabelKind, unsigned_number, yes_or_no

MOST_PEOPLE = 999


def _head_count(text: str) -> str:
    number = unsigned_number(text)
    if number is None or not number.is_integer() or not 1 <= number <= MOST_PEOPLE:
        raise ValueError(
            f"a head count from 1 to {MOST_PEOPLE} (for nobody, say interacting is no)"
        )
    return f"{number:g}"


INTERACTING = LabelKind("interacting", parse=yes_or_no, applies_to_faces=True)
SOCIAL_CONTEXT = LabelKind(
    "social_context", answers=("interacting", "accompanied", "among_others", "alone")
)
CATEGORY = LabelKind("category", answers=("formal", "informal"))
PEOPLE = LabelKind("people", parse=_head_count)
PRESENT = LabelKind("present", parse=yes_or_no)
SPLIT = LabelKind("split", parse=yes_or_no)
