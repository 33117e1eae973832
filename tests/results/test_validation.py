"""`egolake sample` and `egolake validate`, on a cohort whose figures are easy to work out."""

import json
import shutil
from datetime import timedelta
from uuid import uuid4

import pandas as pd
import pytest
from results import worked
from results.worked import MONDAY, Day, Talk
from sklearn.metrics import cohen_kappa_score
from support.nightly import run_in_process

from egolake.cli import main
from egolake.lake.store import Lake
from egolake.nightly import catalogue  # noqa: F401  It names the classes of saved models.
from egolake.nightly.checks.losses import find_losses
from egolake.nightly.freshness import check_freshness
from egolake.nightly.settings import Settings
from egolake.results.cohort import Cohort
from egolake.results.export.methods import methods
from egolake.results.findings import gather
from egolake.results.validation.check import validate
from egolake.results.validation.evidence import CodedStudy
from egolake.results.validation.statement import paragraphs
from egolake.study.labels.sampled import is_moment_label
from egolake.training.registry.models import Registry
from egolake.training.registry.versions import Lineage

IDS = [f"p{number:02d}" for number in range(12)]
# From 08:00 to 16:00 the models find an hour from 09:00, and ten minutes from 14:00.
TALKS = [Talk(9, 60, "a b"), Talk(14, 10, "a", "formal")]
ATTRIBUTES = {
    each: {"arm": "ab"[n % 2], "age": str(60 + n)} if n else {} for n, each in enumerate(IDS)
}


@pytest.fixture(scope="module")
def uncoded(tmp_path_factory):
    days = {each: [Day(number, TALKS, 8, meals=[12]) for number in range(3)] for each in IDS}
    folder = tmp_path_factory.mktemp("uncoded")
    lake = worked.build(folder / "lake", days, ATTRIBUTES)
    lake.record_inputs(str(folder / "photos"), Settings())
    return lake


@pytest.fixture
def lake(uncoded, tmp_path):
    return Lake.open(shutil.copytree(uncoded.root.path, tmp_path / "lake"))


@pytest.fixture
def run(lake, capsys):
    def run(*words, status=0):
        assert main([*words, "--lake", str(lake.root)]) == status
        printed = capsys.readouterr()
        if "json" in words:
            return json.loads(printed.out)
        return " ".join((printed.out + printed.err).split())

    return run


def code(lake, days, spans, coder=None, is_blind=True, **face):
    """Each span is a kind, a value, and the hours from and before which it holds."""
    now, rows = pd.Timestamp.now("UTC").floor("us"), []
    for participant_id, day in days:
        midnight = pd.Timestamp(day, tz="UTC") - timedelta(hours=1)
        rows += [
            {
                "participant_id": participant_id,
                "label_id": uuid4().hex,
                "kind": kind,
                "value": value,
                "started_at": midnight + timedelta(hours=start),
                "ended_at": midnight + timedelta(hours=end, seconds=-1),
            }
            for kind, value, start, end in spans
        ]
    given = {"source": "x", "coder": coder, "entered_at": now, "is_blind": is_blind}
    lake.add("labels", pd.DataFrame(rows).assign(**given, **face))


def talk_until(hour):
    return [("interacting", "no", 8, 16), ("interacting", "yes", 9, hour)]


def mondays(ids):
    return [(each, MONDAY) for each in ids]


def drawn(lake):
    rows = lake.read("sampled_days").sort_values("entered_at")
    return list(zip(rows["participant_id"], rows["day"], strict=True))


def one(rows, **wanted):
    [row] = [row for row in rows if wanted.items() <= row.items()]
    return row


def true_spans(participant_id):
    """The models miss the second hour of arm b's talk, and the ten minutes at 14:00 are false."""
    return talk_until(11 if IDS.index(participant_id) % 2 else 10)


def moments(lake, subject="interacting"):
    rows = lake.read("sampled_moments").dropna(subset="position")
    return rows[rows["subject"] == subject].sort_values("position", ignore_index=True)


