import re
import shutil
import subprocess
from dataclasses import replace
from datetime import timedelta
from xml.etree import ElementTree

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from results import worked
from results.worked import MARKUP, MONDAY, ONEIL, Day, Talk
from support.entries import enter_label
from support.lakes import ODD_ID, read_only
from support.nightly import quick_settings, run_in_process

from egolake.cli import main
from egolake.core.errors import EgolakeError
from egolake.nightly.freshness import HALF_UPDATED
from egolake.nightly.settings import ReportSettings, Settings
from egolake.results.cohort import Cohort
from egolake.results.findings import gather
from egolake.results.provenance import ModelUsed, models_used
from egolake.results.report.rendering import page_of
from egolake.results.report.site import write_pages, write_report
from egolake.results.report.summary import is_doubtful
from egolake.results.validation.agreement import Check
from egolake.results.validation.evidence import Basis
from egolake.results.validation.means import DIFFERENCES, MEANS
from egolake.results.validation.progress import Progress
from egolake.results.validation.sampling import SampleCounts
from egolake.training.agreement import Figure

SETTINGS = ReportSettings(title=MARKUP)
LONG_ID = "site_north_" * 8 + "end"
CROWD = [f"friend{number:02d}" for number in range(36)]
# None of these has a valid day, so the cohort's figures are those of `worked`.
DAYS = worked.DAYS | {
    LONG_ID: [
        Day(day, [Talk(8 + hour, 10, CROWD[(6 * day + hour) % 36]) for hour in range(6)], hours=7)
        for day in range(12)
    ],
    "p10": [Day(0, hours=1, third_file="held")],
    "p9": [Day(0, [Talk(8.5, 10, "")], hours=2)],
}


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    return gather(Cohort(worked.build(tmp_path_factory.mktemp("report") / "lake", DAYS)))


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


def with_frames(findings, **frames):
    return replace(findings, frames=findings.frames | frames)


def printed(page, tmp_path):
    """The text of each page of its PDF."""
    page.pdf(path=tmp_path / "page.pdf", format="A4")
    words = subprocess.check_output(["pdftotext", "-layout", tmp_path / "page.pdf", "-"], text=True)
    return [re.sub(r" +", " ", sheet) for sheet in words.split("\f")]


def test_pages_stand_alone_keep_text_as_text_and_fit_a_phone(page, site):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 360, "height": 740})
    for participant_id in [None, *DAYS]:
        visit(page, site, participant_id)
        assert page.locator("img, image, script[src], link").count() == 0
        assert MARKUP in text(page, "header")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert not {"nan", "None", "<NA>", "NaT"} & set(text(page, "body").split())
    assert len(requests) == 1 + len(DAYS)


def test_cohort_page_shows_the_flow_the_groups_and_who_needs_a_look(page, site):
    visit(page, site)
    flow = text(page, "#flow")
    assert "Files delivered 237 Photos 158 Left out: 77 duplicate, 1 held for the" in flow
    assert "Days worn 79 Valid days 58" in flow
    assert "day 5 Left out: 1 with photos held, 1 with no photos, 4 with short days only" in flow
    groups = text(page, ".comparison")
    assert "control n = 3 4.1 (0.0 to 14.0) walking n = 2, 2 missing 5.0 (0.0 to 36.8)" in groups
    assert "not given n = 0, 4 missing" in groups
    assert "walking minus control +0.9 (" in groups
    assert "Lifestyle score SVG Group means with 95% CIs. n counts those with a scored" in groups
    concerns = text(page, ".concerns")
    assert "007 Social minutes an hour fell from 6.0 to 0.6" in concerns
    assert "absent No photos." in concerns
    assert "38% of the wear time is between midnight and 05:00" in concerns
    assert "p10 Photos are held for the wearer's review. reset" in concerns
    assert (
        page.evaluate("getComputedStyle(document.querySelector('.concerns')).maxHeight") == "none"
    )
    tips = page.locator("#distributions .bar.few title").all_text_contents()
    assert "23:00: 30.0 minutes an hour, n = 1" in tips
    assert not [tip for tip in tips if tip.startswith("12:00")]
    assert "screen 570 eating 30" in text(page, "#time")
    assert "indoors 570 outdoors 30" in text(page, "#time")
    tips = page.locator("#time .row", has_text="screen").locator("title").all_text_contents()
    assert tips == ["accompanied: 60 min", "among others: 30 min", "alone: 480 min"]
    # Over valid days, one of the two has 25, 30, 15 and 530 minutes, and the other 60, 0, 0, 420.
    assert "arm: walking 2 42 (8%) 15 (3%) 8 (1%) 475 (88%)" in text(page, "#contexts")
    page.get_by_role("link", name=ONEIL).last.click()
    assert text(page, "h1") == ONEIL
    assert "No day was valid" in text(page, "#pattern")


