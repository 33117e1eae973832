"""The check in words, for the report, the methods paragraph and the terminal."""

import math
from collections.abc import Iterator

from egolake.core.statistics import FEWEST_PARTICIPANTS
from egolake.results.validation.agreement import DRAWN, Check
from egolake.results.validation.answers import ACTIVITY_GROUP, SOCIAL
from egolake.results.validation.check import Validation
from egolake.training.agreement import Figure


def statement(found: Validation) -> list[str]:
    """Sentences that state the check and its figures, or that none was made."""
    sentences = [*_social(found), *_others(found), *_coders(found), *_left_out(found)]
    if not found.checks:
        return [
            "The models' results have not been checked against coders on this study.",
            *sentences,
        ]
    if max(check.n_participants for check in found.checks) >= FEWEST_PARTICIPANTS:
        sentences.append("Ranges in brackets are 95% intervals, from resampling participants.")
    else:
        sentences.append(f"Intervals need {FEWEST_PARTICIPANTS} coded participants.")
    return [*sentences, *_corrected(found)]


def shown(figure: Figure, digits: int = 2, sign: str = "") -> str:
    value, low, high = (f"{number:{sign}z.{digits}f}" for number in figure)
    if math.isnan(figure.value):
        return "undefined"
    return value if math.isnan(figure.ci_low) else f"{value} ({low} to {high})"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _extent(check: Check) -> str:
    return (
        f"{check.coded_hours:,.1f} hours of {counted(check.n_days, 'day')} from "
        f"{counted(check.n_participants, 'participant')}"
    )


def _social(found: Validation) -> Iterator[str]:
    if not (check := found.overall("interacting")):
        if found.checks:
            yield "Social time has not been checked against coders on this study."
        return
    figures = check.figures
    drawn = ("interacting", DRAWN, "yes")
    n_drawn = sum(
        c.n_days for c in found.checks if (c.subject, c.study_column, c.study_group) == drawn
    )
    yield (
        f"The models' own results were compared with coders' on {_extent(check)}; "
        f"{n_drawn or 'none'} of those days had been drawn at random."
    )
    if math.isclose(figures["coder_minutes"].value * check.n_days, check.coded_hours * 60):
        yield (
            f"Recall of social time was {shown(figures['recall'])}. No time was coded as alone, "
            "so time that the models wrongly took for social is not known."
        )
        return
    kappa, precision, recall = (shown(figures[name]) for name in ("kappa", "precision", "recall"))
    yield f"For time in company, kappa was {kappa}, precision {precision} and recall {recall}."
    low, high = (figures[f"{end}_limit_minutes"].value for end in ("lower", "upper"))
    limits = "" if math.isnan(low) else f", with limits of agreement of {low:+.0f} to {high:+.0f}"
    yield (
        f"The models found {figures['model_minutes'].value:.0f} social minutes a day where coders "
        f"found {figures['coder_minutes'].value:.0f}: a bias of "
        f"{shown(figures['bias_minutes'], 1, '+')} minutes{limits}. The bias in interactions a "
        f"day was {shown(figures['bias_interactions'], 1, '+')}."
    )


def _others(found: Validation) -> Iterator[str]:
    if check := found.overall("people"):
        yield (
            f"Where both found company, the head count's bias was "
            f"{shown(check.figures['bias_people'], 1, '+')} people, over {_extent(check)}."
        )
    for subject in dict.fromkeys(check.subject for check in found.checks):
        if subject not in SOCIAL[:2] and (check := found.overall(subject)):
            name = "the activity's group" if subject == ACTIVITY_GROUP else subject
            accuracy, kappa = check.figures["accuracy"], check.figures["kappa"]
            beside = f" and kappa {shown(kappa)}"
            if math.isnan(kappa.value):
                beside = ", with no kappa since coders gave a single answer"
            yield f"For {name}, accuracy was {shown(accuracy)}{beside}, over {_extent(check)}."


def _coders(found: Validation) -> Iterator[str]:
    pairs = [check for check in found.coders if check.subject == "interacting"]
    if not pairs:
        return
    check = max(pairs, key=lambda check: check.coded_hours)
    who = "Two coders" if len(pairs) == 1 else "The two coders who shared most time"
    own = [shown(check.figures[name]) for name in check.figures if name.startswith("model_kappa")]
    beside = f"; the models' with each of them was {' and '.join(own)}" if own else ""
    yield (
        f"{who} agreed on time in company with a kappa of {shown(check.figures['kappa'])}, over "
        f"{_extent(check)}{beside}."
    )


def _left_out(found: Validation) -> Iterator[str]:
    if names := set().union(*found.left_out.values()):
        yield (
            f"Left out of a model's check, since it was trained on them: "
            f"{counted(len(names), 'coded participant')}."
        )


def _corrected(found: Validation) -> Iterator[str]:
    means = found.means
    rows = means[means["study_column"].isna() & (means["measure"] == "minutes_per_hour")]
    if rows.empty:
        yield "Social time was not corrected for this error, which takes days coded at random."
        return
    row = rows.to_dict("records")[0]
    yield (
        "Corrected for the models' error by prediction-powered inference (Angelopoulos et al. "
        f"2023), from {counted(row['n_coded_days'], 'day')} drawn at random and coded, the mean of "
        f"{counted(row['n'], 'participant')} was "
        f"{shown(Figure(row['mean'], row['ci_low'], row['ci_high']), 1)} social minutes per usable "
        f"hour; the models alone gave {row['model_mean']:.1f}."
    )
    if row["n_coded"] < FEWEST_PARTICIPANTS:
        yield "That correction rests on too few participants to have an interval."