def code_moments(lake, rows, spans_of=true_spans, **given):
    """As review does: a label on the one photo, five seconds after the one before."""
    labels = []
    for row in rows.itertuples():
        hour = row.taken_at.hour + 1 + row.taken_at.minute / 60
        said = {kind: value for kind, value, a, b in spans_of(row.participant_id) if a <= hour < b}
        entered_at = row.entered_at + timedelta(seconds=5 * row.position)
        labels += [
            (row.participant_id, uuid4().hex, kind, value, row.taken_at, row.taken_at, entered_at)
            for kind, value in said.items()
        ]
    names = ["participant_id", "label_id", "kind", "value", "started_at", "ended_at", "entered_at"]
    given = {"source": "review", "is_blind": True} | given
    lake.add("labels", pd.DataFrame(labels, columns=names).assign(**given))


def test_with_no_labels_nothing_is_claimed(run):
    found = run("validate", "--format", "json")
    assert [found[name] for name in ("kappa", "precision", "recall", "bias_minutes")] == [None] * 4
    assert "have not been checked against coders" in run("validate")


def test_it_scores_the_models_own_minutes_on_coded_time_alone(lake, run):
    code(lake, mondays(IDS[:2]), talk_until(10.5))
    code(lake, mondays(IDS[:2]), [("interacting", "no", 9, 9.1)], point_x=1, point_y=1)
    # A run would put the coder's answer here, and the check must not be flattered by it.
    lake.replace("moments", IDS, lake.read("moments").assign(interaction_id="corrected"))
    found = run("validate", "--format", "json")
    coder, model = [1] * 90 + [0] * 390, [1] * 60 + [0] * 410 + [1] * 10
    assert found["kappa"] == pytest.approx(cohen_kappa_score(coder, model))
    assert [found[name] for name in ("precision", "recall", "bias_minutes")] == pytest.approx(
        [60 / 70, 60 / 90, -20]
    )
    assert (found["bias_interactions"], found["n_days"], found["coded_hours"]) == (1, 2, 16)
    assert set(found["intervals"].values()) == {None}


def test_results_by_group_keep_blank_cells_and_cut_a_quantity(lake, run):
    code(lake, mondays(IDS[::2]), talk_until(10))
    code(lake, mondays(IDS[1::2]), talk_until(11))
    found = run("validate", "--format", "json")
    low, high = found["intervals"]["bias_minutes"]
    assert -50 < low < found["bias_minutes"] == -20 < high < 10
    groups = {
        (check["study_column"], check["study_group"]): (check["n_participants"], check["recall"])
        for check in found["checks"]
    }
    assert [groups["arm", name] for name in ("a", "b", None)] == [(5, 1), (6, 0.5), (1, 1)]
    assert [groups["age", name][0] for name in ("66 or less", "over 66")] == [6, 5]
    assert "age:" not in run("validate", "--by", "ARM")
    assert "--by names amr, but participants.csv has" in run("validate", "--by", "amr", status=1)


def test_marking_only_the_interactions_claims_no_precision(lake, run):
    code(lake, mondays(IDS[:1]), [("interacting", "yes", 9, 11)])
    found = run("validate", "--format", "json")
    assert (found["recall"], found["precision"], found["kappa"]) == (0.5, None, None)
    assert "No time was coded as not interacting" in run("validate")


