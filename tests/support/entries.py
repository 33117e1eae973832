"""What people enter, for the small study."""

import pandas as pd

from egolake.study.labels.anchors import anchored


def enter_label(lake, participant_id, photos, kind="activity", value="eating", **point):
    """From the first to the last of these rows of `photos`."""
    now = pd.Timestamp.now("UTC")
    row = {"participant_id": participant_id, "label_id": str(now.value), "source": "test"}
    row |= {"kind": kind, "value": value, "entered_at": now}
    row |= {"started_at": photos.taken_at.min(), "ended_at": photos.taken_at.max()}
    lake.add("labels", anchored(pd.DataFrame([row | point]), photos))
