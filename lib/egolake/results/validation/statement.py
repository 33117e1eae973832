"""The check in words, for the methods text, the report and the terminal."""

import math
from collections.abc import Iterator

from egolake.core.words import counted, listed
from egolake.results.groups import matching
from egolake.results.validation.agreement import DRAWN, Check
from egolake.results.validation.check import Validation
from egolake.results.validation.evidence import Basis
from egolake.results.validation.subjects import INTERACTING
from egolake.training.agreement import Figure

BLINDNESS_UNKNOWN = (
    "Some of these labels are from an earlier release, which did not record whether the coder "
    "could see the models' answer, so the agreement may be overstated."
)
_PHRASES = {
    "accuracy": "accuracy was {}",
    "kappa": "kappa {}",
    "accuracy_within_one": "or {} within one person,",
    "bias_people": "the bias was {} people",
    "bias_points": "the bias was {} points",
    "absolute_error_points": "the mean absolute error {}",
}


def paragraphs(found: Validation) -> list[list[str]]:
    """Sentences that state the check and its figures, or that none was made, by topic."""
    topics = (_social, _corrected, _other_subjects, _moved_faces, _coders, _not_used)
    return [sentences for topic in topics if (sentences := list(topic(found)))]


def shown(figure: Figure, digits: int = 2, sign: str = "") -> str:
    value, low, high = (f"{number:{sign}z.{digits}f}" for number in figure)
    if math.isnan(figure.value):
        return "undefined"
    return value if math.isnan(figure.ci_low) else f"{value} ({low} to {high})"


def figure_of(check: Check, name: str) -> str:
    """A share has two decimals, and an error one."""
    digits = 1 if name.startswith(("bias", "absolute")) else 2
    return shown(check.figures[name], digits, "+" if name.startswith("bias") else "")


def extent(check: Check) -> str:
    """What a check was measured on, such as `400 random moments from 40 participants`."""
    people = counted(check.n_participants, "participant")
    if check.n_moments:
        return f"{counted(check.n_moments, 'random moment')} from {people}"
    days = counted(check.n_days, "random day" if check.basis == Basis.DAYS else "day")
    chosen = ", chosen by the coders" if check.basis == Basis.PICKED else ""
    return f"{check.coded_hours:,.1f} hours of {days} from {people}{chosen}"


def caveats(check: Check) -> Iterator[str]:
    if check.basis == Basis.PICKED:
        yield "That time is not a random sample, so the figures may not hold for the whole study."
    if check.is_blindness_unknown:
        yield BLINDNESS_UNKNOWN


def _social(found: Validation) -> Iterator[str]:
    if not (check := found.main.get(INTERACTING)):
        what = "Social time has" if found.main else "The models' results have"
        if found.progress.has_sample:
            yield f"{what} not been checked against blind coders on this study's random sample."
        else:
            yield f"{what} not been checked against coders on this study."
        return
    coders = "coders'" if check.is_blindness_unknown else "blind coders'"
    yield f"The models' own results were compared with {coders} on {extent(check)}."
    yield from caveats(check)
    figures = check.figures
    coded_minutes = figures["coder_minutes"].value * check.n_days
    if not check.n_moments and math.isclose(coded_minutes, check.coded_hours * 60):
        yield (
            f"Recall of social time was {shown(figures['recall'])}. No time was coded as not "
            "interacting, so it is not known how much time the models wrongly took for social."
        )
        return
    kappa, precision, recall = (shown(figures[name]) for name in ("kappa", "precision", "recall"))
    yield f"For time interacting, kappa was {kappa}, precision {precision} and recall {recall}."
    yield (
        f"The models found {figures['model_minutes'].value:.0f} social minutes a day where coders "
        f"found {figures['coder_minutes'].value:.0f}: a bias of "
        f"{figure_of(check, 'bias_minutes')} minutes."
    )
    if not check.n_moments:
        yield from _daily(check, "The")
    else:  # Only whole days show these figures, so a sample of days adds them.
        for days in found.checks:
            if (days.subject, days.study_column, days.basis) == (INTERACTING, DRAWN, Basis.DAYS):
                yield from _daily(days, f"On {extent(days)}, the")
    if math.isnan(figures["bias_minutes"].ci_low):
        yield f"There are no intervals, because {check.no_interval_reason}."
    else:
        yield "Ranges in brackets are 95% confidence intervals."


