"""The queries and example files in docs/cookbook.md."""

import re
from pathlib import Path

COOKBOOK = (Path(__file__).parents[2] / "docs" / "cookbook.md").read_text("utf-8")
QUERIES = dict(re.findall(r"^### ([^\n]+)\n(?:(?!^#).)*?```sql\n(.*?)```", COOKBOOK, re.S | re.M))
FILES = dict(re.findall(r"`--with (\w+)=\w+\.csv`[^`]*```csv\n(.*?)```", COOKBOOK, re.S))


def with_its_files(cohort, query, folder):
    for name, text in FILES.items():
        if f"FROM {name} " in query:
            (folder / f"{name}.csv").write_text(text)
            cohort = cohort.with_csv(name, folder / f"{name}.csv")
    return cohort