def test_counts_categories_activities_and_questions(lake, run):
    spans = [
        *talk_until(10),
        ("split", "yes", 9.5, 9.5 + 1 / 3600),
        ("people", "3", 9, 10),
        ("category", "informal", 9, 9.75),
        ("category", "formal", 9.75, 10),
        ("activity", "screen", 8, 12),
        ("activity", "eating", 12, 12 + 1 / 3),
        ("activity", "Mittag (eating)", 12 + 1 / 3, 13),
        ("setting", "outdoors", 12, 13),
    ]
    code(lake, mondays(IDS[:1]), spans)
    found = run("validate", "--format", "json")
    checks = [check for check in found["checks"] if check["study_column"] is None]
    assert found["coder_interactions"] == 2
    assert one(checks, subject="people")["bias_people"] == -1
    assert "For head count, accuracy was 0.00, or 1.00 within one person" in run("validate")
    assert one(checks, subject="category")["accuracy"] == pytest.approx(46 / 60)
    assert one(checks, subject="activity", answer=None)["accuracy"] == pytest.approx(260 / 300)
    assert one(checks, subject="activity", answer="eating")["precision"] == pytest.approx(2 / 3)
    assert one(checks, subject="activity", answer="mittag")["recall"] == 0
    assert one(checks, subject="activity_group", answer="eating")["recall"] == 0.5
    assert one(checks, subject="setting", answer="outdoors")["bias_minutes"] == -30


def test_results_from_before_there_were_moments_are_not_scored_as_all_missed(small_study, tmp_path):
    lake = Lake.open(shutil.copytree(small_study[1].root.path, tmp_path / "lake"))
    days = lake.read("participant_days", columns=["participant_id", "day"]).to_numpy()
    code(lake, days, [("interacting", "yes", 0, 24)])
    assert "interacting" in validate(Cohort(lake), Settings()).main
    lake.replace("moments", lake.participants(), pd.DataFrame())
    assert validate(Cohort(lake), Settings()).checks == []
    assert main(["sample", "--width", "30", "--lake", str(lake.root)]) == 1


def test_nobody_can_be_erased_between_the_reading_of_days_and_the_draw(lake, run, monkeypatch):
    def read_then_erase(*arguments):
        study = CodedStudy(*arguments)
        monkeypatch.undo()
        assert main(["erase", IDS[0], "--yes", "--lake", str(lake.root)]) == 1
        return study

    monkeypatch.setattr("egolake.cli.sample.CodedStudy", read_then_erase)
    assert "Another egolake command" in run("sample", "--days", "1")
    assert not lake.withdrawn()


def test_a_restored_earlier_sample_is_noticed(lake, run, tmp_path):
    run("sample", "--moments", "20")
    earlier = shutil.copytree(lake.uri("sampled_moments"), tmp_path / "backup")
    run("sample", "--moments", "40")
    assert not find_losses(lake, ["sampled_moments"])
    shutil.rmtree(lake.uri("sampled_moments"))
    earlier.rename(lake.uri("sampled_moments"))
    assert "has lost entries" in find_losses(lake, ["sampled_moments"])["sampled_moments"]


def test_a_break_in_wear_ends_a_coders_interaction_as_it_does_the_models(tmp_path):
    days = {"p": [Day(0, [Talk(9, 60, "a")], 2, start=8)]}
    lake = worked.build(tmp_path / "lake", days)
    later = worked.build(tmp_path / "later", {"p": [Day(0, [Talk(11, 30, "a")], 2, start=11)]})
    for table in ("moments", "wear_periods", "model_interactions"):
        lake.replace(table, ["p"], pd.concat([lake.read(table), later.read(table)]))
    code(lake, mondays("p"), talk_until(11.5))
    figures = validate(Cohort(lake), Settings()).main["interacting"].figures
    assert (figures["coder_interactions"].value, figures["bias_interactions"].value) == (2, 0)


def test_one_answer_throughout_claims_no_kappa_or_precision(lake, run):
    code(lake, mondays(IDS[:1]), [("category", "informal", 8, 16), ("activity", "eating", 12, 13)])
    checks = [c for c in run("validate", "--format", "json")["checks"] if not c["study_column"]]
    category = one(checks, subject="category")
    assert (category["accuracy"], category["kappa"]) == (pytest.approx(6 / 7), None)
    meals = one(checks, subject="activity", answer="eating")
    assert (meals["recall"], meals["precision"]) == (0.5, None)


