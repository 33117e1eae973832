"""The dry run: what is in the photo folder and what a run would do. It writes nothing."""

from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa
from tqdm import tqdm

from egolake.core.errors import EgolakeError
from egolake.core.locations import locate
from egolake.core.step import Work
from egolake.core.words import counted
from egolake.lake.contracts import contracts
from egolake.lake.parquet import DataFile, as_frame
from egolake.lake.receipts import Receipts
from egolake.lake.store import Lake, Location
from egolake.nightly.planning.guards import check_lake_outside_photos, check_still_held
from egolake.nightly.planning.inputs import Inputs, Options
from egolake.nightly.planning.plan import Plan
from egolake.nightly.previews.planned_work import plan_without_writing
from egolake.nightly.running.notes import study_notes
from egolake.nightly.running.step_inputs import Reader, file_reader, frame_reader, read_inputs
from egolake.nightly.running.task_report import summarise_files
from egolake.nightly.settings import Settings
from egolake.nightly.summary import MAX_SHOWN, left_out_sentences
from egolake.study import ingest
from egolake.study.time_conflicts import describe_warnings


@dataclass(frozen=True)
class Preview:
    """What a dry run prints: each participant's files, and the work that a run would do."""

    found: dict[str, list[str]]
    to_do: dict[str, list[str]]
    """By participant, the steps that may be redone."""
    notes: list[str]

    def describe(self) -> str:
        lines = []
        for participant_id in sorted(self.found.keys() | self.to_do.keys()):
            details = self.found.get(participant_id, ["no longer in the study"])
            to_do = ", ".join(self.to_do.get(participant_id, ["nothing"]))
            lines += [participant_id, *(f"  {line}" for line in [*details, f"to do: {to_do}"])]
        return "\n".join([*lines, *self.notes, "Dry run: nothing was written."])


def preview(photos: Location, location: Location, settings: Settings, options: Options) -> Preview:
    check_lake_outside_photos(locate(photos), locate(location))
    exists = Lake(location).exists()
    lake = Lake.open(location) if exists else Lake(location)
    plan, damage = plan_without_writing(photos, lake, settings, options)
    inputs = plan.inputs
    if exists:
        check_still_held(lake, inputs, plan.receipts)
    exclusions = inputs.exclusions(lake.read_intact("exclusions") if exists else None)

    def summarise(name: str) -> list[str]:
        def stored(table: str) -> list[DataFile]:
            return lake.table(table).intact_files(name) if exists else []

        try:
            files = _ingest(file_reader(lake.table, stored), inputs, name, exclusions)
        except EgolakeError as error:
            inputs.left_out[name] = str(error)
            return ["left out; see below"]
        own = plan.receipts.setdefault(name, Receipts(participant_id=name))
        own.record_files(summarise_files(files))
        return _describe(files)

    chosen = list(filter(inputs.is_in_run, inputs.study))
    with ThreadPoolExecutor(8) as pool:
        summaries = tqdm(pool.map(summarise, chosen), total=len(chosen), disable=None, leave=False)
        found = dict(zip(chosen, summaries, strict=True))
    notes = [*damage, *left_out_sentences(inputs.left_out), *study_notes(inputs)]
    return Preview(found, _work(plan), notes)


def _ingest(
    stored: Reader, inputs: Inputs, participant_id: str, in_file: pd.DataFrame
) -> pd.DataFrame:
    """`in_file` has the rows of exclusions.csv, which a run would store first."""
    both = (stored("exclusions"), in_file[in_file.participant_id == participant_id])
    exclusions = as_frame(pa.concat_tables(map(contracts()["exclusions"].conform, both)))
    read = frame_reader({"exclusions": exclusions}, stored)
    tables = read_inputs(ingest.STEP, inputs.settings.ingest, read)
    work = Work(
        participant_id,
        tables=tables,
        settings=inputs.settings.ingest,
        photos_root=inputs.photos_root,
        participant=inputs.study[participant_id],
        allow_emptied=inputs.options.allow_emptied,
    )
    return ingest.STEP.run(work)["files"]


def _describe(files: pd.DataFrame) -> list[str]:
    if files.empty:
        return ["no files"]
    statuses = Counter(files.status).most_common()
    lines = ["files: " + ", ".join(f"{n:,} {status}" for status, n in statuses)]
    if len(photos := files[files.status == "accepted"]):
        offsets = pd.to_timedelta(photos.utc_offset_minutes, "min")
        local = pd.to_datetime(photos.taken_at, utc=True) + offsets
        lines += [
            f"camera: {', '.join(sorted(set(photos.camera)))}",
            f"local time: {local.min():%Y-%m-%d %H:%M} to {local.max():%Y-%m-%d %H:%M}, "
            f"{counted(photos.day.nunique(), 'day')}",
        ]
        if unknown := int((photos.focal_source == "assumed").sum()):
            lines.append(f"field of view assumed for {counted(unknown, 'photo')}")
    for reason, n in Counter(files.reason[files.status == "outside_study"]).items():
        lines.append(f"{counted(n, 'file')} set aside: {reason}")
    lines += describe_warnings(files)
    rejected = files[files.status == "rejected"].drop_duplicates("path").head(MAX_SHOWN)
    return lines + [f"rejected {row.path}: {row.reason}" for row in rejected.itertuples()]


def _work(plan: Plan) -> dict[str, list[str]]:
    work, expected_work = defaultdict(list), plan.expected_work()
    for step in plan.steps:
        units = defaultdict(list)
        for unit in expected_work.get(step.name, ()):
            units[unit[0]].append(unit)
        for participant_id, stale in units.items():
            sizes = [counted(len(stale), "day")] if step.grain == "day" else []
            if sizes and step.photos_per_part:
                sizes.append(counted(sum(map(plan.photos, stale)), "photo"))
            work[participant_id].append(f"{step.name} ({', '.join(sizes)})" if sizes else step.name)
    return dict(work)
