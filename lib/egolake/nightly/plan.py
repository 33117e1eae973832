"""Fingerprints: what each unit's rows should have been made from, and so which are stale."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from egolake.core.digest import digest
from egolake.core.step import Step
from egolake.lake.receipts import Receipts
from egolake.lake.tables import Unit
from egolake.nightly.catalogue import WRITERS
from egolake.nightly.inputs import Inputs
from egolake.study import ingest

Fingerprints = dict[date | None, str]


@dataclass
class Plan:
    inputs: Inputs
    receipts: dict[str, Receipts]
    models: Mapping[str, str] = field(default_factory=dict)
    """The identity of each task's champion, resolved once for the whole run."""
    wanted: dict[tuple[str, str], Fingerprints] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for participant_id in self.inputs.study:
            self.receipts.setdefault(participant_id, Receipts(participant_id=participant_id))

    def stale(self, step: Step) -> dict[Unit, str | None]:
        """The new fingerprint of each stale unit; None where the unit should no longer exist.

        Steps are planned in order, and those after ingest once its receipts are up to date.
        """
        section = self.inputs.section(step)
        # A section that names files adds their content.
        files = getattr(section, "fingerprint", lambda: None)()
        recipe = digest(step.version, section, files, self.models.get(step.model or ""))
        for more in self.inputs.further(step):
            recipe = digest(recipe, more, getattr(more, "fingerprint", lambda: None)())
        stale: dict[Unit, str | None] = {}
        for participant_id, receipts in sorted(self.receipts.items()):
            wanted = {
                day: digest(recipe, self._sources(step, participant_id, day))
                for day in self._units(step, participant_id)
            }
            self.wanted[step.name, participant_id] = wanted
            done = receipts.done(step.name)
            for day in sorted(wanted.keys() | done.keys(), key=str):
                if wanted.get(day) != done.get(day):
                    stale[participant_id, day] = wanted.get(day)
        return stale

    def photos(self, unit: Unit) -> int:
        """The size of a unit; before its first ingest, the number of its files."""
        participant_id, day = unit
        days = self.receipts[participant_id].days
        if day:
            return days[day].photos if day in days else 0
        listing = self.inputs.listings.get(participant_id)
        return sum(outline.photos for outline in days.values()) or (listing.files if listing else 0)

    def _units(self, step: Step, participant_id: str) -> list[date | None]:
        if participant_id not in self.inputs.study:
            return []
        if step.enabled and not step.enabled(self.inputs.section(step)):
            return []
        has_labels = self.inputs.entered("labels", participant_id, step)
        if step.model and step.model not in self.models and not has_labels:
            return []
        return list(self.receipts[participant_id].days) if step.grain == "day" else [None]

    def _sources(self, step: Step, participant_id: str, day: date | None) -> list[Any]:
        sources: list[Any] = []
        if step is ingest.STEP:
            participant = self.inputs.study[participant_id].model_dump(exclude={"attributes"})
            sources += [participant, self.inputs.listings[participant_id].digest]
        for table in step.reads:
            writer = WRITERS.get(table)
            if writer is None:
                sources.append(self.inputs.entered(table, participant_id, step))
            elif writer is ingest.STEP and day:
                sources.append(self.receipts[participant_id].days[day].digest)
            elif writer is not step:
                upstream = self.wanted[writer.name, participant_id]
                same_grain = day and writer.grain == "day"
                sources.append(upstream.get(day) if same_grain else sorted(upstream.items()))
        return sources