def test_participant_page_has_the_papers_social_pattern_and_a_shape_for_each_category(page, site):
    visit(page, site, "paper")
    assert "Everyone 100 0.83 2.50 0.25 0.75 0.88 24.0" in text(page, "#pattern")
    assert "ana 5 0.03 0.13 0.20 0.80 0.82 24.0" in text(page, "#pattern")
    assert page.locator(".mark.formal:has(rect)").count() == 25
    assert page.locator(".mark.informal:has(circle)").count() == 75
    colours = page.eval_on_selector_all("g.mark", "all => all.map(g => getComputedStyle(g).color)")
    assert len(set(colours)) == 8 + 1


def test_temporal_map_is_in_local_time_and_shades_what_was_not_observed(page, site):
    def middle(locator):
        box = locator.bounding_box()
        return box["x"] + box["width"] / 2

    visit(page, site, "night")
    midnight = middle(page.locator("#map text", has_text="00:00"))
    assert middle(page.locator("g.mark")) == pytest.approx(midnight, abs=1)
    observed = page.locator("#map .row .observed").bounding_box()
    hour = (middle(page.locator("#map text", has_text="02:00")) - midnight) / 2
    assert observed["x"] == pytest.approx(midnight - 5 * hour, abs=3)
    assert observed["width"] == pytest.approx(8 * hour, abs=3)
    visit(page, site, "weekender")
    assert page.locator("#map .row .unobserved").count() == 6
    assert page.locator("#map .row:has(.observed)").count() == 5


def test_the_diary_lists_each_episode_in_local_time_also_in_print(page, site, tmp_path):
    visit(page, site, "weekender")
    sheets = "".join(printed(page, tmp_path))
    assert "Fri 7 Mar 2025 Minutes Activity Place Company Interaction with" in sheets
    assert re.search("09:00.09:30 30 eating cafe or restaurant interacting a\n", sheets)
    assert re.search("13:00.13:30 30 eating cafe or restaurant alone\n", sheets)
    visit(page, site, "alone")
    assert page.locator("#diary").count() == 0


def test_lifestyle_curves_break_at_a_gap_and_run_forwards_on_a_flight_west(
    page, findings, tmp_path, monkeypatch
):
    day, offsets = MONDAY + timedelta(3), [60, 60, -300, -300, -300]
    activities = pd.DataFrame(
        {
            "taken_at": pd.Timestamp(day, tz="UTC") + pd.to_timedelta([9, 10, 11, 14, 15], "h"),
            "activity": ["lunch", MARKUP, MARKUP, "walk", "walk"],
            "activity_group": ["eating", "sedentary", "sedentary", "moving", "moving"],
            "stretch": [0, 0, 0, 1, 1],
        }
    ).assign(
        day=day, utc_offset_minutes=offsets, hunger=[0, 0.2, 0.5, 0, 0], thirst=0.1, fatigue=0.3
    )
    summary = pd.DataFrame({"participant_id": ["weekender"], "day": day}).assign(
        lifestyle_score=0.5,
        lifestyle_score_low=0.4,
        lifestyle_score_high=0.7,
        lifestyle_coverage=0.25,
        unmapped_activities="knitting",
    )
    flight = {"2025-03-06T10:30:00+00:00": "America/New_York"}
    people = findings["participants"].assign(timezone_changes=[flight] * len(DAYS))
    scored = with_frames(findings, lifestyle_days=summary, participants=people)
    readers = {"activities": {"weekender": lambda: activities}, "photos": {}}
    monkeypatch.setattr(scored.cohort, "stored_by_participant", lambda name, *_: readers[name])
    write_pages(scored, tmp_path, SETTINGS)
    visit(page, tmp_path, "weekender")
    lines = [line.get_attribute("points") for line in page.locator(".row polyline.hunger").all()]
    assert lines == ["0,100 16.67,80 33.33,50", "83.33,100 100,100"]
    assert page.locator(".activity").count() == 3
    assert "score 0.50 (0.40 to 0.70) coverage 25%" in text(page, "#lifestyle")
    assert "Europe/Madrid, then America/New_York from 6 March 2025" in text(page, "header")
    assert "have no group: knitting" in text(page, "#lifestyle")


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
    assert list(site.rglob("weekender*.svg"))
    assert not list(folder.rglob("weekender*"))
    assert not [file for file in folder.rglob("*.*") if b"weekender" in file.read_bytes()]


