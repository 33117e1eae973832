"""A validation as JSON and as text."""

import json
import math
import textwrap
from collections.abc import Iterator
from typing import Any

import pandas as pd

from egolake.results.export.text import as_json, as_table
from egolake.results.validation.agreement import Check
from egolake.results.validation.check import Validation
from egolake.results.validation.sampling import LEAST_CODED
from egolake.results.validation.statement import counted, shown, statement
from egolake.training.agreement import Figure

_HEADLINE = ("kappa", "precision", "recall", "bias_minutes")
_COLUMNS = {
    "kappa": "kappa",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "accuracy": "accuracy",
    "bias_minutes": "bias, minutes a day",
    "model_kappa_with_first": "model's kappa with first",
    "model_kappa_with_second": "with second",
}


def to_json(found: Validation) -> str:
    """Social time over all coded participants is at the top level."""
    unknown = dict.fromkeys(_HEADLINE, Figure(math.nan, math.nan, math.nan))
    document = _figures(found.overall("interacting") or Check("interacting", 0, 0, 0, unknown)) | {
        "left_out": found.left_out,
        "checks": [
            {name: getattr(check, name) for name in ("subject", "answer")}
            | {name: getattr(check, name) for name in ("study_column", "study_group")}
            | _figures(check)
            for check in found.checks
        ],
        "coders": [
            {"subject": check.subject, "coders": check.coders} | _figures(check)
            for check in found.coders
        ],
        "sample": {
            f"n_{state}": int(found.sample[f"is_{state}"].sum())
            for state in ("drawn", "coded", "used")
        },
        "corrected_means": json.loads(as_json(found.means)),
        "corrected_differences": json.loads(as_json(found.differences)),
    }
    return json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def to_text(found: Validation) -> str:
    parts = [textwrap.fill(" ".join(statement(found)), 100)]
    tables = {
        "Social time": [check for check in found.checks if check.subject == "interacting"],
        "Other subjects": [c for c in found.checks if c.subject != "interacting" and not c.answer],
        "Each answer": [check for check in found.checks if check.answer],
        "Between coders": found.coders,
    }
    parts += [f"{title}\n{_table(checks)}" for title, checks in tables.items() if checks]
    if len(found.means):
        parts.append(f"Corrected means\n{_estimates(found.means, 'mean')}")
    if len(found.differences):
        parts.append(f"Corrected differences\n{_estimates(found.differences, 'difference')}")
    parts.append(textwrap.fill(" ".join(advice(found.sample)), 100))
    return "\n\n".join(part.rstrip() for part in parts) + "\n"


def advice(sample: pd.DataFrame) -> Iterator[str]:
    """Where the random sample stands, and what it still needs."""
    n_drawn, n_coded, n_used = (int(sample[f"is_{s}"].sum()) for s in ("drawn", "coded", "used"))
    if not n_drawn:
        yield "`egolake sample` draws days at random; once they are coded, means are corrected."
        return
    yield f"The sample has {counted(n_drawn, 'day')}, {n_coded:,} of them coded."
    if n_coded < n_drawn:
        yield (
            f"A day is coded when {LEAST_CODED:.0%} of its time is marked as interacting or not; "
            "`egolake review` lists the rest first."
        )
    if n_used < n_coded:
        yield (
            f"Of the coded ones, {n_coded - n_used:,} will count only once the days drawn before "
            "them are coded."
        )
    if n_due := int(sample["is_due"].sum()):
        yield (
            f"Days have come in or dropped out since the draw, and the sample lacks {n_due:,}: "
            "run `egolake sample` again."
        )


def _figures(check: Check) -> dict[str, Any]:
    def number(value: float) -> float | None:
        return None if math.isnan(value) else value

    figures = check.figures.items()
    return {name: number(figure.value) for name, figure in figures} | {
        "intervals": {name: None if math.isnan(f.ci_low) else f[1:] for name, f in figures},
        "n_participants": check.n_participants,
        "n_days": check.n_days,
        "coded_hours": check.coded_hours,
    }


def _table(checks: list[Check]) -> str:
    rows = pd.DataFrame(
        {
            "subject": f"{check.subject}={check.answer}" if check.answer else check.subject,
            "of": ", ".join(check.coders or [_group(check.study_column, check.study_group)]),
            "n": check.n_participants,
            "hours": f"{check.coded_hours:.1f}",
        }
        | {
            heading: shown(check.figures[name], *((1, "+") if "bias" in name else ()))
            for name, heading in _COLUMNS.items()
            if name in check.figures
        }
        for check in checks
    )
    return as_table(rows.fillna(""))


def _estimates(rows: pd.DataFrame, name: str) -> str:
    table = pd.DataFrame(
        {
            "measure": row["measure"],
            "of": _group(row["study_column"], row["study_group"])
            + (f" minus {row['reference_group']}" if "reference_group" in row else ""),
            **{count: row[count] for count in ("n", "n_reference", "n_coded") if count in row},
            "models alone": f"{row[f'model_{name}']:.1f}",
            "corrected": "no coded day"
            if pd.isna(row[name])
            else shown(Figure(row[name], row["ci_low"], row["ci_high"]), 1),
        }
        for row in rows.to_dict("records")
    )
    return as_table(table)


def _group(column: str | None, group: str | None) -> str:
    return f"{column}: {group or '(blank)'}" if column else "all"