def test_a_studys_own_question_is_checked_and_corrected_in_arms_with_few_coded_days(lake, run):
    settings = Settings(questions={"Green space": {"yes": ["a park"], "no": ["a room"]}})
    lake.record_inputs(str(lake.photos_root), settings)
    rows = lake.read("answers").query("question == 'setting'")
    said = rows["answer"].map({"outdoors": "yes", "indoors": "no"})
    lake.replace("answers", IDS, rows.assign(question="green space", model_answer=said))
    run("sample", "--days", "1", "--seed", "1")
    code(lake, drawn(lake), [("green space", "no", 8, 16), ("green space", "yes", 12, 13)])
    found = run("validate", "--format", "json")
    check = one(found["checks"], subject="green space", answer="yes", study_column=None)
    assert (check["recall"], check["bias_minutes"]) == (0.5, -30)
    means = [row for row in found["corrected_means"] if row["measure"] == "green space=yes"]
    arms = [row for row in means if row["study_column"] == "arm"]
    assert {(row["n_coded"], row["mean"], row["ci_low"]) for row in arms} == {
        (1, 60, None),
        (0, None, None),
    }
    assert {row["difference"] for row in found["corrected_differences"]} == {None}
    assert "450.0 not coded" in run("validate")


def test_two_coders_are_compared_with_each_other_and_the_model_and_the_later_label_holds(lake, run):
    code(lake, mondays(IDS[:2]), talk_until(11), "Ann", is_blind=None)
    code(lake, mondays(IDS[:1]), talk_until(10), "Bo")
    found = run("validate", "--format", "json")
    pair = one(found["coders"], subject="interacting")
    ann, bo = [1] * 120 + [0] * 360, [1] * 60 + [0] * 420
    model = [*bo[:-10], *[1] * 10]
    assert (pair["coders"], pair["coded_hours"], pair["bias_minutes"]) == (["Ann", "Bo"], 8, -60)
    assert [pair[name] for name in ("kappa", "model_kappa_with_first")] == pytest.approx(
        [cohen_kappa_score(ann, bo), cohen_kappa_score(ann, model)]
    )
    assert (found["coder_minutes"], pair["is_blindness_unknown"]) == (90, True)
    assert "Two coders agreed on time interacting with a kappa of 0.60" in run("validate")


def test_those_a_champion_was_trained_on_are_left_out_of_its_check_and_the_sample(lake, run):
    registry = Registry.of(lake.root, Settings())
    registry.ensure_starters()
    starter = registry.champion("detection")
    fields = starter.model_dump(include=set(Lineage.model_fields))
    lineage = Lineage(**fields | {"is_starter": False, "participants": IDS[:2]})
    with registry.run("own") as tracked:
        registry.set_champion(registry.register(registry.load(starter), lineage, tracked))
    code(lake, mondays(IDS[:3]), [*talk_until(11), ("activity", "screen", 8, 16)])
    found = run("validate", "--format", "json")
    assert (found["n_participants"], found["left_out"]) == (1, {"interacting": IDS[:2]})
    activity = one(found["checks"], subject="activity", answer=None, study_column=None)
    assert activity["n_participants"] == 3
    run("sample", "--days", "99")
    assert {each for each, _ in drawn(lake)} == set(IDS[2:])


def test_a_sample_spreads_over_participants_and_only_grows(lake, run):
    assert "Drew 12 new days of the 36" in run("sample", "--days", "12", "--seed", "1")
    first = drawn(lake)
    assert sorted(each for each, _ in first) == IDS
    assert len({day for _, day in first}) == 3
    assert "Drew 0 new days" in run("sample")
    assert "Drew 3 new days" in run("sample", "--days", "15")
    assert drawn(lake)[:12] == first
    assert "begun with seed 1" in run("sample", "--seed", "2", status=1)
    assert "--days must be above 0" in run("sample", "--days", "0", status=1)


