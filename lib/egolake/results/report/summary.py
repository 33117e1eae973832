"""What the report opens with: the answer, how far to trust it, and what is left to code."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from egolake.core.words import counted, listed
from egolake.nightly.tasks import TASKS
from egolake.results.findings import Findings
from egolake.results.groups import matching
from egolake.results.report.comparisons import MEASURES, differences
from egolake.results.validation.agreement import Check
from egolake.results.validation.evidence import Basis
from egolake.results.validation.moment_sample import USUAL_MOMENTS
from egolake.results.validation.progress import sample_command, what_is_left
from egolake.results.validation.statement import caveats, extent, shown, skipped
from egolake.results.validation.subjects import INTERACTING
from egolake.results.wording import estimate, number, span

HEADLINE = "minutes_per_hour"
WEAK_KAPPA, STRONG_KAPPA = 0.6, 0.8
MOST_DIFFERENCES = 3
Mean = Mapping[str, Any]


def headline_means(findings: Findings) -> tuple[Mean | None, Mean | None]:
    """The cohort's social minutes per usable hour, uncorrected and corrected."""

    def of(means: pd.DataFrame) -> Mean | None:
        rows = matching(means, study_column=None, measure=HEADLINE).dropna(subset="mean")
        return next(iter(rows.to_dict("records")), None)

    return of(findings["group_comparisons"]), of(findings.validation.means)


def quoted_mean(findings: Findings) -> Mean | None:
    """The corrected mean if it has an interval, and otherwise the uncorrected one."""
    plain, corrected = headline_means(findings)
    if corrected and pd.notna(corrected["ci_low"]):
        return {**corrected, "kind": "corrected"}
    return plain and {**plain, "kind": "uncorrected"}


def answer(findings: Findings, columns: list[str]) -> Iterator[str]:
    """The cohort's mean, and the differences between the groups of the first column."""
    if not (mean := quoted_mean(findings)):
        yield "No day is valid yet, so there is no result for the cohort."
        return
    low, high = mean["ci_low"], mean["ci_high"]
    interval = f"95% CI {span(low, high, 1)}; " if pd.notna(low) else ""
    yield (
        f"On average, participants spent {number(mean['mean'], 1)} minutes of each usable hour in "
        f"social interaction ({interval}{counted(mean['n'], 'participant')}; {mean['kind']})."
    )
    for column in columns[:1]:
        corrected, uncorrected = findings.validation.differences, findings["group_differences"]
        for kind, rows in (("corrected", corrected), ("uncorrected", uncorrected)):
            rows = matching(rows, study_column=column, measure=HEADLINE)
            if 0 < len(rows) <= MOST_DIFFERENCES and rows["ci_low"].notna().all():
                pairs = "; ".join(map(" is ".join, differences(rows, MEASURES[HEADLINE])))
                yield f"By {findings.compared[column]}, {pairs} minutes an hour ({kind})."
                break


def is_doubtful(findings: Findings) -> bool:
    """Whether social time is unchecked, checked on picked time only, or agrees weakly."""
    check = findings.validation.main.get(INTERACTING)
    return not check or check.basis == Basis.PICKED or _strength(check) in ("weak", None)


def trust(findings: Findings) -> Iterator[str]:
    found = findings.validation
    if not (check := found.main.get(INTERACTING)):
        if found.main:
            yield "Coders have checked other subjects, but not the time spent interacting."
        elif any(model.is_starter for model in findings.models):
            yield "These numbers come from starter models, not yet checked on this study."
        else:
            yield "These numbers have not been checked against coders on this study."
        if found.n_labels_not_blind:
            yield "Labels that were given with the models' answer in view do not count as a check."
        yield "Treat the social minutes as provisional."
        return
    kappa, precision, recall = (check.figures[name] for name in ("kappa", "precision", "recall"))
    if not (strength := _strength(check)):
        yield f"Coders checked {extent(check)}, but their answers cannot give a kappa."
    else:
        yield (
            f"Agreement with coders on when the wearer is interacting is {strength}: "
            f"kappa is {shown(kappa)}, where 1 is perfect agreement and 0 is chance. "
            f"It was measured on {extent(check)}."
        )
        if math.isnan(kappa.ci_low):
            yield f"It has no interval, because {check.no_interval_reason}."
    if not math.isnan(recall.value):
        yield f"The models found {recall.value:.0%} of the time that coders marked as interacting."
    if not math.isnan(precision.value):
        yield f"Coders confirmed {precision.value:.0%} of the time that the models found."
    if strength == "weak":
        yield "Do not rely on uncorrected figures, such as those of a single participant."
    yield from skipped(found)
    yield from caveats(check)


def what_to_quote(findings: Findings) -> Iterator[str]:
    """Nothing, unless there are two figures."""
    plain, corrected = headline_means(findings)
    if not (plain and corrected):
        return
    other = number(plain["mean"], 1)
    if reason := corrected["no_interval_reason"]:
        yield (
            f"No figure is ready to publish yet. Corrected for the models' error, the mean is "
            f"{number(corrected['mean'], 1)} in place of {other}, but it has no confidence "
            f"interval, because {reason}."
        )
    else:
        yield (
            f"Quote the corrected mean, {estimate(corrected, 1)}. It allows for the models' error, "
            f"which the coded sample measured. The uncorrected mean, {other}, does not, and nor "
            "does any other figure here that is not marked as corrected."
        )


def left_to_code(findings: Findings) -> Iterator[str]:
    found = findings.validation
    progress = found.progress
    if progress.has_sample or is_doubtful(findings):
        yield from what_is_left(progress)
    reported = {TASKS[m.task].validation_subject for m in findings.models if m.task in TASKS}
    reported |= {"social_context", *findings["time_use"]["question"]}
    reported -= {INTERACTING, *progress.moments, *found.main}
    lacking = [name for name in found.titles if name in reported]
    if lacking:
        yield (
            f"There is no check of {listed(found.titles[name] for name in lacking)}. To check one, "
            f"draw a sample for it, as in {sample_command(lacking[0], USUAL_MOMENTS)}."
        )


def _strength(check: Check) -> str | None:
    """Whether the kappa is weak, moderate or strong, after rounding it as it is printed."""
    if math.isnan(kappa := round(check.figures["kappa"].value, 2)):
        return None
    return "weak" if kappa < WEAK_KAPPA else "moderate" if kappa < STRONG_KAPPA else "strong"