@pytest.mark.usefixtures("site")  # Writing it reads every frame.
def test_a_study_with_no_rows_and_a_half_updated_lake_say_so(findings, tmp_path):
    empty = {name: rows.iloc[:0] for name, rows in findings.frames.items()}
    unready = replace(findings, frames=empty, awaits_first_run=True)
    write_pages(unready, tmp_path, SETTINGS, [HALF_UPDATED])
    index = (tmp_path / "index.html").read_text("utf-8")
    assert "No days observed yet" in index
    assert "The lake was half-updated" in index
    assert "An earlier release of egolake made these results" in index


def test_each_interaction_is_listed_and_drawn_even_without_a_face(page, findings, tmp_path):
    talks = findings["interactions"].assign(activity="eating")
    talks["source"] = (talks["participant_id"] == "night").map({True: "coder", False: "model"})
    talks["n_people"] = talks["n_people"].clip(lower=1)
    write_pages(with_frames(findings, interactions=talks), tmp_path, SETTINGS)
    visit(page, tmp_path, "night")
    assert "Mon 3 Mar 23:30\N{EN DASH}00:30 a 60 informal eating coder" in text(
        page, "#interactions"
    )
    visit(page, tmp_path, "p9")
    assert "1 or more not identified 10 informal eating model" in text(page, "#interactions")
    assert page.locator("g.mark.anyone").count() == 1


def test_an_interaction_after_midnight_has_its_calendar_date(page, findings, tmp_path):
    late = {"started_at": timedelta(minutes=174), "ended_at": timedelta(minutes=174)}
    frames = {
        name: findings[name].assign(**{end: findings[name][end] + late[end] for end in late})
        for name in ("interactions", "encounters")
    }
    people = findings["participants"].query("participant_id == 'night'")
    write_pages(with_frames(findings, **frames, participants=people), tmp_path, SETTINGS)
    visit(page, tmp_path, "night")
    assert "Tue 4 Mar 02:24" in text(page, "#interactions")
    assert "Tue 4 Mar 02:24" in page.locator("g.mark title").text_content()
    assert "Mon 3 Mar 2025" in text(page, "#days")


def test_the_contents_lead_to_every_section_and_terms_are_defined_where_used(page, site):
    for participant_id in (None, "weekender"):
        visit(page, site, participant_id)
        links = page.eval_on_selector_all("nav a", "all => all.map(a => a.hash.slice(1))")
        assert links == page.eval_on_selector_all("nav ~ section", "all => all.map(s => s.id)")
        for section in page.locator("nav ~ section").all_inner_texts():
            assert ("informal" in section.lower()) == ("informal anywhere else" in section)
            assert ("Diversity" in section) == ("Diversity is" in section)


def test_a_pdf_has_all_36_people_and_keeps_headings_with_what_they_head(page, site, tmp_path):
    visit(page, site, LONG_ID)
    sheets = printed(page, tmp_path)
    assert re.findall(r"(friend\d\d) +2 0\.00", "".join(sheets)) == CROWD
    listed = r"\d\d:00\N{EN DASH}\d\d:10 (friend\d\d)"
    assert re.findall(listed, "".join(sheets)) == CROWD * 2
    with_rows = [sheet for sheet in sheets if re.search(listed, sheet)]
    assert len(with_rows) > 1
    assert all("When With Minutes Category Activity Source" in sheet for sheet in with_rows)
    visit(page, site)
    _, *sheets = printed(page, tmp_path)
    # The last column, in the row of the long id.
    assert re.search(r"0 of 12 84\.0 \S 0\.00 6\.00 0\.50 10\.0", "".join(sheets))
    for heading, chart in [
        ("Wear time and data quality", "Usable hours per day"),
        ("Time with others and alone", "With nobody near"),
        ("Groups by arm", "walking minus control"),
        ("What the time was spent on", "outdoors"),
    ]:
        assert [chart in sheet for sheet in sheets if heading in sheet] == [True]