def test_days_that_came_in_after_the_draw_must_be_sampled_too(lake, run):
    days = lake.read("participant_days")
    lake.replace("participant_days", IDS, days[days["participant_id"].isin(IDS[:4])])
    run("sample", "--days", "12", "--seed", "1")
    code(lake, drawn(lake), talk_until(11))
    lake.replace("participant_days", IDS, days)
    assert run("validate", "--format", "json")["sample"]["n_used"] < 4
    assert "so run `egolake sample` again" in run("validate")
    assert "Drew 8 new days" in run("sample")
    code(lake, drawn(lake), talk_until(11))
    assert run("validate", "--format", "json")["sample"]["n_used"] >= 12


def test_a_drawn_day_that_drops_out_is_replaced(lake, run):
    run("sample", "--days", "10", "--seed", "1")
    (excluded, day), (withdrawn, _), *_ = sample = drawn(lake)
    code(lake, sample, talk_until(11))
    days = lake.read("participant_days", excluded)
    lake.replace("participant_days", [excluded], days[days["day"] != day])
    run("erase", withdrawn, "--yes")
    assert "The sample has 8 days, 8 of them coded" in (text := run("validate"))
    assert "so run `egolake sample` again" in text
    assert "Drew 2 new days" in run("sample")
    code(lake, drawn(lake)[-2:], talk_until(11))
    assert run("validate", "--format", "json")["sample"]["n_used"] == 10


def test_means_are_corrected_from_the_drawn_days_and_never_from_picked_ones(lake, run):
    run("sample", "--days", "12", "--seed", "1")
    sample = drawn(lake)
    every = [(each, MONDAY + timedelta(number)) for each in IDS for number in range(3)]
    code(lake, [day for day in every if day not in sample], talk_until(15))
    code(lake, sample[:1], [("interacting", "yes", 9, 12)])
    assert run("validate", "--format", "json")["corrected_means"] == []

    true_minutes = {each: 60 + 60 * (n % 2) + 2 * n for n, each in enumerate(IDS)}
    for day in sample:
        meal = [("activity", "screen", 8, 16), ("activity", "eating", 12, 13)]
        code(lake, [day], [*talk_until(9 + true_minutes[day[0]] / 60), *meal])
    found = run("validate", "--format", "json")
    means = [row for row in found["corrected_means"] if row["study_column"] is None]
    daily = one(means, measure="minutes_per_day")
    assert (daily["model_mean"], daily["mean"], daily["n_coded_days"]) == pytest.approx(
        (70, 101, 12)
    )
    assert 75 < daily["ci_low"] < 101 < daily["ci_high"] < 127
    assert one(means, measure="minutes_per_hour")["mean"] == pytest.approx(101 / 8)
    assert one(means, measure="interactions_per_day")["mean"] == pytest.approx(1)
    assert one(means, measure="activity=eating")["mean"] == pytest.approx(60)
    arms = one(found["corrected_differences"], study_column="arm", measure="minutes_per_day")
    assert (arms["study_group"], arms["model_difference"]) == ("b", 0)
    assert 45 < arms["ci_low"] < arms["difference"] == pytest.approx(60)
    text = run("validate")
    for words in ("12 random days from 12 participants", "was 12.6 (", "arm: b minus a"):
        assert words in text

    assert "needs no more days" in run("sample", "--width", "60")
    assert "more coded days: `egolake sample --days" in run("sample", "--width", "36")
    assert "with every day coded it would be about" in run("sample", "--width", "1")
    assert drawn(lake) == sample


