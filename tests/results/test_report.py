import shutil
from dataclasses import replace
from datetime import timedelta

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from results.worked import DAYS, MARKUP, MONDAY, ONEIL

from egolake.cli import main
from egolake.core.errors import EgolakeError
from egolake.nightly.settings import ReportSettings
from egolake.results.cohort import Cohort
from egolake.results.provenance import models_used
from egolake.results.report.findings import gather
from egolake.results.report.site import page_of, write_pages, write_report

SETTINGS = ReportSettings(title=MARKUP)


@pytest.fixture(scope="module")
def findings(cohort):
    return gather(cohort)


@pytest.fixture(scope="module")
def site(findings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    write_pages(findings, folder, SETTINGS)
    return folder


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )


@pytest.fixture
def page(browser):
    with browser.new_page(offline=True) as page:
        yield page


def visit(page, site, participant_id=None):
    page.goto((site / (page_of(participant_id) if participant_id else "index.html")).as_uri())


def text(page, selector):
    return " ".join(page.inner_text(selector).split())


@pytest.mark.spark
def test_pages_stand_alone_keep_text_as_text_and_fit_a_phone(page, site):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 360, "height": 740})
    for participant_id in [None, *DAYS]:
        visit(page, site, participant_id)
        assert page.locator("img, image, script, link").count() == 0
        assert MARKUP in text(page, "header")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert not {"nan", "None", "<NA>", "NaT"} & set(text(page, "body").split())
    assert len(requests) == 1 + len(DAYS)


@pytest.mark.spark
def test_cohort_page_shows_the_flow_the_groups_and_who_needs_a_look(page, site):
    visit(page, site)
    flow = text(page, "#flow")
    assert "Files delivered 195 Photos 130 Left out: 64 duplicate, 1 outside the study" in flow
    assert "Days worn 65 Valid days 58" in flow
    assert "With a valid day 5 Left out: 1 with no photos, 2 with short days only" in flow
    assert "control n = 3 4.1 (0.0 to 14.0) walking n = 2 5.0" in text(page, ".comparison")
    concerns = text(page, ".concerns")
    assert "007 Contact fell from 6.0 to 0.6" in concerns
    assert "absent No photos." in concerns
    assert "38% of the wear time is between midnight and 05:00" in concerns
    page.get_by_role("link", name=ONEIL).last.click()
    assert text(page, "h1") == ONEIL
    assert "No day was valid" in text(page, "#pattern")


@pytest.mark.spark
def test_participant_page_has_table_5_and_a_shape_for_each_category(page, site):
    visit(page, site, "paper")
    assert "Everyone 100 0.83 2.50 0.25 0.75 0.88 24.0" in text(page, "#pattern")
    assert "ana 5 0.03 0.13 0.20 0.80 0.82 24.0" in text(page, "#pattern")
    assert page.locator(".mark.formal:has(rect)").count() == 25
    assert page.locator(".mark.informal:has(circle)").count() == 75
    colours = page.eval_on_selector_all(".mark", "all => all.map(g => getComputedStyle(g).color)")
    assert len(set(colours)) == 34


@pytest.mark.spark
def test_temporal_map_is_in_local_time_and_shades_what_was_not_observed(page, site):
    def middle(locator):
        box = locator.bounding_box()
        return box["x"] + box["width"] / 2

    visit(page, site, "night")
    midnight = middle(page.locator("#map text", has_text="00:00"))
    assert middle(page.locator(".mark")) == pytest.approx(midnight, abs=1)
    observed = page.locator("#map .observed").bounding_box()
    hour = (middle(page.locator("#map text", has_text="02:00")) - midnight) / 2
    assert observed["x"] == pytest.approx(midnight - 5 * hour, abs=3)
    assert observed["width"] == pytest.approx(8 * hour, abs=3)
    visit(page, site, "weekender")
    assert page.locator("#map svg.unobserved").count() == 6
    assert page.locator("#map svg.unobserved:has(.observed)").count() == 5


