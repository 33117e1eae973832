"""Writes the report's pages into a folder."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

from tqdm import tqdm

from egolake.core.errors import EgolakeError
from egolake.nightly.freshness import HALF_UPDATED, check_freshness
from egolake.nightly.settings import ReportSettings
from egolake.results.cohort import Cohort
from egolake.results.findings import Findings, gather
from egolake.results.outputs import output_folder
from egolake.results.report.cohort_page import cohort_page
from egolake.results.report.participant_page import participant_pages
from egolake.results.report.rendering import SIGNATURES, load_templates, page_of, render

log = logging.getLogger(__name__)


def write_report(cohort: Cohort, out: str | Path, settings: ReportSettings) -> Path:
    """Replaces an earlier report there, and touches no other file. Returns the cohort page."""
    folder = output_folder(out, cohort.lake)
    index = folder / "index.html"
    if index.exists() and not _is_ours(index):
        raise EgolakeError(f"{index} is not part of an egolake report; name another folder.")
    freshness = check_freshness(cohort.lake)
    freshness.require("write the report", allow_behind=True)
    for sentence in freshness.behind + freshness.unchecked:
        log.warning(sentence)
    cohort = cohort.pinned().without_identifiers(settings.compare_by or ())
    behind = [*freshness.behind, *([HALF_UPDATED] if cohort.lake.is_half_updated() else [])]
    findings = gather(cohort, settings.compare_by)
    cohort.lake.record_output("report", folder)
    write_pages(findings, folder, settings, behind)
    return index


def write_pages(
    findings: Findings, out: Path, settings: ReportSettings, behind: Sequence[str] = ()
) -> None:
    """`behind` has sentences on what the results do not yet reflect."""
    templates = load_templates(findings, settings)
    templates.globals["is_half_updated"] = HALF_UPDATED in behind
    templates.globals["not_applied"] = [each for each in behind if each != HALF_UPDATED]
    values = cohort_page(findings, settings)
    index = render(templates.get_template("cohort.html"), values, "index.html", "charts/")
    out.mkdir(0o700, parents=True, exist_ok=True)
    folders = [out / "participants", out / "charts"]
    for folder in folders:
        folder.mkdir(exist_ok=True)
    template, written = templates.get_template("participant.html"), set()
    pages = participant_pages(findings, settings)
    for participant_id, values in tqdm(
        pages, "Pages", len(findings["participants"]), False, disable=None
    ):
        page = Path(page_of(participant_id))
        written |= _write(out / page.parent, render(template, values, page.name, f"{page.stem}-"))
    written |= _write(out, index)
    for file in {file for folder in folders for file in folder.iterdir()} - written:
        if file.is_file() and _is_ours(file):
            file.unlink()


def _write(folder: Path, files: Mapping[str, str]) -> set[Path]:
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return {folder / name for name in files}


def _is_ours(path: Path) -> bool:
    signature = SIGNATURES.get(path.suffix)
    with path.open("rb") as file:
        return signature is not None and signature.encode() in file.read(512)
