"""Fills the templates: a page, and a file for each of its charts."""

import hashlib
import re
from base64 import b64encode
from collections.abc import Mapping
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined, Template

import egolake
from egolake.core.digest import digest
from egolake.core.words import counted
from egolake.nightly.settings import ReportSettings
from egolake.results import wording
from egolake.results.findings import Findings
from egolake.results.report import summary
from egolake.results.report.concerns import concerns

SIGNATURES = {
    ".html": '<meta name="generator" content="egolake report">',
    ".svg": "<!-- egolake report -->",
}
# A tooltip can name a participant, and XML forbids control characters.
_NOT_IN_A_FILE = re.compile(r"<title>.*?</title>|[\x00-\x08\x0b\x0c\x0e-\x1f]", re.S)


def page_of(participant_id: str) -> str:
    return f"participants/{_file_name(participant_id, 'participant')}.html"


def _file_name(text: str, otherwise: str = "other") -> str:
    """The digest tells apart texts that differ in letter case alone, or in unsafe characters."""
    readable = re.sub(r"[^A-Za-z0-9]+", "-", text)[:40].strip("-")
    return f"{readable or otherwise}-{digest(text)[:8]}"


def render(template: Template, values: Mapping[str, Any], name: str, prefix: str) -> dict[str, str]:
    """The text of a page and of its charts' files, by their paths from the page's folder."""
    files = {}

    def save(chart: str, svg: str) -> str:
        path = f"{prefix}{chart}.svg"
        files[path] = f"{SIGNATURES['.svg']}\n{_NOT_IN_A_FILE.sub('', str(svg)).strip()}\n"
        return path

    files[name] = template.render(values, save=save)
    return files


def load_templates(findings: Findings, settings: ReportSettings) -> Environment:
    templates = Environment(
        loader=PackageLoader("egolake.results.report"),
        autoescape=True,
        extensions=["jinja2.ext.do"],
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = ("number", "percent", "span", "estimate", "period", "day_name")
    templates.filters |= {name: getattr(wording, name) for name in filters}
    templates.filters |= {"counted": counted, "file_name": _file_name, "sections": _sections}
    templates.tests["known"] = pd.notna
    script = templates.get_template("table.js").render()
    templates.globals |= {
        "findings": findings,
        "settings": settings,
        "concerns": concerns(findings, settings),
        "compared": findings.compared,
        "trust": list(summary.trust(findings)),
        "is_doubtful": summary.is_doubtful(findings),
        "page_of": page_of,
        "signature": SIGNATURES[".html"],
        "script": script,
        "script_digest": b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "svg_style": _svg_style(templates),
        "version": egolake.__version__,
    }
    return templates


def _sections(html: str) -> list[tuple[str, str]]:
    """The id and the heading, as HTML, of each section, for the table of contents."""
    return re.findall(r'<section id="([\w-]+)"[^>]*>\s*<h2>(.*?)</h2>', html, re.S)


def _svg_style(templates: Environment) -> str:
    """With the light colours written out, as drawing programs know no CSS variables."""
    light = templates.get_template("colours.css").render().partition("@media")[0]
    colours = dict(re.findall(r"(--[\w-]+): (#\w+)", light))
    style = templates.get_template("charts.css").render()
    return re.sub(r"var\((.*?)\)", lambda found: colours[found[1]], style)
