"""What each run does to keep the study's promises, around its steps."""

from collections.abc import Mapping
from dataclasses import dataclass

from egolake.lake.erasure import finish_erasures
from egolake.lake.receipts import Receipts
from egolake.lake.store import Lake
from egolake.nightly.inputs import Inputs


def on_locking(lake: Lake) -> None:
    """Before the run reads anything from the lake."""
    finish_erasures(lake)


@dataclass
class Upkeep:
    lake: Lake
    inputs: Inputs
    receipts: Mapping[str, Receipts]

    def before_steps(self) -> None:
        if not self.lake.has_run():
            self.lake.note_inputs(self.inputs.photos_root, self.inputs.settings)

    def after_ingest(self) -> dict[str, str]:
        """Those whose photos must not be analysed, each with the reason."""
        return {}

    def after_steps(self) -> list[str]:
        """Returns notes for the summary."""
        return []