def test_moments_are_stratified_have_known_chances_and_only_grow(lake, run):
    assert "Drew 120 new moments from 36 valid days" in run("sample", "--moments", "120")
    first = moments(lake)
    assert first["participant_id"].value_counts().reindex(IDS).between(9, 11).all()
    is_found = first.merge(lake.read("moments"))["model_interaction_id"].notna()
    # The models find 35 of each day's 240 photos, and the square roots give those 29%.
    assert is_found.mean() == pytest.approx(35**0.5 / (35**0.5 + 205**0.5), abs=0.04)
    stands_for = (1 / first["inclusion_probability"]).groupby(is_found).sum()
    assert list(stands_for) == pytest.approx([205 * 36, 35 * 36], rel=0.15)
    assert "Drew 0 new moments" in run("sample", "--moments", "50")
    assert "Drew 80 new moments" in run("sample", "--moments", "200")
    key = ["participant_id", "photo_id", "position"]
    assert moments(lake)[key].head(120).equals(first[key])
    assert lake.read("sampled_days").empty
    assert "--for takes one of interacting" in run("sample", "--for", "mood", status=1)
    assert "at most 100,000" in run("sample", "--moments", "100001", status=1)
    lake.replace("answers", IDS, lake.read("answers").query("question != 'place'"))
    assert "no answer for place" in run("sample", "--for", "Place", status=1)
    run("erase", IDS[0], "--yes")
    assert set(moments(lake)["participant_id"]) == set(IDS[1:])


def test_moments_give_agreement_corrected_means_and_a_plan(lake, run):
    run("sample", "--moments", "400", "--seed", "1")
    assert "assumes that the model misses 15%" in run("sample", "--width", "60")
    code_moments(lake, moments(lake).head(365).drop(range(100, 105)))
    found = run("validate", "--format", "json")
    assert (found["basis"], found["n_moments"], found["n_participants"]) == (
        "sampled_moments",
        360,
        12,
    )
    coder = [1] * 60 + [0] * 420 + [1] * 120 + [0] * 360
    kappa = cohen_kappa_score(coder, ([1] * 60 + [0] * 410 + [1] * 10) * 2)
    truths = {"kappa": kappa, "precision": 6 / 7, "recall": 2 / 3, "bias_minutes": -20}
    for name, truth in truths.items():
        low, high = found["intervals"][name]
        assert low < truth < high, name
    assert found["kappa"] == pytest.approx(kappa, abs=0.06)
    means = [row for row in found["corrected_means"] if row["measure"] == "minutes_per_day"]
    whole, arm = one(means, study_column=None), one(means, study_column="arm", study_group="b")
    assert (whole["model_mean"], whole["n_coded_moments"]) == (70, 360)
    assert whole["ci_low"] < 90 < whole["ci_high"]
    assert arm["model_mean"] < arm["ci_low"] < 120 < arm["ci_high"]
    lone = one(means, study_column="arm", study_group=None)
    assert lone["no_interval_reason"] == "fewer than 5 participants are coded"
    text = run("validate")
    assert "on 360 random moments from 12 participants" in text
    assert "360 of them coded blind and 5 skipped. The other 35 will take about 3 minutes" in text
    assert "Coders skipped 5 sampled moments" in text
    width = whole["ci_high"] - whole["ci_low"]
    assert "needs no more moments" in run("sample", "--width", f"{width + 1}")
    assert "more coded moments, which take" in run("sample", "--width", f"{width - 5}")
    assert "However many moments are coded" in run("sample", "--width", "1")


def test_days_coded_for_interacting_alone_do_not_replace_the_moments_of_head_counts(lake, run):
    run("sample", "--days", "3", "--moments", "40", "--for", "people", "--seed", "1")
    code(lake, drawn(lake), [*talk_until(10), ("interacting", "yes", 14, 15)])
    code_moments(lake, moments(lake, "people"), lambda _: [("people", "3", 8, 16)])
    check = validate(Cohort(lake), Settings()).main["people"]
    assert (check.basis, check.n_moments) == ("sampled_moments", 40)


def test_a_participant_without_activities_does_not_stop_their_check(lake, run):
    lake.replace("activities", IDS[:1], pd.DataFrame())
    run("sample", "--moments", "33", "--for", "activity", "--seed", "1")
    code_moments(lake, moments(lake, "activity"), lambda _: [("activity", "screen", 8, 16)])
    found = validate(Cohort(lake), Settings())
    assert found.main["activity"].n_participants == 11
    assert {"activity=eating", "activity=screen"} <= set(found.means["measure"])


