"""From a day's activities to its hunger, thirst, fatigue and lifestyle score."""

import pandas as pd

from egolake.core.runs import seconds_of
from egolake.lifestyle import fluents
from egolake.lifestyle.activity.groups import ActivityGroups
from egolake.lifestyle.settings import LifestyleSettings

FLUENTS = ["hunger", "thirst", "fatigue"]


def score_day(
    photos: pd.DataFrame, settings: LifestyleSettings
) -> tuple[pd.DataFrame, dict[str, object]]:
    """From `taken_at` and `activity`, in order: the photos with fluents, and the day's row."""
    groups = ActivityGroups(settings.groups)
    group = photos["activity"].map({name: groups.group(name) for name in set(photos["activity"])})
    # An activity with no group might be a meal, so its time counts as unobserved.
    known = group.notna()
    seconds, max_gap = seconds_of(photos["taken_at"][known]), settings.max_gap_minutes * 60
    scored = pd.DataFrame(index=photos.index[known])
    worst, best = scored.copy(), scored.copy()
    scored["stretch"] = fluents.stretch_numbers(seconds, max_gap)
    scored["minutes"] = fluents.observed_seconds(seconds, max_gap) / 60
    for name in FLUENTS:
        rule = getattr(settings, name)
        seen = seconds, group[known].isin(rule.relieved_by).to_numpy(), rule.onset_hours
        hidden_gap = max(rule.hidden_minutes * 60, max_gap)
        scored[name] = fluents.expected_fluent(*seen, hidden_gap)
        worst[name], best[name] = fluents.fluent(*seen), fluents.fluent(*seen, hidden_gap)

    hours = scored["minutes"].sum() / 60
    day: dict[str, object] = {
        "scored_hours": hours,
        "lifestyle_coverage": min(1.0, hours / settings.waking_hours),
        "unmapped_activities": ", ".join(sorted(set(photos["activity"][~known]))) or None,
    }
    if hours:
        shares = scored["minutes"] / scored["minutes"].sum()
        day |= (shares @ scored[FLUENTS]).to_dict()
        for suffix, case in {"": scored[FLUENTS], "_low": worst, "_high": best}.items():
            day[f"lifestyle_score{suffix}"] = 1 - shares.dot(case.mean(axis=1))
    return photos.assign(activity_group=group).join(scored), day
