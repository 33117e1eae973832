"""What needs no Spark: the dictionary, the output formats, and other programs' readers."""

import csv
import io
import json
import os
import re
import subprocess
import sys
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from results.worked import ONEIL

from egolake.lake.contracts import contracts
from egolake.results.dictionary import manual_page
from egolake.results.export.csv_file import as_csv
from egolake.results.export.spss import spss_names
from egolake.results.export.text import as_json, as_table
from egolake.results.study_columns import study_columns
from egolake.results.views import views

DOCS = Path(__file__).parents[2] / "docs"


def without_java(code, *arguments):
    environment = os.environ | {"PATH": "", "JAVA_HOME": os.devnull}
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.check_output(command, env=environment, text=True)


def test_the_data_dictionary_is_current():
    assert (DOCS / "tables.md").read_text("utf-8") == manual_page(), (
        "run: python -m egolake.results.dictionary > docs/tables.md"
    )


def test_sql_with_no_query_lists_everything_with_its_meaning(worked_lake):
    code = "import sys, egolake.cli; sys.exit(egolake.cli.main())"
    listed = json.loads(
        without_java(code, "sql", "--lake", str(worked_lake.root), "--format", "json")
    )
    meanings = {row["name"]: row["meaning"] for row in listed}
    assert set(meanings) == {*contracts(), *views()}
    assert meanings["encounters"] == "One row per person in an interaction."


@pytest.mark.parametrize("library", ["duckdb", "polars"])
def test_the_manuals_example_reads_the_tables(worked_lake, library):
    examples = re.findall(r"```python\n(.*?)```", (DOCS / "results.md").read_text("utf-8"), re.S)
    [example] = [code for code in examples if f"import {library}" in code]
    example = example.replace("LAKE", str(worked_lake.root))
    listed = "minutes.fetchall()" if library == "duckdb" else "minutes.rows()"
    printed = without_java(f"{example}\nimport json; print(json.dumps(dict({listed})))")
    expected = {"paper": 2400, "007": 882, ONEIL: 30, "weekender": 160, "night": 60}
    assert json.loads(printed) == expected


@pytest.mark.parametrize("text", ["=1+1", "+SUM(A1)", "-2+3", "@cmd", " =1", "\t1", "\uff1d1+1"])
def test_formulas_stay_text_in_csv_and_exact_in_json(text):
    rows = pd.DataFrame({text: [text]})
    assert list(csv.reader(io.StringIO(as_csv(rows)))) == [[f"'{text}"], [f"'{text}"]]
    assert json.loads(as_json(rows)) == [{text: text}]


@pytest.mark.parametrize(
    "text", ["x\r=1+1", "x;=1+1", "x\t@A1", 'x;"=1+1', "x\n -1+1", "x;\uff0b1"]
)
@pytest.mark.parametrize("separator", ",;\t")
def test_no_cell_is_a_formula_whichever_separator_the_spreadsheet_expects(text, separator):
    written = as_csv(pd.DataFrame({"id": ["p1"], "text": [text]}))
    cells = [
        c for row in csv.reader(io.StringIO(written, newline=""), delimiter=separator) for c in row
    ]
    assert not [cell for cell in cells if re.match(r'[\s"]*[=+\-@\uff0b]', cell)]
    assert pd.read_csv(io.StringIO(written))["text"][0].replace("'", "") == text


def test_ordinary_values_are_written_as_they_are():
    rows = pd.DataFrame(
        {
            "id": ["007", "-3", 'a,"b"'],
            "count": pd.array([-1, None, 2**60 + 1], "Int64"),
            "share": [1 / 3, np.nan, -0.5],
            "day": [date(2025, 3, 3), None, None],
            "series": [np.array([1, np.nan]), None, np.array([])],
        }
    )
    assert as_csv(rows).splitlines() == [
        "id,count,share,day,series",
        '007,-1,0.3333333333333333,2025-03-03,"[1.0, null]"',
        "-3,,,,",
        '"a,""b""",1152921504606846977,-0.5,,[]',
    ]
    assert json.loads(as_json(rows))[1] == dict.fromkeys(rows.columns) | {"id": "-3"}
    assert as_table(rows).splitlines()[3].split() == ["-3", *["NULL"] * 4]


def test_an_empty_result_keeps_its_headings():
    rows = pd.DataFrame({"a": [], "b": []})
    assert (as_csv(rows), as_json(rows)) == ("a,b\n", "[]\n")
    assert as_table(rows).split()[:2] == ["a", "b"]


def test_only_plain_numbers_make_a_study_column_numeric():
    given = {"age": ["9", "71.5"], "site": ["01", "2"], "wave": ["1.1", "1.10"], "n": ["3", ""]}
    given |= {"bmi": ["NA", "24"], "region": ["NA", "EU"]}
    attributes = pd.DataFrame(given).to_dict("records")
    found = study_columns(pd.DataFrame({"attributes": attributes, "headings": None}), ["N"])
    assert pd.DataFrame({name: each.values for name, each in found.items()}).to_dict("list") == {
        "age": [9, 71.5],
        "site": ["01", "2"],
        "wave": ["1.1", "1.10"],
        "study_n": [3, None],
        "bmi": [None, 24],
        "region": ["NA", "EU"],
    }


def test_any_heading_gets_a_distinct_spss_name():
    headings = ["Site name", "site_name", "2nd visit", "by", "Âge (années)", "年齢", "x" * 99]
    expected = ["Site_name", "site_name_2", "v2nd_visit", "by_2", "Age_annees", "v", "x" * 56]
    assert spss_names(headings) == expected
