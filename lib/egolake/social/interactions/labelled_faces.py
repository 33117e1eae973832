"""Finds the person meant by each `present` label.

Such a label can point at a face on another day than the one that it is about, and `summary` reads
one day at a time.
"""

from egolake.core.boxes import BOX, faces_under
from egolake.core.step import Frames, Step, Work

FACE = ("face_id", "photo_id", *BOX, "person_id")


def run(work: Work) -> Frames:
    faces = faces_under(work.tables["labels"].dropna(), work.tables["person_faces"])
    return {
        "labelled_faces": faces[list(FACE)].dropna(subset="person_id").drop_duplicates("face_id")
    }


STEP = Step(
    name="labelled_faces",
    version=1,
    grain="participant",
    reads={"labels": ("photo_id", "point_x", "point_y"), "person_faces": FACE},
    writes=("labelled_faces",),
    run=run,
    label_kinds=("present",),
    enabled=lambda _: False,  # It runs only for participants who have such labels.
)
