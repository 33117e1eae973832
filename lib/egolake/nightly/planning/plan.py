"""Finds the stale units of each step.

A unit is one participant, or one day of theirs. Its fingerprint is a digest of the step's version,
settings and model, and of the rows that it reads. So if a step is run again and gives the same
rows, the steps after it are not run.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from egolake.core.digest import digest
from egolake.core.step import Step
from egolake.lake.receipts import PENDING, Receipts
from egolake.lake.row_digests import WHOLE
from egolake.lake.tables import Unit
from egolake.nightly.planning.inputs import STUDY_FILES, Inputs

Stale = dict[Unit, str | None]
"""The new fingerprint of each stale unit; None where the unit should no longer exist."""


@dataclass
class Plan:
    """Compares each unit's fingerprint with its receipt, to find the stale units."""

    steps: Sequence[Step]
    inputs: Inputs
    receipts: dict[str, Receipts]
    models: Mapping[str, str] = field(default_factory=dict)
    """The identity of each task's champion, resolved once for the whole run."""

    def __post_init__(self) -> None:
        self._derived = {table for step in self.steps for table in step.writes}

    def stale(self, step: Step, participants: Collection[str] | None = None) -> Stale:
        """Call it after the earlier steps have run. By default it covers everyone in the run."""
        inputs, sections = self.inputs, step.sections(self.inputs.settings)
        if participants is None:
            for name in filter(inputs.is_in_run, inputs.study.keys() - self.receipts.keys()):
                self.receipts[name] = Receipts(participant_id=name)
            participants = list(filter(inputs.is_in_run, self.receipts))
        version = [step.version, step.code, self.models.get(step.model or "")]
        version += map(_settings_digest, sections)
        if step.optional_models:
            tasks = sorted(step.optional_models(sections[0]))
            version += [self.models[task] for task in tasks if task in self.models]
        stale: Stale = {}
        for participant_id in sorted(participants):
            wanted = {
                day: digest(version, self._sources(step, participant_id, day))
                for day in self._units(step, participant_id)
            }
            done = self._done(step, participant_id)
            is_forced = step.name in inputs.options.redo and inputs.is_in_run(participant_id)
            for day in sorted(wanted.keys() | done.keys(), key=str):
                if is_forced or wanted.get(day) != done.get(day):
                    stale[participant_id, day] = wanted.get(day)
        return stale

    def expected_work(self) -> dict[str, Stale]:
        """The most that a run would redo, by step. It overwrites the receipts in memory."""
        work = {}
        for step in self.steps:
            work[step.name] = stale = self.stale(step)
            for participant_id, day in stale:
                for table in step.writes:  # A digest that no rows have makes later steps stale.
                    self.receipts[participant_id].rows.setdefault(table, {})[str(day or WHOLE)] = -1
        return {name: stale for name, stale in work.items() if stale}

    def behind(self) -> list[str]:
        """The participants outside the run whose results are unfinished or out of date."""
        outside = [name for name in self.receipts if not self.inputs.is_in_run(name)]
        begun = [name for name in outside if self.receipts[name].days]
        found = {name for name in begun if self._has_other_study_files(name)}
        for step in self.steps if outside else ():
            found.update(n for n in outside if PENDING in self.receipts[n].done(step.name).values())
            if not step.reads_folder:
                found.update(name for name, _ in self.stale(step, begun))
        return sorted(found)

    def photos(self, unit: Unit) -> int:
        """The size of a unit; before its first ingest, the number of its files."""
        participant_id, day = unit
        days = self.receipts[participant_id].days
        if day:
            return days[day].photos if day in days else 0
        listing = self.inputs.listings.get(participant_id)
        return sum(each.photos for each in days.values()) or (listing.files if listing else 0)

    def _has_other_study_files(self, participant_id: str) -> bool:
        now = self.inputs.digests(participant_id).get(STUDY_FILES)
        return now is not None and self.receipts[participant_id].inputs.get(STUDY_FILES, now) != now

    def _done(self, step: Step, participant_id: str) -> dict[date | None, str]:
        """The recorded fingerprints. Units that have rows but no fingerprint are pending."""
        receipts = self.receipts[participant_id]
        done = receipts.done(step.name)
        keys = {key for table in step.writes for key in receipts.rows.get(table, ())}
        if step.grain == "day":
            return dict.fromkeys(map(date.fromisoformat, keys - {WHOLE}), PENDING) | done
        return done or ({None: PENDING} if keys else {})

    def _units(self, step: Step, participant_id: str) -> list[date | None]:
        if participant_id not in self.inputs.study and self.inputs.is_in_run(participant_id):
            return []
        has_model = not step.model or step.model in self.models
        can_run = has_model and step.is_enabled(self.inputs.settings)
        # A step that is switched off, or has no model, still applies coders' labels.
        if not (can_run or self._labels(step, participant_id, None)):
            return []
        return list(self.receipts[participant_id].days) if step.grain == "day" else [None]

    def _labels(self, step: Step, participant_id: str, day: date | None) -> list[int]:
        span = self.receipts[participant_id].days[day].span if day else None
        kinds = step.kinds(step.sections(self.inputs.settings)[0])
        return self.inputs.manual_entries.labels(participant_id, kinds, span)

    def _sources(self, step: Step, participant_id: str, day: date | None) -> list[Any]:
        receipts, sources = self.receipts[participant_id], list[Any]()
        if step.reads_folder:
            participant = self.inputs.study[participant_id].model_dump(exclude={"attributes"})
            sources += [participant, self.inputs.listings[participant_id].digest]
        for table in step.reads:
            if table == "labels":
                sources.append(self._labels(step, participant_id, day))
            elif table == "participants":
                sources.append(self.inputs.study.get(participant_id))
            elif table not in self._derived:
                sources.append(self.inputs.manual_entries.digest(table, participant_id))
            elif table == "files" and day:
                sources.append(receipts.days[day].digest)
            elif table not in step.writes:
                rows = receipts.rows.get(table, {})
                sources.append([rows.get(str(day)), rows.get(WHOLE)] if day else rows)
        return sources


def _settings_digest(section: Any) -> list[Any]:
    """Settings at their defaults are left out, so that a new setting in a release redoes nothing.

    A section that names files adds a digest of their content.
    """
    if section is None:
        return []
    files = getattr(section, "fingerprint", lambda: None)()
    return [section.model_dump(mode="json", exclude_defaults=True), files]
