"""What the detection task declares."""

from egolake.core.task_spec import TaskSpec
from egolake.social.label_kinds import INTERACTING

SPEC = TaskSpec(
    name="detection",
    label_kinds=(INTERACTING,),
    # A day with no interaction is a result of the model too, so the scores count as well.
    version_columns=(("interactions", "detection_version"), ("track_scores", "model_version")),
    validation_subject="interacting",
    also_affects=("people", "category"),
)
