"""A model version's error in minutes a day, which its scores on single windows can hide."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import pandas as pd

from egolake.training.agreement import DAY, Figures, time_agreement
from egolake.training.metrics import Metrics
from egolake.training.registry.versions import ModelVersion


@dataclass(frozen=True)
class Minutes:
    """A model version's minutes compared with coders', day by day."""

    name: str
    """Such as `social`."""
    days: pd.DataFrame
    """For each coded day, the minutes that were `coded`, `found`, `missed` and `added`."""
    figures: Figures

    @classmethod
    def of(cls, name: str, moments: pd.DataFrame) -> "Minutes":
        """From coded moments as `agreement` takes them."""
        coder, model = moments["coder"], moments["model"]
        parts = pd.DataFrame(
            {
                "coded": True,
                "found": coder & model,
                "missed": coder & ~model,
                "added": model & ~coder,
            }
        )
        days = parts.mul(moments["minutes"], axis=0).groupby([moments[key] for key in DAY]).sum()
        return cls(name, days, time_agreement(moments))

    @property
    def error(self) -> float:
        """The mean over days of the missed or the added minutes, whichever are more.

        That equals half the sum of a day's wrong minutes and the absolute error of its total. So
        errors that cancel out count for less, but still count.
        """
        return round(float(self.days[["missed", "added"]].max(axis=1).mean()), 6)

    def metrics(self) -> Metrics:
        totals = {name: float(total) for name, total in self.days.sum().items()}
        values = {name: figure.value for name, figure in self.figures.items()}
        return {"error": self.error, **totals, **values}

    def to_json(self) -> dict[str, Any]:
        defined = {name: None if math.isnan(v) else v for name, v in self.metrics().items()}
        intervals = {name: f[1:] for name, f in self.figures.items() if not math.isnan(f.ci_low)}
        return {"of": self.name, "n_days": len(self.days), **defined, "intervals": intervals}

    def to_text(self) -> str:
        total = self.days.sum()
        shown = {
            name: _cell(self.figures, name, ".3f") for name in ("precision", "recall", "kappa")
        }
        shown["bias, minutes a day"] = _cell(self.figures, "bias_minutes", "+.1f")
        shown["error, minutes a day"] = f"{self.error:.1f}"
        return (
            f"Minutes: in {total['coded']:,.0f} coded minutes of {len(self.days)} day(s), the "
            f"results have {total['found']:,.0f} of the coders' "
            f"{total['found'] + total['missed']:,.0f} {self.name} minutes, and add "
            f"{total['added']:,.0f}.\n{pd.DataFrame([shown]).to_string(index=False)}"
        )


MeasureMinutes = Callable[[ModelVersion, Collection[str]], Minutes | None]
"""Measures a version, leaving out the given participants. None if no time is coded for its task."""


def _cell(figures: Figures, name: str, style: str) -> str:
    value, low, high = figures[name]
    if math.isnan(value):
        return "-"
    return f"{value:{style}}" + ("" if math.isnan(low) else f" [{low:{style}}, {high:{style}}]")