def test_every_chart_is_a_file_that_opens_on_its_own(page, site):
    for participant_id in (None, "weekender"):
        visit(page, site, participant_id)
        links = page.eval_on_selector_all("figure a[download]", "all => all.map(a => a.href)")
        assert len(set(links)) == page.locator("figure").count() > 3
    for file in site.rglob("*.svg"):
        assert ElementTree.parse(file).getroot().tag == "{http://www.w3.org/2000/svg}svg"
        assert "var(" not in file.read_text("utf-8")
    assert "weekender" not in (site / "charts" / "lifestyle.svg").read_text("utf-8")
    [forest] = site.glob("charts/Site-name-*-minutes_per_hour.svg")
    page.goto(forest.as_uri())
    assert MARKUP in page.locator("text").all_text_contents()
    fills = page.eval_on_selector_all(".mean", "all => all.map(dot => getComputedStyle(dot).fill)")
    assert set(fills) == {"rgb(20, 97, 140)"}


def test_the_table_of_participants_is_searched_and_sorted_under_headings_that_stay(page, site):
    def shown():
        links = page.locator("#participants tbody tr:visible a").all_inner_texts()
        return [link for link in links if link != LONG_ID]

    page.set_viewport_size({"width": 1200, "height": 200})
    visit(page, site)
    assert shown()[5:8] == ["p9", "p10", "paper"]
    heading = page.locator("#participants th", has_text="Usable hours")
    heading.click()
    heading.click()
    assert shown()[:3] == ["paper", "007", "weekender"]
    page.locator("#participants tbody tr").last.evaluate("row => row.scrollIntoView(false)")
    assert heading.bounding_box()["y"] == pytest.approx(0, abs=1)
    page.get_by_role("searchbox").fill("Walking")
    assert shown() == ["weekender", "night", ONEIL, "absent"]


def test_a_dark_screen_gets_dark_colours_and_paper_never_does(page, site):
    visit(page, site)
    card = "getComputedStyle(document.querySelector('nav + section')).backgroundColor"
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(card) == "rgb(28, 35, 43)"
    page.emulate_media(media="print", color_scheme="dark")
    assert page.evaluate(card) == "rgb(255, 255, 255)"


def test_the_check_the_corrected_means_and_the_gates_refusal_are_stated(page, findings, tmp_path):
    means = [
        (None, None, "minutes_per_hour", 5, 5, 9, 0, 4.5, 6.4, 5.1, 7.7, None),
        ("arm", "control", "minutes_per_hour", 3, 3, 5, 0, 4.1, 5.2, 3, 7.4, None),
        ("arm", "walking", "minutes_per_hour", 2, 2, 4, 0, 5, 8.2, 6, 10.4, None),
    ]
    difference = ("arm", "minutes_per_hour", "walking", "control", 2, 3, 0.9, 3, 0.5, 5.5, None)
    figures = dict.fromkeys(["accuracy", "kappa"], Figure(0.81, 0.7, 0.9))
    social = dict.fromkeys(["precision", "recall", "bias_minutes"], Figure(0.5, 0.4, 0.6))
    social |= dict.fromkeys(["model_minutes", "coder_minutes"], Figure(40))
    social["kappa"] = Figure(0.38, 0.3, 0.46)
    validation = replace(
        findings.validation,
        checks=[
            Check("interacting", 5, 9, 3, social, Basis.MOMENTS, 380),
            Check("category", 5, 9, 80, figures),
        ],
        progress=Progress(SampleCounts(), {"interacting": SampleCounts(400, 380, 380)}, None),
        means=pd.DataFrame(means, columns=MEANS),
        differences=pd.DataFrame([difference], columns=DIFFERENCES),
    )
    refusal = "Detection version 2 is in use, although the gate refused it."
    models = [
        ModelUsed("detection", 2, False, "trained", caution=refusal),
        ModelUsed("category", 1, True, "starter model"),
        ModelUsed("activity", 1, True, "starter model"),
    ]
    write_pages(replace(findings, validation=validation, models=models), tmp_path, SETTINGS)
    visit(page, tmp_path)
    assert refusal in text(page, ".notice")
    assert "not yet checked" not in text(page, "main")
    for words in (
        "spent 6.4 minutes of each usable hour in social interaction (95% CI 5.1 to 7.7;",
        "By arm, walking minus control is +3.0 (+0.5 to +5.5) minutes an hour (corrected)",
        "is weak: kappa is 0.38 (0.30 to 0.46)",
        "Quote the corrected mean, 6.4 (5.1 to 7.7)",
        "The other 20 will take about 3 minutes",
        "There is no check of social context, activity, setting or place",
    ):
        assert words in text(page, "#summary")
    assert "6.4 social minutes an hour corrected; 95% CI 5.1 to 7.7" in text(page, ".stats")
    assert "accuracy was 0.81 (0.70 to 0.90)" in text(page, "#validation")
    assert "usable hour 6.4 (5.1 to 7.7) 4.5 5 9 days" in text(page, "#validation")
    assert "walking minus control +3.0 (+0.5 to +5.5)" in text(page, ".comparison")


