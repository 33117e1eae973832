"""Fills a table that an earlier release lacked, so that queries and review work before a run."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from egolake.core.step import Frames, Step
from egolake.lake.parquet import DamagedFile
from egolake.lake.store import Lake
from egolake.nightly.checks.audit import trust_stored_rows
from egolake.nightly.running.step_inputs import Reader
from egolake.nightly.running.table_files import FilesByParticipant, TableFiles


def fill_tables(
    lake: Lake, step: Step, sources: Sequence[str], make_rows: Callable[[Reader], Frames]
) -> None:
    """Makes the step's rows for each participant who has rows in the first of the `sources`.

    Sources that are lost, damaged or duplicated are left to the next run, which rebuilds them.
    """
    if not all(lake.table(table).exists() for table in (*sources, *step.writes)):
        return
    receipts, table_files = lake.receipts.load(), TableFiles(lake)
    names = [name for name in receipts if not receipts[name].done(step.name)]
    written: dict[str, FilesByParticipant] = {table: {} for table in step.writes}
    for name in table_files.of(sources[0]).keys() & names:
        with suppress(DamagedFile, FileNotFoundError, ValueError):
            for table, rows in make_rows(table_files.reader(name)).items():
                stored = lake.table(table)
                conformed = stored.contract.conform(rows.assign(participant_id=name))
                written[table][name] = stored.write(conformed)
    for table, files in written.items():
        table_files.replace(table, files)
    for name in names:
        trust_stored_rows(table_files, [step], receipts[name])
        receipts[name].steps.pop(step.name, None)  # So the next run does the step.
    lake.receipts.save(receipts[name] for name in names)
