"""Groups consecutive moments of company into numbered interactions. Moments are in time order."""

import numpy as np
import pandas as pd

from egolake.core.runs import groups_of, seconds_of
from egolake.social.interactions.settings import SummarySettings

NO_INTERACTION = -1


def numbered(in_company: np.ndarray, continues: np.ndarray) -> np.ndarray:
    """The number of each moment's interaction. A new one starts where `continues` is False."""
    starts = in_company & ~(continues & np.append(False, in_company[:-1]))
    return np.where(in_company, np.cumsum(starts) - 1, NO_INTERACTION)


def bouts(numbers: np.ndarray) -> list[np.ndarray]:
    """Positions of each interaction's moments."""
    return [own for own in groups_of(numbers) if numbers[own[0]] != NO_INTERACTION]


def model_interactions(moments: pd.DataFrame, settings: SummarySettings) -> np.ndarray:
    """Numbers the bouts of `in_company`, after dropping short bouts and filling short pauses."""
    seconds, in_company = seconds_of(moments["taken_at"]), moments["in_company"].to_numpy(copy=True)
    continues = (moments["period"].diff() == 0).to_numpy()
    for run in bouts(numbered(in_company, continues)):
        # At the start or end of a wear period, a short bout may be part of a longer one.
        if _is_enclosed(run, continues) and np.ptp(seconds[run]) < settings.min_seconds:
            in_company[run] = False
    for run in bouts(numbered(~in_company, continues)):
        if _is_enclosed(run, continues):
            pause = seconds[run[-1] + 1] - seconds[run[0] - 1]
            in_company[run] = pause <= settings.handover_minutes * 60
    return numbered(in_company, continues)


def _is_enclosed(run: np.ndarray, continues: np.ndarray) -> bool:
    return bool(continues[run[0]] and run[-1] + 1 < len(continues) and continues[run[-1] + 1])
