"""The dry run: what is in the photo folder and what a run would do. It writes nothing."""

from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pyarrow as pa
from tqdm import tqdm

from egolake.core.locations import locate
from egolake.core.step import Work
from egolake.lake.contracts import contracts
from egolake.lake.store import Lake, Location
from egolake.nightly.catalogue import STEPS
from egolake.nightly.champions import Champions
from egolake.nightly.guards import check_apart, check_nothing_vanished, check_still_held
from egolake.nightly.inputs import Inputs
from egolake.nightly.notes import study_notes
from egolake.nightly.parts import outline_days
from egolake.nightly.plan import Plan
from egolake.nightly.settings import Settings
from egolake.nightly.summary import SHOWN_FAILURES, count
from egolake.study import ingest
from egolake.study.load import load_study
from egolake.training.registry.models import STARTERS, Registry
from egolake.vision import signals


def preview(photos: Location, location: Location, settings: Settings, allow_emptied: bool) -> str:
    check_apart(locate(photos), locate(location))
    lake = Lake.open(location) if Lake(location).exists() else None
    root = str(locate(photos))
    everyone = load_study(root, settings.ingest)
    inputs = Inputs(root, settings, everyone, lake.withdrawn() if lake else set())
    receipts = lake.receipts.load() if lake else {}
    check_nothing_vanished(inputs, receipts, allow_emptied)
    plan = Plan(inputs, receipts, dict.fromkeys(STARTERS, ""))
    if lake:
        check_still_held(lake, inputs, receipts, allow_emptied)
        inputs.pin_entered(lake)
    if lake and any(done.steps for done in plan.receipts.values()):
        registry = Registry.of(lake.root, settings)
        plan.models = Champions(registry, settings).identities()
    exclusions = inputs.exclusions(lake.read("exclusions") if lake else None)

    def survey(participant_id: str) -> list[str]:
        files = _ingest(lake, inputs, participant_id, exclusions)
        plan.receipts[participant_id].days = outline_days(files)
        return _describe(files)

    with ThreadPoolExecutor(8) as pool:
        surveys = tqdm(
            pool.map(survey, inputs.study), total=len(inputs.study), disable=None, leave=False
        )
        found = dict(zip(inputs.study, surveys, strict=True))
    work = _work(plan)
    lines = []
    for participant_id in sorted(found.keys() | work.keys()):
        details = found.get(participant_id, ["no longer in the study"])
        to_do = ", ".join(work.get(participant_id, ["nothing"]))
        lines += [participant_id, *(f"  {line}" for line in [*details, f"to do: {to_do}"])]
    return "\n".join([*lines, *study_notes(inputs), "Dry run: nothing was written."])


def _ingest(
    lake: Lake | None, inputs: Inputs, participant_id: str, typed: pd.DataFrame
) -> pd.DataFrame:
    tables = {
        table: lake.read(table, participant_id)
        if lake
        else contracts()[table].arrow.empty_table().to_pandas()
        for table in ingest.STEP.reads
    }
    own = contracts()["exclusions"].conform(typed[typed.participant_id == participant_id])
    stored = contracts()["exclusions"].conform(tables["exclusions"])
    tables["exclusions"] = pa.concat_tables([stored, own]).to_pandas()
    work = Work(
        participant_id,
        tables=tables,
        settings=inputs.settings.ingest,
        photos_root=inputs.photos_root,
        participant=inputs.study[participant_id],
    )
    return ingest.STEP.run(work)["files"]


def _describe(files: pd.DataFrame) -> list[str]:
    if files.empty:
        return ["no files"]
    lines = [
        "files: "
        + ", ".join(f"{n:,} {status}" for status, n in Counter(files.status).most_common())
    ]
    if len(photos := files[files.status == "accepted"]):
        local = pd.to_datetime(photos.taken_at, utc=True) + pd.to_timedelta(
            photos.utc_offset_minutes, "min"
        )
        lines += [
            f"camera: {', '.join(sorted(set(photos.camera)))}",
            f"local time: {local.min():%Y-%m-%d %H:%M} to {local.max():%Y-%m-%d %H:%M}, "
            f"{count(photos.day.nunique(), 'day')}",
        ]
        if unknown := int((photos.focal_source == "assumed").sum()):
            lines.append(f"field of view assumed for {count(unknown, 'photo')}")
    rejected = files[files.status == "rejected"].head(SHOWN_FAILURES)
    return lines + [f"rejected {row.path}: {row.reason}" for row in rejected.itertuples()]


def _work(plan: Plan) -> dict[str, list[str]]:
    work = defaultdict(list)
    for step in STEPS:
        units = defaultdict(list)
        for unit in plan.stale(step):
            units[unit[0]].append(unit)
        for participant_id, stale in units.items():
            sizes = [count(len(stale), "day")] if step.grain == "day" else []
            if step is signals.STEP:
                sizes.append(count(sum(map(plan.photos, stale)), "photo"))
            work[participant_id].append(f"{step.name} ({', '.join(sizes)})" if sizes else step.name)
    return work
