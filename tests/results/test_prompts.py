import io

import pandas as pd
import pytest
from results.worked import rows

from egolake.cli import main
from egolake.core.errors import EgolakeError

CONTEXTS = ["social_minutes", "accompanied_minutes", "among_others_minutes", "alone_minutes"]


@pytest.fixture
def file(tmp_path):
    def write(*lines):
        (tmp_path / "prompts.csv").write_text("\n".join(lines))
        return tmp_path / "prompts.csv"

    return write


def test_each_prompt_gets_exactly_the_minutes_before_it(cohort, file):
    prompts = file(
        "Subject,Asked at,mood",
        "7,2025-03-03 12:41:30,4",
        "weekender,2025-03-06 16:10,2",
        "weekender,2025-03-07 09:35,5",
        "7,2025-03-03 08:05,1",
        "night,2025-03-04 00:10,3",
        "7,2025-03-03 22:00,3",
        "7,,3",
        "absent,2025-03-03 12:00,3",
    )
    found = cohort.before_prompts(prompts, minutes=30)
    assert list(found["mood"]) == [4, 2, 5, 1, 3, 3, 3, 3]
    shown = ["observed_minutes", *CONTEXTS, "n_people", "person_ids", "activity", "place"]
    assert rows(found[shown]) == [
        (30, 11.5, 0, 0, 18.5, 3, "a b c", None, None),
        (30, 0, 20, 10, 0, 0, None, "screen", "home"),
        (30, 25, 0, 0, 5, 1, "a", "eating", "cafe_or_restaurant"),
        (5, 0, 0, 0, 5, 0, None, None, None),
        (30, 30, 0, 0, 0, 1, "a", None, None),
        *[(0, *[None] * 8)] * 3,
    ]


def test_the_command_takes_times_with_an_offset_and_a_named_column(capsys, worked_lake, file):
    prompts = file(
        "participant_id,Sent,Answered At",
        "007,2025-03-03 09:00,2025-03-03 12:40:00.000+0100 [Europe/Madrid]",
    )
    command = ["prompts", str(prompts), "--lake", str(worked_lake.root), "--engine", "local"]
    assert main(command) == 1
    assert "with --time: sent, answered_at" in capsys.readouterr().err
    assert main([*command, "--time", "Answered At", "--minutes", "60", "--format", "csv"]) == 0
    found = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert rows(found[["observed_minutes", "social_minutes"]]) == [(60, 10)]


@pytest.mark.parametrize(
    ("lines", "minutes", "cause"),
    [
        (["who,at", "007,2025-03-03 09:00"], 30, "needs a column participant_id"),
        (["participant_id,day", "007,2025-03-03"], 30, "no column of times"),
        (["participant_id,at", "007,2025-03-03 09:00"], 0, "over 0"),
    ],
)
def test_what_cannot_be_answered_is_refused(cohort, file, lines, minutes, cause):
    with pytest.raises(EgolakeError, match=cause):
        cohort.before_prompts(file(*lines), minutes)
