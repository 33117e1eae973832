"""Which of a participant's photos a researcher may not see, or may see only by asking."""

from collections.abc import Hashable

import pandas as pd

from egolake.lake.store import Lake
from egolake.nightly.freshness import withheld_photos, withheld_version

COVERED = "covered"


def restricted_photos(lake: Lake, participant_id: str) -> pd.Series:
    """By `photo_id`: excluded, held or outside_study for a withheld photo, or else COVERED."""
    withheld = withheld_photos(lake, participant_id)
    flagged = pd.Index(lake.read("sensitive_photos", participant_id, ["photo_id"])["photo_id"])
    return withheld.astype(object).reindex(withheld.index.union(flagged), fill_value=COVERED)


def restrictions_version(lake: Lake) -> Hashable:
    """A cache key that changes whenever `restricted_photos` may."""
    return withheld_version(lake), lake.version("sensitive_photos")
