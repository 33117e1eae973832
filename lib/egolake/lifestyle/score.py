"""From a day's activities to its hunger, thirst, fatigue and lifestyle score."""

import numpy as np
import pandas as pd

from egolake.core.durations import photo_seconds
from egolake.core.runs import seconds_of
from egolake.lifestyle import fluents
from egolake.lifestyle.activity.groups import ActivityGroups
from egolake.lifestyle.settings import LifestyleSettings

FLUENTS = ["hunger", "thirst", "fatigue"]


def score_day(
    photos: pd.DataFrame, settings: LifestyleSettings
) -> tuple[pd.DataFrame, dict[str, object]]:
    """The photos that have an activity, with their minutes and fluents, and the day's row.

    `photos` are all of the day's, in order, with `taken_at` and an `activity` that may be missing.
    """
    max_gap = settings.max_gap_minutes * 60
    minutes = photo_seconds(seconds_of(photos["taken_at"]), max_gap) / 60
    photos = photos.assign(minutes=minutes).dropna(subset="activity")
    groups = ActivityGroups(settings.groups)
    group = photos["activity"].map({name: groups.group(name) for name in set(photos["activity"])})
    # An activity with no group might be a meal, so its time counts as unobserved.
    known = group.notna()
    seconds = seconds_of(photos["taken_at"][known])
    scored = pd.DataFrame(index=photos.index[known])
    worst, best = scored.copy(), scored.copy()
    scored["stretch"] = np.cumsum(np.diff(seconds, prepend=seconds[:1]) > max_gap)
    # The wearer was awake before the first photo. Starting there at 0 would favour short days.
    times = np.append(seconds[:1] - settings.unseen_start_hours * 3600, seconds)
    for name in FLUENTS if len(seconds) else ():
        rule = getattr(settings, name)
        seen = times, np.append(False, group[known].isin(rule.relieved_by)), rule.onset_hours
        hidden_gap = max(rule.hidden_minutes * 60, max_gap)
        scored[name] = fluents.expected_fluent(*seen, hidden_gap)[1:]
        worst[name], best[name] = fluents.fluent(*seen)[1:], fluents.fluent(*seen, hidden_gap)[1:]

    hours = photos["minutes"][known].sum() / 60
    day: dict[str, object] = {
        "scored_hours": hours,
        "lifestyle_coverage": min(1.0, hours / settings.waking_hours),
        "unmapped_activities": ", ".join(sorted(set(photos["activity"][~known]))) or None,
    }
    if hours:
        shares = photos["minutes"][known] / (60 * hours)
        day |= (shares @ scored[FLUENTS]).to_dict()
        for suffix, case in {"": scored[FLUENTS], "_low": worst, "_high": best}.items():
            day[f"lifestyle_score{suffix}"] = 1 - shares.dot(case.mean(axis=1))
    scored = scored.reindex(columns=["stretch", *FLUENTS])
    return photos.assign(activity_group=group).join(scored), day
