"""How many faces coders had to move, which is the study's own check of who is who."""

from dataclasses import dataclass

from egolake.results.cohort import Cohort


@dataclass(frozen=True)
class MovedFaces:
    """The faces of the people whom coders have corrected or given a relationship."""

    share: float
    n_moved: int
    n_checked: int
    n_faces: int
    """All the faces of those participants, checked or not."""
    n_participants: int


def moved_faces(cohort: Cohort) -> MovedFaces | None:
    """None until a run has applied a correction."""
    corrected = set(cohort.stored("corrections", ["participant_id"])["participant_id"])
    readers = cohort.stored_by_participant("person_faces", ["correction"])
    outcomes = [readers[name]()["correction"] for name in corrected & readers.keys()]
    outcomes = [own for own in outcomes if own.notna().any()]
    if not outcomes:
        return None
    moved = sum(int((own == "moved").sum()) for own in outcomes)
    checked = sum(int(own.count()) for own in outcomes)
    return MovedFaces(moved / checked, moved, checked, sum(map(len, outcomes)), len(outcomes))
