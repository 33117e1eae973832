"""Draw moments or whole days at random, for coders to check the models on."""

from argparse import ArgumentParser, Namespace
from contextlib import nullcontext

from egolake.core.errors import EgolakeError
from egolake.core.label_kinds import find_kind
from egolake.core.words import counted
from egolake.lake.store import Lake
from egolake.nightly.freshness import check_freshness
from egolake.nightly.settings import Settings
from egolake.results.cohort import Cohort
from egolake.results.export.text import as_table
from egolake.results.provenance import predates_moments
from egolake.results.validation.day_sample import USUAL_DAYS, draw_days
from egolake.results.validation.evidence import CodedStudy
from egolake.results.validation.moment_sample import MOST_MOMENTS, USUAL_MOMENTS, draw_moments
from egolake.results.validation.planning import coding_needed
from egolake.results.validation.progress import progress_of, what_is_left
from egolake.results.validation.subjects import INTERACTING, Subject
from egolake.results.waiting import waiting
from egolake.results.wording import filled


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--moments",
        type=int,
        metavar="N",
        help=f"bring the sample up to N single moments; {USUAL_MOMENTS} take about an hour to code",
    )
    parser.add_argument(
        "--for",
        dest="subject",
        metavar="SUBJECT",
        help="what the moments check: interacting (the default), social_context, activity, "
        "category, people, or a question such as place",
    )
    parser.add_argument(
        "--days",
        type=int,
        metavar="N",
        help="bring the sample up to N whole days, which also check the number of interactions "
        f"(with no option: {USUAL_DAYS} days, or as many as there are)",
    )
    parser.add_argument(
        "--width",
        type=float,
        metavar="MINUTES",
        help="say how much more coding makes the 95%% interval of the cohort's minutes a day this "
        "wide; by itself it draws nothing",
    )
    parser.add_argument("--seed", type=int, help="for the first draw (default: a random one)")


def run(args: Namespace, settings: Settings) -> int:
    _check_numbers(args)
    lake = Lake.open(args.lake)
    check_freshness(lake).require("draw the sample", allow_behind=True)
    if args.width and predates_moments(lake):
        raise EgolakeError("--width needs results of this release; run `egolake run` first.")
    wants_moments = args.moments or (args.subject and not args.width)
    wants_days = args.days or not (wants_moments or args.width)
    # Without the lock, a participant could be erased between the reading and the drawing.
    with lake.lock() if wants_moments or wants_days else nullcontext():
        study = CodedStudy(Cohort(lake).pinned(), settings)
        subject = _subject(args, study, settings)
        days = study.held_out(study.valid_days, subject)
        if days.empty or (wants_days and not study.has_valid_day):
            raise EgolakeError(
                "There is no valid day to draw from, other than of participants whom a model was "
                f"trained on. A valid day has {settings.summary.valid_day_hours:g} usable hours "
                "(the setting summary.valid_day_hours)."
            )
        if wants_moments:
            _draw_moments(lake, study, subject, args)
        if wants_days:
            _draw_days(lake, study, args)
    if wants_moments or wants_days:
        study = CodedStudy(Cohort(lake).pinned(), settings)
    if (progress := progress_of(study)).has_sample:
        print(filled(what_is_left(progress)))
    if args.width:
        with waiting("Adding up the models' results"):
            totals = study.answers.totals([subject])[subject.name]
        print(*coding_needed(study.evidence(subject), totals, args.width, progress), sep="\n")
    return 0


def _check_numbers(args: Namespace) -> None:
    for option in ("moments", "days", "width"):
        if (value := getattr(args, option)) is not None and not value > 0:
            raise EgolakeError(f"--{option} must be above 0.")
    if (args.moments or 0) > MOST_MOMENTS:
        raise EgolakeError(f"--moments must be at most {MOST_MOMENTS:,}.")
    if not 0 <= (args.seed or 0) < 2**63:
        raise EgolakeError("--seed must be a whole number from 0, of at most 18 digits.")


def _subject(args: Namespace, study: CodedStudy, settings: Settings) -> Subject:
    subjects = study.answers.subjects
    kinds = {name: kind for name, kind in settings.label_kinds().items() if name in subjects}
    try:
        subject = subjects[find_kind(args.subject or INTERACTING, kinds).name]
    except ValueError:
        raise EgolakeError(f"--for takes one of {', '.join(kinds)}, not {args.subject}.") from None
    if args.subject and args.days and not args.moments:
        raise EgolakeError("--for goes with --moments; a sample of days serves every subject.")
    if args.width and not subject.has_minutes:
        raise EgolakeError(f"--width is in minutes a day, which {subject.name} does not have.")
    return subject


def _draw_moments(lake: Lake, study: CodedStudy, subject: Subject, args: Namespace) -> None:
    days, n_valid_days = study.held_out(study.valid_days, subject), len(study.valid_days)
    with waiting("Drawing moments"):
        draw = draw_moments(
            lake, study.answers, subject, days, n_valid_days, args.moments, args.seed
        )
    kind = "valid day" if study.has_valid_day else "short day"
    print(
        f"Drew {counted(draw.n_new, 'new moment')} from {counted(len(days), kind)} of "
        f"{counted(days['participant_id'].nunique(), 'participant')}."
    )
    if not study.has_valid_day:
        print("No day is valid yet, so the check will give agreement, but no corrected means.")
    if draw.size < (args.moments or 0):
        print(f"Those days have only {counted(draw.size, 'moment')}, so the sample takes them all.")
    if draw.n_replaced:
        print(
            f"The days or the models' answers have changed, so {draw.n_replaced:,} of the earlier "
            "moments left the sample. Their labels are kept."
        )


def _draw_days(lake: Lake, study: CodedStudy, args: Namespace) -> None:
    days = study.held_out(study.valid_days, study.answers.subjects[INTERACTING])
    new = draw_days(lake, days, args.days, args.seed)
    print(f"Drew {counted(len(new), 'new day')} of the {len(days):,} valid ones.")
    if len(new):
        print(as_table(new), end="")