def test_with_no_valid_day_moments_of_short_days_give_agreement_but_no_means(lake, run):
    lake.replace("participant_days", IDS, lake.read("participant_days").assign(is_valid=False))
    assert "There is no valid day" in run("sample", status=1)
    assert "from 36 short days" in run("sample", "--moments", "24", "--seed", "1")
    code_moments(lake, moments(lake))
    found = validate(Cohort(lake), Settings())
    assert (found.main["interacting"].n_moments, len(found.means)) == (24, 0)
    assert "since that needs valid days" in paragraphs(found)[1][0]


def test_all_four_social_contexts_are_checked_and_they_say_who_is_interacting(lake, run):
    rows = lake.read("moments")
    said = rows["model_interaction_id"].notna().map({True: "interacting", False: "alone"})
    lake.replace("moments", IDS, rows.assign(model_social_context=said))
    run("sample", "--moments", "300", "--for", "social_context", "--seed", "1")
    spans = [("alone", 8, 16), ("interacting", 9, 10), ("accompanied", 10, 12)]
    spans = [("social_context", *span) for span in (*spans, ("among_others", 14, 15))]
    code_moments(lake, moments(lake, "social_context"), lambda _: spans)
    found = run("validate", "--format", "json")
    assert (found["basis"], found["recall"]) == ("sampled_moments", 1)
    checks = [c for c in found["checks"] if c["subject"] == "social_context" and c["answer"]]
    assert len(checks) == 4
    assert one(checks, answer="alone")["precision"] == pytest.approx(240 / 410, abs=0.08)
    truths = {"interacting": 60, "accompanied": 120, "among_others": 60, "alone": 240}
    for answer, truth in truths.items():
        mean = one(found["corrected_means"], measure=f"social_context={answer}", study_column=None)
        assert mean["ci_low"] < truth < mean["ci_high"] < truth + 60, answer


def test_moments_coded_out_of_turn_do_not_count_and_new_days_remove_the_intervals(lake, run):
    days = lake.read("participant_days")
    lake.replace("participant_days", IDS, days[days["participant_id"].isin(IDS[:6])])
    run("sample", "--moments", "120", "--seed", "1")
    first = moments(lake)
    code_moments(lake, first[1::2])
    assert run("validate", "--format", "json")["kappa"] is None
    code_moments(lake, first[::2])
    lake.replace("participant_days", IDS, days)
    mean = run("validate", "--format", "json")["corrected_means"][0]
    assert mean["ci_low"] is None
    assert "days have come in" in mean["no_interval_reason"]
    assert "of the earlier moments left the sample" in run("sample", "--moments", "120")
    stored = lake.read("sampled_moments")
    assert len(stored.merge(first[["participant_id", "photo_id"]])) == 120
    code_moments(lake, moments(lake)[moments(lake)["participant_id"].isin(IDS[6:])])
    found = run("validate", "--format", "json")
    assert (found["n_moments"], found["n_participants"]) == (120, 12)
    assert found["corrected_means"][0]["ci_low"] is not None


def test_labels_that_are_not_blind_or_not_sampled_do_not_raise_the_agreement(lake, run):
    run("sample", "--days", "12", "--seed", "1")
    sample = drawn(lake)
    as_shown = [*talk_until(10), ("interacting", "yes", 14, 14 + 1 / 6)]
    every = [(each, MONDAY + timedelta(number)) for each in IDS for number in range(3)]
    code(lake, sample, as_shown, is_blind=False)
    code(lake, [day for day in every if day not in sample], as_shown[1:])
    found = run("validate", "--format", "json")
    assert (found["kappa"], found["sample"]["n_coded"], found["n_labels_not_blind"]) == (
        None,
        0,
        36,
    )

    code(lake, sample, talk_until(11), is_blind=None)
    code(lake, sample, as_shown, is_blind=False)
    found = run("validate", "--format", "json")
    assert (found["basis"], found["bias_minutes"], found["n_days"]) == ("sampled_days", -50, 12)
    picked = one(found["checks"], study_column="drawn_at_random", study_group="no")
    assert (found["is_blindness_unknown"], picked["is_blindness_unknown"]) == (True, False)
    assert "did not record whether the coder could see" in run("validate")