@pytest.mark.parametrize(("kappa", "is_weak"), [(0.594, True), (0.597, False)])
def test_a_kappa_is_judged_as_it_is_printed(findings, kappa, is_weak):
    check = Check("interacting", 5, 9, 3, {"kappa": Figure(kappa)}, Basis.MOMENTS, 380)
    validation = replace(findings.validation, checks=[check])
    assert is_doubtful(replace(findings, validation=validation)) == is_weak


def test_typed_headings_and_a_blank_cell_go_through_a_run_to_a_read_only_lakes_report(
    page, study, tmp_path
):
    photos, lake = study
    headings = ["HbA1c >7%", "Age <65", "Age ≥65", "शिक्षा"]
    (photos / "participants.csv").write_text(
        f"participant_id,{','.join(headings)}\n007,yes,no,yes,स्नातक\n{ODD_ID},,yes,no,स्नातक\n",
        "utf-8",
    )
    settings = quick_settings(summary={"valid_day_hours": 0.05}, report={"compare_by": headings})
    run_in_process(photos, lake.root, settings)
    out = tmp_path / "report"
    with read_only(lake):
        assert main(["report", "--lake", str(lake.root), "--out", str(out)]) == 0
    visit(page, out)
    assert page.locator(".comparison h2").all_inner_texts() == [f"Groups by {x}" for x in headings]
    assert re.search(r"yes n = 1 .{9,30} not given n = 1 ", text(page, ".comparison"))
    visit(page, out, "007")
    assert "HbA1c >7%: yes" in text(page, "header")
    for file in out.rglob("*.html"):
        html = file.read_text("utf-8")
        assert "starter models, not yet checked on this study" in html
        assert "Version 1: starter model" in html
        assert "come from the models alone" in html
        assert "egolake train cohesion" in html
        assert ".jpg" not in html


def test_nothing_withheld_or_under_old_arms_is_reported_and_new_labels_are_not_claimed(
    study, tmp_path, capsys
):
    photos, lake = study
    out, where = tmp_path / "report", ["--lake", str(lake.root)]
    enter_label(lake, "007", lake.read("photos", "007"))
    assert main(["report", "--out", str(out), *where]) == 0
    index = (out / "index.html").read_text("utf-8")
    assert "The labels of 007 have changed since the last run" in index
    assert "come from the models alone" in index
    shutil.rmtree(out)
    for cells, cause in (
        ("on_hold\n007,yes", "now excluded, on hold"),
        ("arm\n007,walking", "The study's files or settings have changed for 007"),
    ):
        (photos / "participants.csv").write_text(f"participant_id,{cells}\n{ODD_ID},\n", "utf-8")
        for command in (["report", "--out", str(out)], ["validate"]):
            capsys.readouterr()
            assert main([*command, *where]) == 1
            assert cause in capsys.readouterr().err
    assert not out.exists()


def test_models_are_those_of_the_rows_not_the_champions(demo_lake):
    rows = demo_lake.read("interactions", "p01")
    demo_lake.replace("interactions", ["p01"], rows.assign(category_version=7))
    used = models_used(Cohort(demo_lake), Settings())
    assert [(model.task, model.version, model.is_starter) for model in used] == [
        ("detection", 1, True),
        ("category", 1, True),
        ("category", 7, None),
        ("company", 1, True),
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
