"""Draw valid days at random across participants, for coders to code in full."""

import textwrap
from argparse import ArgumentParser, Namespace

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.core.statistics import FEWEST_PARTICIPANTS
from egolake.lake.store import Lake
from egolake.nightly.settings import Settings
from egolake.results.cohort import Cohort
from egolake.results.export.text import as_table
from egolake.results.validation.check import social_sample
from egolake.results.validation.inference import expected_widths
from egolake.results.validation.printing import advice
from egolake.results.validation.sampling import USUAL_SIZE, draw
from egolake.results.validation.statement import counted


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--days",
        type=int,
        metavar="N",
        help=f"the sample's size, with the days drawn before (default: {USUAL_SIZE}, or as it is)",
    )
    parser.add_argument(
        "--width",
        type=float,
        metavar="MINUTES",
        help="say how many days it takes for the 95%% interval of the cohort's social minutes a "
        "day to be this wide; draws nothing without --days",
    )
    parser.add_argument("--seed", type=int, help="for the first draw (default: a random one)")


def run(args: Namespace, settings: Settings) -> int:
    for option, value in (("--days", args.days), ("--width", args.width)):
        if value is not None and not value > 0:
            raise EgolakeError(f"{option} must be above 0.")
    if not 0 <= (args.seed or 0) < 2**63:
        raise EgolakeError("--seed must be a whole number from 0, of at most 18 digits.")
    lake = Lake.open(args.lake)
    days = social_sample(Cohort(lake).pinned(), settings)
    if days.empty:
        raise EgolakeError(
            "There is no valid day to draw, other than of participants whom a model was trained "
            f"on; a day needs {settings.summary.valid_day_hours:g} usable hours."
        )
    if args.days or not args.width:
        with lake.lock():
            new = draw(lake, days, args.days, args.seed)
        print(f"Drew {counted(len(new), 'new day')} of the {len(days):,} valid ones.")
        if len(new):
            print(as_table(new), end="")
        days = social_sample(Cohort(lake), settings)
    sentences = list(advice(days)) if days["is_drawn"].any() else []
    if args.width:
        sentences.append(_needed(days, args.width))
    print(textwrap.fill(" ".join(sentences), 100))
    return 0


def _needed(days: pd.DataFrame, width: float) -> str:
    widths, n_used = expected_widths(days), int(days["is_used"].sum())
    if widths.empty:
        return f"An interval needs valid days from {FEWEST_PARTICIPANTS} participants."
    goal = f"An interval {width:g} minutes wide for the cohort's social minutes a day"
    if (enough := widths.index[widths <= width]).empty:
        sentence = (
            f"{goal} needs more participants: with every day coded it would be about "
            f"{widths.iloc[-1]:.0f} wide, since people differ."
        )
    elif enough[0] <= n_used:
        sentence = f"{goal} needs no more days."
    else:
        sentence = (
            f"{goal} needs about {counted(enough[0] - n_used, 'more coded day')}: "
            f"`egolake sample --days {enough[0]}`."
        )
    if n_used < FEWEST_PARTICIPANTS:
        sentence += (
            " That is a guess, which takes the models' error to vary half as much as their "
            "minutes do; ask again when ten days are coded."
        )
    return sentence
