"""Settings for telling people apart."""

from typing import Literal

from pydantic import Field

from egolake.core.settings import Section


class PeopleSettings(Section):
    """How a wearer's faces are grouped into people."""

    dissimilarity: Literal["mean", "paper"] = "mean"
    """How two face sets are compared: by their mean embeddings, or by the paper's medians."""
    threshold: float | None = Field(default=None, gt=0, lt=2)
    """Dissimilarity within which face sets are one person; by default set for the model."""
    find_portraits: bool = True
    """Whether a face that never changes is treated as a picture, and so is not a contact."""
