"""Stage a small cohort, run the nightly job on it, and print the result beside the truth."""

import shlex
import sys
from argparse import ArgumentParser, Namespace

import pandas as pd

from egolake.demo.cohort import stage_cohort
from egolake.demo.comparison import compare_counts, compare_interactions
from egolake.demo.folders import demo_lake, demo_photos, open_demo_lake
from egolake.nightly.run import run_nightly
from egolake.nightly.settings import Settings, load_settings
from egolake.results.cohort import Cohort
from egolake.results.export.text import as_table

PATTERN = ["participant_id", "f_formal", "f_informal", "diversity", "mean_minutes"]


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "The photos, and by default the lake, go to demo/ in egolake's cache folder."


def run(args: Namespace, settings: Settings) -> int:
    photos = demo_photos()
    lake = open_demo_lake(args.lake or demo_lake(), photos)
    print(f"Staging photos in {photos}", file=sys.stderr)
    truth = stage_cohort(photos)
    labels = truth.write_labels(photos.parent / "labels.csv")
    summary = run_nightly(photos, lake, settings if args.config else load_settings(truth.config))
    patterns = Cohort(lake).table("social_patterns")[PATTERN]
    where = f"--lake {shlex.quote(str(lake.root))}"
    paragraphs = [
        summary.describe(),
        _checked(compare_interactions(truth, lake)),
        _checked(compare_counts(truth, lake)),
        "Social patterns (f is interactions a day):\n" + as_table(patterns).rstrip(),
        "The photos are staged: they show that the parts work together, not how accurate they are.",
        f"Photos: {photos}\nLake:   {lake.root}",
        "Try next:\n"
        f'  egolake sql "SELECT * FROM interactions" {where}\n'
        f"  egolake report --out demo-report {where}\n"
        f"  egolake review {where}\n"
        f"  egolake labels {shlex.quote(str(labels))} {where}\n"
        f"  egolake train category {where}",
    ]
    print(*paragraphs, sep="\n\n")
    return 0


def _checked(rows: pd.DataFrame) -> str:
    agrees = rows["staged"] == rows["found"]
    return as_table(rows.assign(agrees=agrees.map({True: "yes", False: "NO"}))).rstrip()