def test_company_in_what_the_model_took_for_non_wear_counts_before_the_next_run(
    small_study, tmp_path
):
    lake = Lake.open(shutil.copytree(small_study[1].root.path, tmp_path / "lake"))
    rows = lake.read("moments", "007").sort_values("taken_at")
    hidden = rows[rows["model_interaction_id"].notna()].tail(2)
    day = rows[rows["day"] == hidden["day"].iloc[0]]
    said = ["no", *["yes"] * (len(day) - 1)]
    labels = day[["participant_id"]].assign(
        label_id=day["photo_id"], kind="interacting", value=said
    )
    labels = labels.assign(started_at=day["taken_at"], ended_at=day["taken_at"], source="x")
    lake.add("labels", labels.assign(entered_at=pd.Timestamp.now("UTC").floor("us")))

    def figures(moments):
        lake.replace("moments", ["007"], moments)
        found = validate(Cohort(lake), Settings()).main["interacting"].figures
        return [found[name].value for name in ("kappa", "recall", "bias_minutes")]

    before = figures(rows.drop(hidden.index))
    rows.loc[hidden.index, "model_interaction_id"] = None
    assert before == pytest.approx(figures(rows))
    assert before[0] < 0


def test_a_label_on_a_sampled_moment_changes_no_table_and_leaves_the_lake_up_to_date(study):
    photos, lake = study
    before = lake.read("moments")
    own = before[before["participant_id"] == "007"].sort_values("taken_at")
    talk = own[own["interaction_id"] == own["interaction_id"].dropna().iloc[0]]
    chosen = talk.iloc[[1]][["participant_id", "photo_id", "taken_at"]]
    drawn = {"subject": "interacting", "position": 1, "inclusion_probability": 0.1, "seed": 1}
    now = pd.Timestamp.now("UTC").floor("us")
    lake.add("sampled_moments", chosen.assign(**drawn, n_valid_days=1, entered_at=now))
    code_moments(lake, moments(lake), lambda _: [("interacting", "no", 0, 25)])
    assert check_freshness(lake).problems == []
    run_in_process(photos, lake.root, redo=["summary"])
    assert lake.read("moments").equals(before)
    assert lake.read("labels")["anchors"].notna().all()
    # The same answer, given while correcting the results, does cut the interaction.
    code_moments(lake, moments(lake), lambda _: [("interacting", "no", 0, 25)], is_blind=False)
    assert check_freshness(lake).behind
    run_in_process(photos, lake.root)
    assert chosen.merge(lake.read("moments"))["interaction_id"].isna().all()


def test_a_day_coded_photo_by_photo_keeps_its_label_on_a_sampled_moment():
    times = pd.Timestamp("2025-03-03", tz="UTC") + pd.to_timedelta(range(4), "min")
    labels = pd.DataFrame({"started_at": times[[0, 1, 1, 1]], "ended_at": times[[0, 1, 1, 1]]})
    labels = labels.assign(kind=["interacting"] * 3 + ["split"], coder=["Ann", "Ann", "Bo", "Bo"])
    labels = labels.assign(source="x", is_blind=True, point_x=None)
    found = is_moment_label(labels, pd.DataFrame({"taken_at": times[[1]]}))
    assert list(found) == [False, False, True, False]


def test_the_methods_state_the_check_and_its_figures(lake):
    code(lake, mondays(IDS[:2]), talk_until(10.5))
    text = " ".join(methods(gather(Cohort(lake))).split())
    assert "16.0 hours of 2 days from 2 participants" in text
    assert "kappa was 0.70, precision 0.86 and recall 0.67" in text
    assert "70 social minutes a day where coders found 90" in text
    assert "not been checked" not in text
