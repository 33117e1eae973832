"""Writes the report's pages into a folder."""

import re
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from tqdm import tqdm

import egolake
from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.nightly.settings import ReportSettings
from egolake.results.cohort import Cohort
from egolake.results.outputs import output_folder
from egolake.results.report.cohort_page import cohort_page, compared_columns, concerns
from egolake.results.report.findings import Findings, gather
from egolake.results.report.participant_page import participant_pages

SIGNATURE = '<meta name="generator" content="egolake report">'


def write_report(cohort: Cohort, out: str | Path, settings: ReportSettings) -> Path:
    """Replaces an earlier report there, and touches no other file. Returns the cohort page."""
    folder = output_folder(out, cohort.lake)
    index = folder / "index.html"
    if index.exists() and not _is_ours(index):
        raise EgolakeError(f"{index} is not part of an egolake report; name another folder.")
    compared_columns(cohort.stored("participants"), settings)  # A typo fails before Spark starts.
    findings = gather(cohort)
    cohort.lake.note_output("report", folder)
    write_pages(findings, folder, settings)
    return index


def write_pages(findings: Findings, out: Path, settings: ReportSettings) -> None:
    templates = _templates(findings, settings)
    index = templates.get_template("cohort.html").render(cohort_page(findings, settings))
    participant_ids = findings["participants"]["participant_id"]
    out.mkdir(0o700, parents=True, exist_ok=True)
    (out / "participants").mkdir(exist_ok=True)
    current = {out / page_of(participant_id) for participant_id in participant_ids}
    for page in set((out / "participants").glob("*.html")) - current:
        if _is_ours(page):
            page.unlink()
    template = templates.get_template("participant.html")
    pages = participant_pages(findings, settings)
    for participant_id, page_values in tqdm(pages, "Pages", len(current), False, disable=None):
        (out / page_of(participant_id)).write_text(template.render(page_values), "utf-8")
    (out / "index.html").write_text(index, "utf-8")


def page_of(participant_id: str) -> str:
    """The digest tells apart ids that differ in letter case alone, or in unsafe characters."""
    readable = re.sub(r"[^A-Za-z0-9]+", "-", participant_id)[:40].strip("-")
    return f"participants/{readable or 'participant'}-{digest(participant_id)[:8]}.html"


def _is_ours(page: Path) -> bool:
    with page.open("rb") as file:
        return SIGNATURE.encode() in file.read(512)


def _templates(findings: Findings, settings: ReportSettings) -> Environment:
    templates = Environment(
        loader=PackageLoader("egolake.results.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"number": _number, "counted": _counted, "period": _period}
    templates.tests["known"] = pd.notna
    templates.globals |= {
        "findings": findings,
        "settings": settings,
        "concerns": concerns(findings, settings),
        "compared": compared_columns(findings["participants"], settings),
        "page_of": page_of,
        "signature": SIGNATURE,
        "version": egolake.__version__,
    }
    return templates


def _number(value: Any, digits: int = 0) -> str:
    return (
        "\N{EN DASH}" if pd.isna(value) else f"{value:z,.{digits}f}".replace("-", "\N{MINUS SIGN}")
    )


def _counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def _period(days: Iterable[date]) -> str:
    ends = sorted({min(days), max(days)})
    return " to ".join(f"{day.day} {day:%B %Y}" for day in ends)
