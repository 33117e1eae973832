"""How promoting a version of a model would change a study's minutes and counts."""

from collections.abc import Collection
from functools import partial

import pandas as pd
from tqdm import tqdm

from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.nightly.migrations import awaits_first_run
from egolake.nightly.previews.in_memory_run import InMemoryRun, steps_from
from egolake.nightly.running.step_inputs import Reader
from egolake.nightly.settings import Settings
from egolake.nightly.tasks import TASKS
from egolake.study.labels.spans import label_at
from egolake.training.minutes import Minutes
from egolake.training.registry.versions import ModelVersion

MINUTES_OF = {"interacting": "social", "category": "formal"}
"""By kind of label."""
SHOWN_PARTICIPANTS = 10


def coded_minutes(
    lake: Lake, settings: Settings, kind: str, version: ModelVersion, left_out: Collection[str]
) -> Minutes | None:
    """Compares the models' results under that version with coders' labels of that kind."""
    labels = lake.read("labels")
    spans = labels[(labels["kind"] == kind) & labels["point_x"].isna()]
    spans = spans[~spans["participant_id"].isin([*left_out, *lake.withdrawn()])]
    if kind not in MINUTES_OF or spans.empty or not lake.has_run():
        return None
    _check_has_results(lake)
    in_memory, parts = InMemoryRun(lake, settings, version), []
    for participant_id, own in spans.groupby("participant_id"):
        read = in_memory.results(participant_id)
        moments = read("moments").sort_values(["taken_at", "photo_id"], ignore_index=True)
        said = label_at(moments["taken_at"], own)
        found = read("model_interactions")
        if kind == "category":
            found = found[found["category"] == "formal"]
        is_found = moments["model_interaction_id"].isin(found["interaction_id"])
        moments = moments.assign(coder=said.isin(["yes", "formal"]), model=is_found)
        if said.notna().any():
            parts.append(moments[said.notna()])
    return Minutes.of(MINUTES_OF[kind], pd.concat(parts, ignore_index=True)) if parts else None


def changes(
    lake: Lake, settings: Settings, candidate: ModelVersion, champion: ModelVersion | None
) -> str:
    """Compares the cohort's totals under both versions. With no champion it uses the lake's."""
    if not lake.has_run():
        return "The lake has no results yet, so none would change."
    if any("path" in (step.reads.get("photos") or ()) for step in steps_from(candidate.task)):
        return f"The next run would open the photos to score their {candidate.task} again."
    if champion:
        _check_has_results(lake)
    sides = {
        f"version {champion.version}" if champion else "now": InMemoryRun(lake, settings, champion),
        f"version {candidate.version}": InMemoryRun(lake, settings, candidate),
    }
    participants = sorted(set(lake.readers("photos")) - lake.withdrawn())
    totals_of = _totals if candidate.task in TASKS else partial(_answer_totals, candidate.task)
    rows = {
        (side, participant_id): totals_of(in_memory.results(participant_id))
        for participant_id in tqdm(participants, "Rescoring", disable=None, leave=False)
        for side, in_memory in sides.items()
    }
    if not rows:
        return "The lake has no photos, so no result would change."
    totals = pd.DataFrame(rows.values(), pd.MultiIndex.from_tuples(rows)).fillna(0)
    before, after = (totals.loc[side] for side in sides)
    moved = (after - before).round(6)
    moved = moved.loc[moved.any(axis=1), moved.any()]
    table = pd.DataFrame(dict(zip(sides, (before.sum(), after.sum()), strict=True))).round()
    shown = table.map("{:,.0f}".format).assign(change=table.diff(axis=1).iloc[:, 1].map(_signed))
    lines = [
        "Over all observed time, with coders' labels applied"
        + (":" if champion else " (the change includes any entered since the last run):"),
        shown.to_string(),
        "",
        f"These totals would change for {len(moved)} of {len(participants)} participant(s).",
    ]
    if len(moved):
        most = moved.abs().sum(axis=1).nlargest(SHOWN_PARTICIPANTS).index
        lines += ["The largest changes:", moved.loc[most].T.map(_signed).to_string()]
    return "\n".join(lines)


def _totals(read: Reader) -> dict[str, float]:
    """The totals as they would be published: over all observed time, and with coders' labels."""
    moments, interactions, encounters = map(read, ("moments", "interactions", "encounters"))
    category = moments["interaction_id"].map(interactions.set_index("interaction_id")["category"])
    activities = read("activities", ("photo_id", "activity")).set_index("photo_id")["activity"]
    by_activity = moments["minutes"].groupby(moments["photo_id"].map(activities)).sum()
    return {
        "social minutes": moments["minutes"][moments["interaction_id"].notna()].sum(),
        "formal minutes": moments["minutes"][category == "formal"].sum(),
        "informal minutes": moments["minutes"][category == "informal"].sum(),
        "interactions": len(interactions),
        "encounters": len(encounters),
        "people met": encounters["person_id"].nunique(),
        **{f"minutes of {activity}": minutes for activity, minutes in by_activity.items()},
    }


def _answer_totals(question: str, read: Reader) -> dict[str, float]:
    moments, answers = read("moments"), read("answers", ("photo_id", "question", "answer"))
    said = answers[answers["question"] == question].set_index("photo_id")["answer"]
    by_answer = moments["minutes"].groupby(moments["photo_id"].map(said)).sum()
    return {f"minutes of {answer}": minutes for answer, minutes in by_answer.items()}


def _check_has_results(lake: Lake) -> None:
    if lake.is_half_updated() or awaits_first_run(lake):
        raise EgolakeError(
            "The lake's results are not up to date, so its minutes cannot be worked out; let "
            "`egolake run` finish first."
        )


def _signed(change: float) -> str:
    return f"{round(change):+,}" if round(change) else "0"