def _daily(check: Check, start: str) -> Iterator[str]:
    bias = figure_of(check, "bias_interactions")
    yield f"{start} bias in the number of interactions a day was {bias}."
    low, high = (check.figures[f"{end}_limit_minutes"].value for end in ("lower", "upper"))
    if not math.isnan(low):
        yield f"The limits of agreement for one day were {low:+.0f} to {high:+.0f} minutes."


def _corrected(found: Validation) -> Iterator[str]:
    rows = matching(found.means, study_column=None, measure="minutes_per_hour")
    if rows.empty:
        if check := found.main.get(INTERACTING):
            needed = "a random sample" if check.basis == Basis.PICKED else "valid days"
            yield f"Social time was not corrected for this error, since that needs {needed}."
        return
    row = rows.to_dict("records")[0]
    if row["n_coded_moments"]:
        method = "by post-stratifying the coded moments on the models' answer"
    else:
        method = "from the coded days, by prediction-powered inference (Angelopoulos et al. 2023)"
    yield f"The cohort's mean was corrected for the models' error {method}."
    yield (
        f"The corrected mean of {counted(row['n'], 'participant')} was "
        f"{shown(Figure(row['mean'], row['ci_low'], row['ci_high']), 1)} social minutes per usable "
        f"hour; the models alone gave {row['model_mean']:.1f}."
    )
    if reason := row["no_interval_reason"]:
        yield f"It has no interval, because {reason}."


def _other_subjects(found: Validation) -> Iterator[str]:
    checks = [check for check in found.main.values() if check.subject != INTERACTING]
    for check in checks:
        results = [
            phrase.format(figure_of(check, name))
            for name, phrase in _PHRASES.items()
            if name in check.figures
        ]
        yield f"For {found.titles[check.subject]}, {listed(results, 'and')}, on {extent(check)}."
        if math.isnan(check.figures.get("kappa", Figure(0)).value):
            yield "The coders gave the same answer throughout, so kappa cannot be computed."
    if any(check.is_blindness_unknown for check in checks):
        yield BLINDNESS_UNKNOWN


def _moved_faces(found: Validation) -> Iterator[str]:
    if moved := found.faces_moved:
        yield (
            f"Coders checked the people of {counted(moved.n_participants, 'participant')}, "
            f"covering {moved.n_checked:,} of their {counted(moved.n_faces, 'face')}. They moved "
            f"{moved.n_moved:,} of those ({moved.share:.1%}) by merging, splitting or marking."
        )


def _coders(found: Validation) -> Iterator[str]:
    pairs = [check for check in found.coders if check.subject == INTERACTING]
    if not pairs:
        return
    check = max(pairs, key=lambda check: check.coded_hours)
    who = "Two coders" if len(pairs) == 1 else "The two coders who shared most time"
    kappa = shown(check.figures["kappa"])
    yield f"{who} agreed on time interacting with a kappa of {kappa}, on {extent(check)}."
    own = [shown(check.figures[name]) for name in check.figures if name.startswith("model_kappa")]
    if own:
        yield f"On that time, the models' kappa with each of them was {' and '.join(own)}."
    yield from caveats(check)


def skipped(found: Validation) -> Iterator[str]:
    """Coders skip the unclear moments, on which the models are also most likely to be wrong."""
    if count := sum(sample.n_skipped for sample in found.progress.moments.values()):
        yield (
            f"Coders skipped {counted(count, 'sampled moment')}, and the figures assume that the "
            "models did as well on those."
        )


def _not_used(found: Validation) -> Iterator[str]:
    yield from skipped(found)
    if names := set().union(*found.left_out.values()):
        yield (
            "A model is not checked on participants whom it was trained on, which left out "
            f"{counted(len(names), 'coded participant')}."
        )
    if found.n_labels_not_blind:
        yield (
            "Labels given with the models' answer in view were not used in the check "
            f"(n = {found.n_labels_not_blind:,})."
        )
