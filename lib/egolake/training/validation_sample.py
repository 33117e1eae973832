"""The days and moments drawn for validation: keeping them out of training, and what it costs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from egolake.core.runs import seconds_of
from egolake.lake.store import Lake
from egolake.study.labels.sampled import is_sample_label
from egolake.study.labels.spans import UNSEEN_SECONDS
from egolake.training.registry.versions import ModelVersion


@dataclass(frozen=True)
class ValidationSample:
    """What `egolake sample` has drawn."""

    lake: Lake
    days: pd.DataFrame
    moments: pd.DataFrame

    @classmethod
    def of(cls, lake: Lake) -> "ValidationSample":
        days = lake.read("sampled_days", columns=["participant_id", "day"])
        moments = lake.read("sampled_moments", columns=["participant_id", "photo_id", "taken_at"])
        return cls(lake, days, moments.drop_duplicates(["participant_id", "photo_id"]))

    def other_labels(self, participant_id: str, labels: pd.DataFrame) -> pd.DataFrame:
        """Those of the participant's labels that do not belong to the sample."""
        days = self.days["day"][self.days["participant_id"] == participant_id]
        photos = pd.DataFrame()
        if len(days):
            photos = self.lake.read("photos", participant_id, ["day", "taken_at"])
            photos = photos[photos["day"].isin(days)]
        moments = self.moments[self.moments["participant_id"] == participant_id]
        return labels[~is_sample_label(labels, moments, photos)]

    def is_near(self, participant_id: str, photos: pd.DataFrame) -> np.ndarray:
        """Marks the photos that are on a sampled day, or within minutes of a sampled moment."""
        days = self.days["day"][self.days["participant_id"] == participant_id]
        moments = self.moments["taken_at"][self.moments["participant_id"] == participant_id]
        apart = np.abs(seconds_of(photos["taken_at"])[:, None] - seconds_of(moments))
        return photos["day"].isin(days).to_numpy() | (apart <= UNSEEN_SECONDS).any(axis=1)

    def cost_of(self, version: ModelVersion) -> str:
        """A sentence on what validation loses while that version is in use."""
        everyone = set(self.lake.participants())
        if not (left_out := everyone.intersection(version.left_out_of_validation)):
            return "It costs the validation nothing: every participant can still be checked."
        lost = [
            f"{rows['participant_id'].isin(left_out).sum():,} of the {len(rows):,} sampled {name}"
            for name, rows in (("days", self.days), ("moments", self.moments))
            if len(rows)
        ]
        return (
            f"While it is in use, `egolake validate` cannot check {version.task} on the "
            f"{len(left_out)} of {len(everyone)} participants whom it learnt from"
            + (f", who have {' and '.join(lost)}" if lost else "")
            + ". Training with --hold-out ID keeps a participant in the validation."
        )
