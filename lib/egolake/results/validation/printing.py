"""A validation as JSON and as text."""

import json
import math
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import pandas as pd

from egolake.results.export.text import as_table, plain
from egolake.results.validation.agreement import Check
from egolake.results.validation.check import Validation
from egolake.results.validation.progress import what_is_left
from egolake.results.validation.statement import figure_of, paragraphs, shown
from egolake.results.validation.subjects import INTERACTING
from egolake.results.wording import filled
from egolake.training.agreement import Figure

_ALWAYS_GIVEN = ("kappa", "precision", "recall", "bias_minutes")
_EXTENT = ("basis", "n_participants", "n_days", "n_moments", "coded_hours")
_CAVEATS = ("no_interval_reason", "is_blindness_unknown")
_COLUMNS = {
    "kappa": "kappa",
    "precision": "precision",
    "recall": "recall",
    "accuracy": "accuracy",
    "bias_minutes": "bias, minutes a day",
    "absolute_error_points": "absolute error, points",
    "model_kappa_with_first": "model's kappa with first",
    "model_kappa_with_second": "with second",
}
_OLD_LABELS = "* Uses labels of an earlier release, which may not have been given blind."


def to_json(found: Validation) -> str:
    """The main check of time interacting is at the top level."""
    unknown = Check(INTERACTING, 0, 0, 0, dict.fromkeys(_ALWAYS_GIVEN, Figure(math.nan)))
    keys = "subject", "answer", "study_column", "study_group"
    document = _fields(found.main.get(INTERACTING, unknown)) | {
        "left_out": found.left_out,
        "n_labels_not_blind": found.n_labels_not_blind,
        "checks": [_fields(check, *keys) for check in found.checks],
        "coders": [_fields(check, "subject", "coders") for check in found.coders],
        "faces_moved": found.faces_moved and asdict(found.faces_moved),
        "sample": asdict(found.progress.days),
        "sampled_moments": {name: asdict(own) for name, own in found.progress.moments.items()},
        "corrected_means": found.means.to_dict("records"),
        "corrected_differences": found.differences.to_dict("records"),
    }
    return json.dumps(plain(document), indent=2, ensure_ascii=False) + "\n"


def to_text(found: Validation) -> str:
    parts = [filled(sentences) for sentences in paragraphs(found)]
    others = [check for check in found.checks if check.subject != INTERACTING]
    tables = {
        "Time interacting": [check for check in found.checks if check.subject == INTERACTING],
        "Other subjects": [check for check in others if not check.answer],
        "Each answer": [check for check in others if check.answer],
        "Between coders": found.coders,
    }
    parts += [f"{title}\n{_table(checks)}" for title, checks in tables.items() if checks]
    if len(found.means):
        parts.append(f"Corrected means\n{_estimates(found.means, 'mean')}")
    if len(found.differences):
        parts.append(f"Corrected differences\n{_estimates(found.differences, 'difference')}")
    parts.append(filled(what_is_left(found.progress)))
    return "\n\n".join(part.rstrip() for part in parts) + "\n"


def _fields(check: Check, *keys: str) -> dict[str, Any]:
    figures = check.figures.items()
    return (
        {name: getattr(check, name) for name in keys}
        | {name: figure.value for name, figure in figures}
        | {"intervals": {name: None if math.isnan(f.ci_low) else f[1:] for name, f in figures}}
        | {name: getattr(check, name) for name in (*_EXTENT, *_CAVEATS)}
    )


def _table(checks: list[Check]) -> str:
    rows = pd.DataFrame(
        {
            "subject": (f"{check.subject}={check.answer}" if check.answer else check.subject)
            + (" *" if check.is_blindness_unknown else ""),
            "of": ", ".join(check.coders or [_group(check.study_column, check.study_group)]),
            "n": check.n_participants,
            "coded": f"{check.n_moments} moments"
            if check.n_moments
            else f"{check.coded_hours:.1f} h",
        }
        | {
            heading: figure_of(check, name)
            for name, heading in _COLUMNS.items()
            if name in check.figures
        }
        for check in checks
    )
    notes = [_OLD_LABELS] if any(check.is_blindness_unknown for check in checks) else []
    notes += _why_no_interval(check.no_interval_reason for check in checks)
    return as_table(rows.fillna("")) + "\n".join(notes)


def _why_no_interval(reasons: Iterable[str | None]) -> list[str]:
    return [f"Some have no interval: {reason}." for reason in dict.fromkeys(reasons) if reason]


def _estimates(rows: pd.DataFrame, name: str) -> str:
    table = pd.DataFrame(
        {
            "measure": row["measure"],
            "of": _group(row["study_column"], row["study_group"])
            + (f" minus {row['reference_group']}" if "reference_group" in row else ""),
            **{count: row[count] for count in ("n", "n_reference", "n_coded") if count in row},
            "models alone": f"{row[f'model_{name}']:.1f}",
            "corrected": "not coded"
            if pd.isna(row[name])
            else shown(Figure(row[name], row["ci_low"], row["ci_high"]), 1),
        }
        for row in rows.to_dict("records")
    )
    reasons = rows["no_interval_reason"][rows[name].notna()]
    return as_table(table) + "\n".join(_why_no_interval(reasons))


def _group(column: str | None, group: str | None) -> str:
    return f"{column}: {group or '(blank)'}" if column else "all"