@pytest.mark.spark
def test_lifestyle_curves_break_at_a_gap(page, findings, tmp_path):
    day = MONDAY + timedelta(3)
    activities = pd.DataFrame(
        {
            "taken_at": pd.Timestamp(day, tz="UTC") + pd.to_timedelta([9, 10, 11, 14, 15], "h"),
            "activity": ["lunch", MARKUP, MARKUP, "walk", "walk"],
            "activity_group": ["eating", "sedentary", "sedentary", "moving", "moving"],
            "stretch": [0, 0, 0, 1, 1],
        }
    ).assign(day=day, utc_offset_minutes=60, hunger=[0, 0.2, 0.5, 0, 0], thirst=0.1, fatigue=0.3)
    summary = pd.DataFrame({"participant_id": ["weekender"], "day": day}).assign(
        lifestyle_score=0.5, lifestyle_coverage=0.25, unmapped_activities="knitting"
    )
    scored = replace(
        findings,
        frames=findings.frames | {"lifestyle_days": summary},
        activities={"weekender": lambda: activities},
    )
    write_pages(scored, tmp_path, SETTINGS)
    visit(page, tmp_path, "weekender")
    lines = [line.get_attribute("points") for line in page.locator("polyline.hunger").all()]
    assert lines == ["0,100 16.67,80 33.33,50", "83.33,100 100,100"]
    assert page.locator(".activity").count() == 3
    assert "score 0.50 25% covered" in text(page, "#lifestyle")
    assert "have no group: knitting" in text(page, "#lifestyle")


@pytest.mark.spark
def test_rewriting_drops_a_withdrawn_participants_page_and_no_other_file(findings, site, tmp_path):
    folder = shutil.copytree(site, tmp_path / "site")
    own = folder / "participants" / "notes.html"
    own.write_text("mine")
    remaining = {
        name: rows[rows["participant_id"] != "weekender"] if "participant_id" in rows else rows
        for name, rows in findings.frames.items()
    }
    write_pages(replace(findings, frames=remaining), folder, SETTINGS)
    assert own.read_text() == "mine"
    assert len(list(folder.rglob("*.html"))) == len(DAYS) + 1
    assert not [file for file in folder.rglob("*.html") if b"weekender" in file.read_bytes()]


@pytest.mark.spark
def test_a_study_with_no_rows_and_a_half_updated_lake_say_so(findings, tmp_path):
    empty = {name: rows.iloc[:0] for name, rows in findings.frames.items()}
    write_pages(replace(findings, frames=empty, is_half_updated=True), tmp_path, SETTINGS)
    index = (tmp_path / "index.html").read_text("utf-8")
    assert "No days observed yet" in index
    assert "The lake was half-updated" in index


@pytest.mark.spark
def test_the_demos_report_names_its_starter_models_and_how_to_get_more(spark, demo_lake, tmp_path):
    out = tmp_path / "report"
    assert main(["report", "--lake", str(demo_lake.root), "--out", str(out)]) == 0
    pages = [file.read_text("utf-8") for file in out.rglob("*.html")]
    assert len(pages) == 7
    for html in pages:
        assert "starter models, not yet checked on this study" in html
        assert "Version 1: starter model" in html
        assert "egolake train activity" in html
        assert "egolake train cohesion" in html
        assert ".jpg" not in html
    assert [output["folder"] for output in demo_lake.outputs()] == [str(out)]


def test_models_are_those_of_the_rows_not_the_champions(demo_lake):
    rows = demo_lake.read("interactions", "p01")
    demo_lake.replace("interactions", ["p01"], rows.assign(category_version=7))
    used = models_used(Cohort(demo_lake), "egolake")
    assert [(model.task, model.version, model.is_starter) for model in used] == [
        ("detection", 1, True),
        ("category", 1, True),
        ("category", 7, None),
    ]


def test_any_id_gets_a_safe_file_name_of_its_own():
    ids = ["p01", "P01", "../p01", "p 01", "p?01", "CON", "年", "x" * 300, "index", ".."]
    names = [page_of(each).removeprefix("participants/").casefold() for each in ids]
    assert len(set(names)) == len(ids)
    for name in names:
        assert len(name) < 60
        assert name.removesuffix(".html").replace("-", "").isalnum()
        assert name.isascii()


def test_someone_elses_page_is_not_overwritten(worked_lake, tmp_path):
    (tmp_path / "index.html").write_text("the lab's home page")
    with pytest.raises(EgolakeError, match="not part of an egolake report"):
        write_report(Cohort(worked_lake), tmp_path, SETTINGS)
    assert (tmp_path / "index.html").read_text() == "the lab's home page"


def test_an_unknown_column_to_compare_by_is_named(worked_lake, tmp_path):
    with pytest.raises(EgolakeError, match=r"names amr, but participants\.csv has arm"):
        write_report(Cohort(worked_lake), tmp_path, ReportSettings(compare_by=("ARM", "amr")))
