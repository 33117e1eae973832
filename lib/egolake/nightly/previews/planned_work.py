"""What a run would find and do, worked out without changing the lake."""

from egolake.core.errors import EgolakeError
from egolake.core.locations import locate
from egolake.lake.store import Lake, Location
from egolake.nightly.champions import Champions
from egolake.nightly.checks.audit import audit
from egolake.nightly.checks.losses import find_losses, manual_tables
from egolake.nightly.extensions import Extensions
from egolake.nightly.planning.guards import skip_missing_folders, start_plan
from egolake.nightly.planning.inputs import Options
from egolake.nightly.planning.plan import Plan
from egolake.nightly.running.table_files import TableFiles
from egolake.nightly.settings import Settings
from egolake.nightly.summary import first_few
from egolake.study.load import load_study
from egolake.training.registry.models import STARTERS, Registry


def plan_without_writing(
    photos: Location, lake: Lake, settings: Settings, options: Options
) -> tuple[Plan, list[str]]:
    """The plan, and sentences on what the lake has lost. The lake need not exist yet."""
    root, steps = str(locate(photos)), Extensions.of(settings).steps
    plan = start_plan(root, lake, settings, steps, load_study(root, settings.ingest), options)
    inputs, plan.models = plan.inputs, dict.fromkeys(STARTERS, "")
    damage = []
    if lake.exists():
        tables, known = manual_tables(steps), lake.contracts()
        made = [step for step in steps if known.keys() >= set(step.writes)]
        if lost := [t for t in sorted(known) if not lake.table(t).exists()]:
            raise EgolakeError(
                f"The lake has lost the tables {first_few(lost)}. Restore them, or `egolake run` "
                "rebuilds what it can."
            )
        damage = audit(TableFiles(lake), made, plan.receipts, repair=False)
        damage += find_losses(lake, tables).values()
        inputs.manual_entries.pin(lake, tables)
    skip_missing_folders(inputs, plan.receipts)
    if any(done.steps for done in plan.receipts.values()):
        plan.models = Champions(Registry.of(lake.root, settings), settings).identities()
    return plan, damage
