"""Withdrawal: a participant's rows leave every table, in every version."""

from egolake.core.errors import EgolakeError
from egolake.lake.contracts import contracts
from egolake.lake.documents import remove_folder
from egolake.lake.store import Lake
from egolake.lake.tables import Table, is_partitioned


def erase(lake: Lake, participant_id: str) -> dict[str, int]:
    """Returns how many stored files each table lost. The caller holds the lake's lock."""
    was_half_updated = lake.is_half_updated()
    # These two come first, so that the next run finishes an erasure that is interrupted.
    lake.mark_half_updated(True)
    lake.note_withdrawal(participant_id)
    removed = {}
    for table in _tables(lake):
        if any(file.participant_id == participant_id for file in table.files()):
            table.delete({"participant_id": [participant_id]})
        # No file mixes two people, so others keep their history.
        for folder in table.folders_of(participant_id):
            removed[table.contract.name] = len(folder.fs.find(folder.path))
            remove_folder(folder)
    remove_folder(lake.root / "scratch")
    lake.receipts.path(participant_id).with_suffix(".draft").unlink(missing_ok=True)
    lake.receipts.path(participant_id).unlink(missing_ok=True)
    if left := traces(lake, participant_id):
        raise EgolakeError(
            f"The erasure is not complete: {len(left)} files remain, such as {left[0]}."
        )
    lake.mark_half_updated(was_half_updated)
    return removed


def traces(lake: Lake, participant_id: str) -> list[str]:
    """Whatever storage or a table's log still has of the participant's rows."""
    places = [lake.root / "scratch", lake.receipts.path(participant_id)]
    listed = []
    for table in _tables(lake):
        places += table.folders_of(participant_id)
        listed += [file.path for file in table.files() if file.participant_id == participant_id]
    return listed + [file for place in places for file in place.fs.find(place.path)]


def finish_erasures(lake: Lake) -> None:
    # An erasure leaves the lake half-updated until it is complete.
    if lake.is_half_updated():
        for participant_id in lake.withdrawn():
            erase(lake, participant_id)


def _tables(lake: Lake) -> list[Table]:
    return [lake.table(name) for name, contract in contracts().items() if is_partitioned(contract)]
