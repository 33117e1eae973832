"""What a run would find and do, worked out without changing the lake."""

from dataclasses import dataclass

from egolake.core.errors import EgolakeError
from egolake.core.locations import locate
from egolake.lake.store import Lake, Location
from egolake.nightly.audit import Audit
from egolake.nightly.champions import Champions
from egolake.nightly.extensions import Extensions
from egolake.nightly.guards import check_chosen, leave_out_vanished
from egolake.nightly.inputs import Inputs
from egolake.nightly.losses import entered_tables, find_losses
from egolake.nightly.plan import Plan
from egolake.nightly.run import Options
from egolake.nightly.settings import Settings
from egolake.nightly.stock import Stock
from egolake.nightly.summary import some
from egolake.study.load import load_study
from egolake.training.registry.models import STARTERS, Registry


@dataclass(frozen=True)
class Outlook:
    plan: Plan
    damage: list[str]
    """Sentences on what the lake has lost."""


def outlook(photos: Location, lake: Lake, settings: Settings, options: Options) -> Outlook:
    """The lake need not exist yet."""
    root, exists = str(locate(photos)), lake.exists()
    everyone, withdrawn = load_study(root, settings.ingest), lake.withdrawn() if exists else set()
    inputs = Inputs(root, settings, everyone, withdrawn, options.participants)
    steps = Extensions.of(settings).steps
    plan = Plan(steps, inputs, lake.receipts.load(), dict.fromkeys(STARTERS, ""), options.redo)
    check_chosen(lake, plan)
    damage = []
    if exists:
        tables, known = entered_tables(steps), lake.contracts()
        made = [step for step in steps if known.keys() >= set(step.writes)]
        if lost := [t for t in sorted(known) if not lake.table(t).exists()]:
            raise EgolakeError(
                f"The lake has lost the tables {some(lost)}. Restore them, or a run rebuilds "
                "what it can."
            )
        damage = Audit(Stock(lake), plan.receipts).check(made)
        damage += find_losses(lake, tables).values()
        inputs.entered.pin(lake, tables)
    leave_out_vanished(inputs, plan.receipts, options.allow_emptied)
    if any(done.steps for done in plan.receipts.values()):
        plan.models = Champions(Registry.of(lake.root, settings), settings).identities()
    return Outlook(plan, damage)
